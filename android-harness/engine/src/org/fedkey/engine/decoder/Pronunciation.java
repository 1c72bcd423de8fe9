package org.fedkey.engine.decoder;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.fedkey.engine.io.Json;

/** A rough key of how a word sounds, so that "fisical" is seen to be "physical". */
final class Pronunciation {
  private final Pattern rules; // it has a group for each sound
  private final List<String> sounds;

  Pronunciation(Json given) {
    rules = Pattern.compile(given.get("rules").text());
    sounds = given.get("sounds").texts();
  }

  /** Returns the sounds of a lower-case word, with a doubled sound counted once. */
  String key(String word) {
    if (sounds.isEmpty()) {
      return word;
    }
    StringBuilder spoken = new StringBuilder();
    int done = 0;
    for (Matcher found = rules.matcher(word); found.find(); done = found.end()) {
      int group = 1;
      while (found.start(group) < 0) {
        group++;
      }
      spoken.append(word, done, found.start()).append(sounds.get(group - 1));
    }
    spoken.append(word, done, word.length());
    for (int n = spoken.length() - 1; n > 0; n--) {
      if (spoken.charAt(n) == spoken.charAt(n - 1)) {
        spoken.deleteCharAt(n);
      }
    }
    return spoken.toString();
  }
}
