package org.fedkey.engine.text;

import static org.fedkey.engine.Constants.Patterns.ABBREVIATION;
import static org.fedkey.engine.Constants.Patterns.ANNOUNCER;
import static org.fedkey.engine.Constants.Patterns.LINE;
import static org.fedkey.engine.Constants.Patterns.LIST_ITEM;
import static org.fedkey.engine.Constants.Patterns.UNFINISHED;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.fedkey.engine.Constants;

/** Finds the text that follows a word such as "password", as {@code announcements.py} does. */
final class Announcements {
  private static final Map<Character, Character> FOLDED = new HashMap<>();

  static {
    Constants.Announcements.FOLDED
        .fields()
        .forEach((typed, folded) -> FOLDED.put(typed.charAt(0), folded.text().charAt(0)));
  }

  private Announcements() {}

  /**
   * Marks the rest of each line that announces a secret, and the lines that continue the secret.
   */
  static BitSet announcedIn(String text) {
    BitSet marked = new BitSet();
    boolean announced = false;
    boolean unfinished = false;
    for (Matcher line = LINE.matcher(text); line.find(); ) {
      String folded = fold(line.group());
      boolean carriesOn = unfinished || announced && LIST_ITEM.matcher(folded).find();
      int end = Math.min(endOf(ANNOUNCER, folded), endOf(ABBREVIATION, line.group()));
      boolean announces = end <= folded.length();
      announced = carriesOn || announces;
      boolean endsTheLine = end == folded.length() && ".!?".indexOf(folded.charAt(end - 1)) < 0;
      unfinished = announces && (endsTheLine || UNFINISHED.matcher(folded).find());
      if (announced) {
        marked.set(line.start() + (carriesOn ? 0 : end), line.end());
      }
    }
    return marked;
  }

  private static int endOf(Pattern pattern, String line) {
    Matcher match = pattern.matcher(line);
    return match.find() ? match.end() : Integer.MAX_VALUE;
  }

  /** Returns the line in lower case and without accents. Its length stays the same. */
  private static String fold(String line) {
    char[] letters = line.toCharArray();
    for (int n = 0; n < letters.length; n++) {
      letters[n] = FOLDED.getOrDefault(letters[n], letters[n]);
    }
    return new String(letters);
  }
}
