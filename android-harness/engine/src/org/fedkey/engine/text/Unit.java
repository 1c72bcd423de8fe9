package org.fedkey.engine.text;

/** A word, a mark, an emoji or a gap. */
public final class Unit {
  public enum Kind {
    WORD,
    MARK,
    EMOJI,
    GAP
  }

  public final Kind kind;

  /** The unit as the models see it: in lower case, with no skin tone, and empty for a gap. */
  public final String text;

  /** Where the unit begins in the normalised text. */
  public final int start;

  public final int end;

  Unit(Kind kind, String text, int start, int end) {
    this.kind = kind;
    this.text = text;
    this.start = start;
    this.end = end;
  }
}
