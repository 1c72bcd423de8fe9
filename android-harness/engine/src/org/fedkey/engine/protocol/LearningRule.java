package org.fedkey.engine.protocol;

import static org.fedkey.engine.Constants.Clipped.LENGTH;
import static org.fedkey.engine.Constants.Clipped.RADIUS;
import static org.fedkey.engine.Constants.Floats.CLIP;
import static org.fedkey.engine.Constants.Floats.UNIT;
import static org.fedkey.engine.Constants.Floats.ZERO;
import static org.fedkey.engine.Constants.Signed.SPREAD;

import java.util.Locale;
import org.fedkey.engine.Constants;

/** The device's side of each learning rule: how it trains, and how it encodes its update. */
public enum LearningRule {
  /** One bit for each weight, which is a vote to step it up or down. */
  SIGNED,
  /** One bit for each weight, which says whether to keep or drop it. */
  FEDMASK,
  FEDAVG,
  FEDPROX,
  FEDADAM,
  /** An update that is clipped in length, for differential privacy. */
  CLIPPED;


  /** The largest number that a device sends for a weight. */
  public final int largest = Constants.Rules.BY_NAME.get(toString()).get("largest").whole();

  /** FedProx's μ: how strongly local training pulls δ towards zero. */
  public final float pull = (float) Constants.Rules.BY_NAME.get(toString()).get("pull").number();

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  /**
   * Fills {@code weights} with the values that training runs the model at, starting from index
   * {@code at} of the model's flat vector.
   */
  public void runAt(float[] frozen, float[] delta, int at, float[] weights) {
    for (int n = 0; n < weights.length; n++) {
      float w = frozen[at + n];
      weights[n] = this != FEDMASK ? w + delta[at + n] : keeps(w, delta[at + n]) ? w : 0;
    }
  }

  /**
   * Returns the integers to upload. {@code u} has a rounding threshold for each weight. It is
   * uniform on (0, 1), and the server must never know it.
   */
  public int[] encode(float[] delta, float[] frozen, float[] steps, int examples, float[] u) {
    int[] update = new int[delta.length];
    double scale = this == CLIPPED ? LENGTH / Math.max(RADIUS * length(steps), length(delta)) : 0;
    for (int n = 0; n < update.length; n++) {
      if (this == SIGNED) {
        update[n] = u[n] < (1 + delta[n] / (SPREAD * steps[n])) / 2 ? 1 : 0;
      } else if (this == FEDMASK) {
        update[n] = keeps(frozen[n], delta[n]) ? 1 : 0;
      } else if (this == CLIPPED) {
        update[n] = LENGTH + (int) (delta[n] * scale); // towards zero, so that the bound holds
      } else {
        float weighted = Math.max(-CLIP, Math.min(CLIP, delta[n])) * (float) (examples / UNIT);
        update[n] = ZERO + Math.max(-ZERO, Math.min(ZERO, (int) Math.rint(weighted)));
      }
    }
    return update;
  }

  /**
   * Returns a device's rounding thresholds. Devices are paired, and one uses r where the other uses
   * 1 - r (antithetic rounding). If both updates are zero, their two bits cancel.
   */
  public static float[] thresholds(byte[] pairKey, int seat, int size) {
    int[] draws = new int[size];
    new KeyStream(pairKey).addTo(draws, 2, 1);
    float[] u = new float[size];
    for (int n = 0; n < size; n++) {
      u[n] = ((seat % 2 == 0 ? draws[n] : 65535 - draws[n]) + 0.5f) / 65536;
    }
    return u;
  }

  private static double length(float[] values) {
    double squares = 0;
    for (float value : values) {
      squares += (double) value * value;
    }
    return Math.sqrt(squares);
  }

  private static boolean keeps(float frozen, float delta) {
    return Math.abs(frozen + delta) >= Math.abs(delta);
  }
}
