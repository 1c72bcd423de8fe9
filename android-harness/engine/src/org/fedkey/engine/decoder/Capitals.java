package org.fedkey.engine.decoder;

import static org.fedkey.engine.Constants.Capitals.COMMON_FREQUENCY;
import static org.fedkey.engine.Constants.Capitals.TRUSTED_FREQUENCY;

import org.fedkey.engine.text.Letters;

/**
 * Capital letters: those that a suggestion takes from the typed word, and those that are mended.
 */
final class Capitals {
  private Capitals() {}

  /** Returns a word's usual spelling with the capitals that the person typed. */
  static String like(String typed, String spelling) {
    if (isShouted(typed)) {
      return Letters.upper(spelling);
    }
    boolean lacksOne = startsWithOne(typed) && Letters.isLower(spelling.split(" ", 2)[0]);
    return lacksOne ? Letters.upper(Letters.first(spelling, 1)) + rest(spelling, 1) : spelling;
  }

  static boolean startsWithOne(String word) {
    return Letters.isUpper(Letters.first(word, 1));
  }

  static boolean hasInnerOne(String word) {
    return Letters.capitals(rest(word, 1)) > 0;
  }

  /** Returns a correctly spelt word with its capitals put right, as in "monday" and "THe". */
  static String mended(String typed, String spelling, double frequency) {
    if (hasInnerOne(spelling)) { // people write "ok" and "tv" on purpose
      return typed;
    }
    int length = Letters.count(typed);
    if (Letters.isLower(typed)
        && frequency >= (length > 1 ? TRUSTED_FREQUENCY : COMMON_FREQUENCY)) {
      return spelling;
    }
    if (shiftWasSlow(typed) && (length > 3 || frequency >= COMMON_FREQUENCY)) {
      return onlyFirst(typed);
    }
    return typed;
  }

  static boolean shiftWasSlow(String typed) {
    return isShouted(Letters.first(typed, 2)) && Letters.isLower(rest(typed, 2));
  }

  /** Returns the word with no capital after its first letter. */
  static String onlyFirst(String word) {
    return Letters.first(word, 1) + Letters.lower(rest(word, 1));
  }

  static boolean isShouted(String typed) {
    return Letters.isUpper(typed) && Letters.capitals(typed) > 1;
  }

  private static String rest(String word, int skipped) {
    return word.substring(Letters.first(word, skipped).length());
  }
}
