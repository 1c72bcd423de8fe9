package org.fedkey.engine.decoder;

import java.util.List;

/** The outcome of some taps. */
public final class Decoding {
  /** The words for the strip, best first, with their capitals. */
  public final List<String> words;

  /** What replaces the typed word when it ends, or null. It is the first of the words. */
  public final String replacement;

  /** This is null if the next word cannot change the outcome. */
  public final Rival rival;

  Decoding(List<String> words, String replacement, Rival rival) {
    this.words = words;
    this.replacement = replacement;
    this.rival = rival;
  }

  public Decoding withoutReplacement() {
    return new Decoding(words, null, rival);
  }
}
