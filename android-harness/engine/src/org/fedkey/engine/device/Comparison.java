package org.fedkey.engine.device;

import static org.fedkey.engine.Constants.Vectors.MAX_SCORED;

import java.util.BitSet;
import java.util.List;
import org.fedkey.engine.Constants;
import org.fedkey.engine.model.Bundle;
import org.fedkey.engine.model.Scoring;
import org.fedkey.engine.model.Task;
import org.fedkey.engine.protocol.Counts;
import org.fedkey.engine.text.Letters;
import org.fedkey.engine.text.Typed;

/** Scores a candidate against the release, on text that neither model was trained on. */
final class Comparison {
  private static final int MAX_CHARACTERS = Constants.Contribution.MAX_SCORED_CHARACTERS;

  private Comparison() {}

  /**
   * Adds the scores to {@code counts}. Text that came from a suggestion is left out, because it
   * favours the model that offered it.
   */
  static void count(
      Task task, Bundle candidate, Bundle release, List<Typed> sample, Counts counts) {
    int scored = 0;
    for (int m = 0; m < sample.size() && scored < MAX_SCORED; m++) {
      String text = Letters.first(sample.get(m).text, MAX_CHARACTERS);
      BitSet assisted = new BitSet();
      for (int[] span : sample.get(m).assisted) {
        int first = questionsBefore(task, text, span[0]);
        assisted.set(first, Math.max(first, questionsBefore(task, text, span[1])));
      }
      boolean[] now = Scoring.hits(candidate, task, text);
      boolean[] before = Scoring.hits(release, task, text);
      for (int n = 0; n < now.length && scored < MAX_SCORED; n++) {
        if (!assisted.get(n)) {
          scored++;
          counts.add("hits", before[n] ? 1 : 0);
          counts.add("wins", now[n] && !before[n] ? 1 : 0);
          counts.add("losses", before[n] && !now[n] ? 1 : 0);
        }
      }
    }
    counts.add("scored", scored);
  }

  private static int questionsBefore(Task task, String text, int place) {
    return Scoring.questions(task, text.substring(0, Math.min(place, text.length())));
  }
}
