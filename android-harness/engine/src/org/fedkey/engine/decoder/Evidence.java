package org.fedkey.engine.decoder;

import org.fedkey.engine.io.Json;
import org.fedkey.engine.text.Letters;

/**
 * The features of one reading of a typed word, or the weight of each feature. {@code evidence.py}
 * describes them.
 */
final class Evidence {
  enum Feature {
    CONTEXT,
    FREQUENCY,
    SLIPS,
    SLIPS_PER_LETTER,
    FIRST_WORD,
    FIRST_WORD_CONTEXT,
    SHARE,
    SPLIT,
    FIRST_LETTER,
    SAME_SOUND,
    NAME,
    REAL_WORD,
    REAL_WORD_SLIPS,
    MARKS,
    REAL_WORD_MARKS,
    MARKS_CONTEXT,
    MARKS_FREQUENCY,
    UNLISTED,
    IN_DICTIONARY,
    LETTERS,
    LENGTH,
    SHORT,
    OPENING_CAPITAL,
    INNER_CAPITAL,
    SLANG,
    FOREIGN,
    AFTER_FOREIGN,
    AFTER_UNKNOWN
  }

  private static final int FEATURES = Feature.values().length;

  private final double[] values = new double[FEATURES];

  /** Reads weights by the names of their features. A feature that Java lacks is an error. */
  static Evidence weights(Json named) {
    Evidence weights = new Evidence();
    named
        .fields()
        .forEach(
            (name, weight) -> weights.set(Feature.valueOf(Letters.upper(name)), weight.number()));
    return weights;
  }

  Evidence set(Feature feature, double value) {
    values[feature.ordinal()] = value;
    return this;
  }

  Evidence set(Feature feature, boolean holds) {
    return set(feature, holds ? 1 : 0);
  }

  double score(Evidence weights) {
    double score = 0;
    for (int n = 0; n < FEATURES; n++) {
      score += values[n] * weights.values[n];
    }
    return score;
  }
}
