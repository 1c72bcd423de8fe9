package org.fedkey.engine.device;

import static org.fedkey.engine.Constants.Voting.MAX_ANSWERS;
import static org.fedkey.engine.Constants.Voting.MAX_VOTES;
import static org.fedkey.engine.Constants.Voting.QUARTER_SECONDS;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Malformed;
import org.fedkey.engine.model.Bundle;
import org.fedkey.engine.text.Letters;
import org.fedkey.engine.text.Text;
import org.fedkey.engine.text.Unit;

/**
 * Which words a device votes for, and how often it answers a ballot.
 *
 * <p>An aggregator with many answers from one device could average their noise away. A device
 * therefore answers each ballot once, and only a few in a quarter. Otherwise it sends noise alone.
 */
final class Voting {
  private Voting() {}

  /** Returns whether the device may answer this ballot. If so, records in the file that it has. */
  static boolean claim(File answers, String ballot, long now) {
    Map<String, Long> times = read(answers, now);
    long recent = times.values().stream().filter(when -> when > now - QUARTER_SECONDS).count();
    boolean allowed = !times.containsKey(ballot) && recent < MAX_ANSWERS;
    if (allowed) {
      times.put(ballot, now);
    }
    List<Object> fields = new ArrayList<>();
    times.forEach((name, when) -> Collections.addAll(fields, name, when));
    try {
      Bytes.writeAtomically(answers, Json.object(fields.toArray()).encode());
    } catch (IOException e) {
      return false;
    }
    return allowed;
  }

  /** Returns the device's commonest words that the release lacks, but none with a digit. */
  static List<String> unlistedWords(List<String> messages, Bundle bundle) {
    Map<String, Integer> uses = new HashMap<>();
    for (String message : messages) {
      for (Unit unit : Text.split(message)) {
        if (unit.kind == Unit.Kind.WORD && bundle.lexicon.index.number(unit.text) < 0) {
          uses.merge(bundle.language.stem(unit.text), 1, Integer::sum);
        }
      }
    }
    bundle.fleetWords.keySet().forEach(word -> uses.remove(Letters.lower(word)));
    List<String> words = new ArrayList<>(uses.keySet());
    words.removeIf(
        word ->
            bundle.lexicon.index.number(word) >= 0
                || word.codePoints().anyMatch(Character::isDigit));
    // Each sort is stable, so the last decides first: uses, then length, then the alphabet.
    words.sort(String::compareTo);
    words.sort((a, b) -> Letters.count(a) - Letters.count(b));
    words.sort((a, b) -> uses.get(b) - uses.get(a));
    return words.subList(0, Math.min(words.size(), MAX_VOTES));
  }

  private static Map<String, Long> read(File answers, long now) {
    Map<String, Long> times = new HashMap<>();
    try {
      if (answers.exists()) {
        // An answer that is dated in the future was given before the clock was put back.
        Json.parse(Files.readAllBytes(answers.toPath()), "the answers")
            .fields()
            .forEach((name, when) -> times.put(name, Math.min((long) when.number(), now)));
      }
    } catch (IOException | Malformed e) {
      for (int n = 0; n < MAX_ANSWERS; n++) { // all may have been used
        times.put("unknown " + n, now);
      }
    }
    return times;
  }
}
