package org.fedkey.engine.model.training;

import static org.fedkey.engine.Constants.Withholding.MAX_SHARED_ROWS;

import java.security.SecureRandom;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import org.fedkey.engine.model.Examples;
import org.fedkey.engine.model.Task;
import org.fedkey.engine.model.format.Layout;
import org.fedkey.engine.text.Tokenizer;

/** What a device keeps out of a round, so that no sum or model reveals what its user typed. */
public final class Withholding {
  private Withholding() {}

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
  public static void applyUpdateWeight(float[] delta, Task task, Examples examples) {
    if (examples.count < task.fullWeightExamples()) {
      float share = (float) examples.count / task.fullWeightExamples();
      for (int n = 0; n < delta.length; n++) {
        delta[n] *= share;
      }
    }
  }

  /**
   * Adds noise in place of the text that a device has used up. An empty update would hide nobody
   * else's in the sum.
   */
  public static void addCoverNoise(float[] delta, float[] steps, Task task, Examples examples) {
    if (examples.isRunningOut && examples.count < task.fullWeightExamples()) {
      float share = 1 - (float) examples.count / task.fullWeightExamples();
      byte[] signs = new byte[delta.length];
      new SecureRandom().nextBytes(signs);
      for (int n = 0; n < delta.length; n++) {
        delta[n] += (signs[n] < 0 ? -share : share) * steps[n];
      }
    }
  }
}
