package org.fedkey.engine.io;

/** A file or a message that breaks the rules. The reason never quotes typed text. */
public final class Malformed extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Malformed(String reason) {
    super(reason);
  }

  public static void unless(boolean holds, String reason) {
    if (!holds) {
      throw new Malformed(reason);
    }
  }
}
