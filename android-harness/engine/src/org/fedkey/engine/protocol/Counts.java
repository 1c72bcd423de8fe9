package org.fedkey.engine.protocol;

import java.util.List;
import org.fedkey.engine.Constants;

/** The statistics that travel in the secure sum beside the update. */
public final class Counts {
  private static final int CAP = Constants.Vectors.COUNT_CAP;
  private static final List<String> NAMES = Constants.Vectors.COUNTS;

  final int[] values = new int[NAMES.size()];

  public void add(String name, int count) {
    values[NAMES.indexOf(name)] += count;
  }

  /** Adds both counts, scaled by one factor to fit under the cap, so that their ratio stays. */
  public void addSuggestions(int shown, int picked) {
    long largest = Math.max(CAP, Math.max(shown, picked));
    add("shown", (int) ((long) shown * CAP / largest));
    add("picked", (int) ((long) picked * CAP / largest));
  }
}
