package org.fedkey.engine.decoder;

import java.util.List;
import java.util.Map;

/** What the decoder is told about the text before a word. Words are in lower case. */
public final class Context {
  /** A language model that has read that text. */
  public interface LanguageModel {
    /**
     * Returns the chance that each word, or two words with a space between, comes next. The most
     * promising come first, and the chances of later ones may be estimates.
     */
    double[] chances(List<String> phrases);

    /** Returns the likeliest words that begin so and may be offered, best first, with chances. */
    Map<String, Double> completions(String beginning, int count);
  }

  public final LanguageModel model;
  final List<String> before;
  public final boolean opensSentence;

  public Context(LanguageModel model, List<String> before, boolean opensSentence) {
    this.model = model;
    this.before = before;
    this.opensSentence = opensSentence;
  }
}
