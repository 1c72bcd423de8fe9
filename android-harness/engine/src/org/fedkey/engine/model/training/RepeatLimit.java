package org.fedkey.engine.model.training;

import static org.fedkey.engine.Constants.Withholding.LIFETIME_REPEATS;
import static org.fedkey.engine.Constants.Withholding.LONG_PHRASE;
import static org.fedkey.engine.Constants.Withholding.PHRASE;
import static org.fedkey.engine.Constants.Withholding.REPEATS;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.fedkey.engine.text.Text;
import org.fedkey.engine.text.Tokenizer;

/**
 * Admits messages into one round's text, unless they would repeat a phrase too often. A phrase that
 * one person types all day then counts for no more than any other.
 */
public final class RepeatLimit {
  /** Whether earlier rounds have all but used up some message or phrase. */
  public final boolean isRunningOut;

  private final Map<List<Integer>, Integer> inRound = new HashMap<>();
  private final Map<List<Integer>, Integer> ever = new HashMap<>();
  private final Map<String, Integer> taught;

  /** {@code taught} says how often earlier rounds trained on each message. */
  public RepeatLimit(Map<String, Integer> taught, Tokenizer tokenizer) {
    this.taught = new HashMap<>(taught);
    taught.forEach(
        (message, times) -> {
          for (List<Integer> phrase : longPhrases(tokenizer.encode(Text.split(message)))) {
            ever.merge(phrase, times, Integer::sum);
          }
        });
    List<Integer> counts = new ArrayList<>(taught.values());
    counts.addAll(ever.values());
    isRunningOut = counts.stream().anyMatch(times -> times + REPEATS > LIFETIME_REPEATS);
  }

  /** Whether a message may join the round's text without repeating a phrase too often. */
  public boolean admits(String message, List<Integer> tokens) {
    Map<List<Integer>, Integer> brief = added(runs(tokens, PHRASE), inRound);
    Map<List<Integer>, Integer> lengthy = added(longPhrases(tokens), ever);
    if (taught.getOrDefault(message, 0) >= LIFETIME_REPEATS
        || brief.values().stream().anyMatch(count -> count > REPEATS)
        || lengthy.values().stream().anyMatch(count -> count > LIFETIME_REPEATS)) {
      return false;
    }
    inRound.putAll(brief);
    ever.putAll(lengthy);
    taught.merge(message, 1, Integer::sum);
    return true;
  }

  private static List<List<Integer>> runs(List<Integer> message, int length) {
    List<Integer> tokens = new ArrayList<>(message);
    while (tokens.size() < length) { // a shorter message is one phrase
      tokens.add(Tokenizer.START);
    }
    List<List<Integer>> runs = new ArrayList<>();
    for (int n = 0; n + length <= tokens.size(); n++) {
      runs.add(tokens.subList(n, n + length));
    }
    return runs;
  }

  /** A message such as "thank you" has none, or a device would soon never teach it again. */
  private static List<List<Integer>> longPhrases(List<Integer> tokens) {
    return tokens.size() > PHRASE
        ? runs(tokens.subList(1, tokens.size()), LONG_PHRASE)
        : new ArrayList<>();
  }

  /** Returns the counts that these phrases would have, if they were added to those seen. */
  private static Map<List<Integer>, Integer> added(
      List<List<Integer>> phrases, Map<List<Integer>, Integer> seen) {
    Map<List<Integer>, Integer> counts = new HashMap<>();
    for (List<Integer> phrase : phrases) {
      counts.put(phrase, counts.getOrDefault(phrase, seen.getOrDefault(phrase, 0)) + 1);
    }
    return counts;
  }
}
