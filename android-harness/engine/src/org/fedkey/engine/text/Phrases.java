package org.fedkey.engine.text;

import static org.fedkey.engine.Constants.Emoji.EDGE;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.fedkey.engine.io.Json;

/**
 * One section of a language pack's phrases, indexed by their first word. {@code
 * fedkey_models.languages.phrases} describes the format.
 */
final class Phrases {
  /** A phrase that was found among a text's words. */
  static final class Match {
    final String label;
    final int start;
    final int end;

    Match(String label, int start, int end) {
      this.label = label;
      this.start = start;
      this.end = end;
    }
  }

  private static final class Slot {
    final Set<String> words = new HashSet<>();
    final boolean optional;

    Slot(String text, Map<String, String> classes) {
      optional = text.endsWith("?");
      for (String choice : Letters.withoutSuffix(text, "?").split("\\|")) {
        for (String word : classes.getOrDefault(choice, choice).split("\\|")) {
          Collections.addAll(words, word, word.replace("'", ""));
        }
      }
    }

    boolean fits(String word) {
      return words.contains(word) || (words.contains("*") && !word.equals(EDGE));
    }
  }

  private static final class Phrase {
    final String label;
    final List<Slot> slots = new ArrayList<>();

    Phrase(String label) {
      this.label = label;
    }

    /** Adds each way in which the slots from this one on match the words from this place on. */
    void match(List<String> words, int start, int slot, int place, List<Match> found) {
      if (slot == slots.size()) {
        found.add(new Match(label, start, place));
        return;
      }
      if (place < words.size() && slots.get(slot).fits(words.get(place))) {
        match(words, start, slot + 1, place + 1, found);
      }
      if (slots.get(slot).optional) {
        match(words, start, slot + 1, place, found);
      }
    }
  }

  private final Map<String, List<Phrase>> byFirstWord = new HashMap<>();

  Phrases(Json file, String section) {
    Map<String, String> classes = new HashMap<>();
    for (String line : lines(file, "classes")) {
      String[] parts = line.split(": ");
      classes.put(parts[0], parts[1]);
    }
    Map<String, Slot> slots = new HashMap<>();
    for (String line : lines(file, section)) {
      String[] parts = line.split(": ");
      Phrase phrase = new Phrase(parts.length > 1 ? parts[0] : "");
      for (String text : parts[parts.length - 1].split(" ")) {
        phrase.slots.add(slots.computeIfAbsent(text, it -> new Slot(it, classes)));
      }
      for (String word : phrase.slots.get(0).words) {
        byFirstWord.computeIfAbsent(word, it -> new ArrayList<>()).add(phrase);
      }
    }
  }

  /** Returns the lines of a section, or none if the file has no such section. */
  static List<String> lines(Json file, String section) {
    Json lines = file.fields().get(section);
    return lines == null ? Collections.emptyList() : lines.texts();
  }

  /** Returns the matches that start from place {@code first} to {@code last}, earliest first. */
  List<Match> find(List<String> words, int first, int last) {
    List<Match> found = new ArrayList<>();
    for (int start = Math.max(first, 0); start <= last; start++) {
      for (Phrase phrase : byFirstWord.getOrDefault(words.get(start), Collections.emptyList())) {
        phrase.match(words, start, 1, start + 1, found);
      }
    }
    return found;
  }
}
