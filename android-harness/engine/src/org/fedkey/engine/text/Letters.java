package org.fedkey.engine.text;

import java.util.Locale;
import java.util.function.IntPredicate;
import org.fedkey.engine.io.Bytes;

/** String functions that count code points and change case as the Python engine does. */
public final class Letters {
  private Letters() {}

  public static int count(String text) {
    return text.codePointCount(0, text.length());
  }

  public static String first(String text, int count) {
    return count(text) <= count ? text : text.substring(0, text.offsetByCodePoints(0, count));
  }

  public static String last(String text, int count) {
    return text.substring(first(text, Math.max(0, count(text) - count)).length());
  }

  public static String withoutSuffix(String text, String suffix) {
    return text.endsWith(suffix) ? text.substring(0, text.length() - suffix.length()) : text;
  }

  /** Returns the text with a question mark in place of each unpaired surrogate. */
  public static String whole(String text) {
    return Bytes.text(Bytes.of(text));
  }

  public static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }

  public static String upper(String text) {
    return text.toUpperCase(Locale.ROOT);
  }

  public static int capitals(String text) {
    return matching(text, Character::isUpperCase);
  }

  public static boolean isLower(String text) {
    return matching(text, Character::isLowerCase) > 0 && capitals(text) == 0;
  }

  public static boolean isUpper(String text) {
    return matching(text, Character::isLowerCase) == 0 && capitals(text) > 0;
  }

  public static boolean isDigits(String text) {
    return matching(text, Character::isDigit) == count(text);
  }

  public static boolean isLetters(String text) {
    return matching(text, Character::isLetter) == count(text);
  }

  private static int matching(String text, IntPredicate test) {
    int found = 0;
    for (int n = 0; n < text.length(); n += Character.charCount(text.codePointAt(n))) {
      found += test.test(text.codePointAt(n)) ? 1 : 0;
    }
    return found;
  }
}
