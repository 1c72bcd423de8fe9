package org.fedkey.engine.model;

import static org.fedkey.engine.Constants.Withholding.MAX_SHARED_ROWS;
import static org.fedkey.engine.Constants.Withholding.PHRASE;
import static org.fedkey.engine.Constants.Withholding.REPEATS;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.fedkey.engine.text.Tokenizer;

/** What a device keeps out of a round, so that no sum or model reveals what its user typed. */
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

  /**
   * Returns the weights that devices upload. A rare token's row changes only if the token was
   * typed, so those rows are left out.
   */
  public static BitSet shared(Layout layout, Tokenizer tokenizer) {
    BitSet shared = new BitSet();
    shared.set(0, layout.size);
    // A release states how common each token is, and could call every token common.
    double[] sorted = tokenizer.frequency.clone();
    Arrays.sort(sorted);
    double cut = sorted.length > MAX_SHARED_ROWS ? sorted[sorted.length - 1 - MAX_SHARED_ROWS] : -1;
    int start = 0;
    for (Map.Entry<String, int[]> tensor : layout.shapes.entrySet()) {
      int rows = tensor.getValue()[0];
      int columns = Layout.columns(tensor.getValue());
      for (int token = 0; layout.byToken.contains(tensor.getKey()) && token < rows; token++) {
        if (tokenizer.frequency[token] < layout.recipe.rare || tokenizer.frequency[token] <= cut) {
          shared.clear(start + token * columns, start + (token + 1) * columns);
        }
      }
      start += rows * columns;
    }
    return shared;
  }

  /** Returns the values of the shared weights, in order. */
  public static float[] only(BitSet shared, float[] values) {
    float[] part = new float[shared.cardinality()];
    for (int n = 0, at = -1; n < part.length; n++) {
      at = shared.nextSetBit(at + 1);
      part[n] = values[at];
    }
    return part;
  }

  /** Scales down a δ that was learnt from few examples. */
  public static void shorten(float[] delta, Task task, Examples examples) {
    if (examples.count < task.fullWeightExamples()) {
      float share = (float) examples.count / task.fullWeightExamples();
      for (int n = 0; n < delta.length; n++) {
        delta[n] *= share;
      }
    }
  }
}
