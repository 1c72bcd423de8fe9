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

  /** Returns the text without any of these signs at its start. */
  public static String stripStart(String text, String signs) {
    int start = 0;
    while (start < text.length() && signs.indexOf(text.charAt(start)) >= 0) {
      start++;
    }
    return text.substring(start);
  }

  /** Returns the text without any of these signs at its end. */
  public static String stripEnd(String text, String signs) {
    int end = text.length();
    while (end > 0 && signs.indexOf(text.charAt(end - 1)) >= 0) {
      end--;
    }
    return text.substring(0, end);
  }

  /** Returns whether a character is white space by Unicode, as a no-break space is. */
  public static boolean isSpace(int sign) {
    return (sign >= '\t' && sign <= '\r') || sign == 0x85 || Character.isSpaceChar(sign);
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
