package org.fedkey.engine.model;

import static org.fedkey.engine.Constants.Withholding.FULL_SAY;
import static org.fedkey.engine.Constants.Withholding.PHRASE;
import static org.fedkey.engine.Constants.Withholding.RARE;
import static org.fedkey.engine.Constants.Withholding.REPEATS;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.fedkey.engine.text.Tokenizer;

/** What a device keeps out of a round, so that neither a sum nor the model gives its person away. */
public final class Withholding {
  private final Map<List<Integer>, Integer> seen = new HashMap<>();

  /** Whether a message may join the round's text without repeating a phrase too often. */
  boolean admits(List<Integer> message) {
    List<Integer> tokens = new ArrayList<>(message);
    while (tokens.size() < PHRASE) { // a single word is a phrase too
      tokens.add(Tokenizer.START);
    }
    Map<List<Integer>, Integer> counts = new HashMap<>();
    for (int n = 0; n + PHRASE <= tokens.size(); n++) {
      List<Integer> phrase = tokens.subList(n, n + PHRASE);
      counts.put(phrase, counts.getOrDefault(phrase, seen.getOrDefault(phrase, 0)) + 1);
    }
    if (counts.values().stream().anyMatch(count -> count > REPEATS)) {
      return false;
    }
    seen.putAll(counts);
    return true;
  }

  /** The weights in an update. A rare token's row moves only if it was typed, so it is left out. */
  public static BitSet shared(Layout layout, Tokenizer tokenizer) {
    BitSet shared = new BitSet();
    shared.set(0, layout.size);
    for (int token = 0; token < tokenizer.size; token++) {
      if (tokenizer.frequency[token] < RARE) {
        shared.clear(token * layout.width, (token + 1) * layout.width);
        if (layout.task == Task.WORD) {
          shared.clear(layout.size - tokenizer.size + token);
        }
      }
    }
    return shared;
  }

  public static float[] only(BitSet shared, float[] values) {
    float[] part = new float[shared.cardinality()];
    for (int n = 0, at = -1; n < part.length; n++) {
      at = shared.nextSetBit(at + 1);
      part[n] = values[at];
    }
    return part;
  }

  /** Shortens a δ that has less than a batch behind it. */
  public static void shorten(float[] delta, Task task, Examples lessons) {
    float share = (float) lessons.count / FULL_SAY;
    for (int n = 0; task == Task.WORD && share < 1 && n < delta.length; n++) {
      delta[n] *= share;
    }
  }
}
