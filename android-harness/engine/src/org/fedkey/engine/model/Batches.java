package org.fedkey.engine.model;

import static org.fedkey.engine.Constants.Batches.LOOKAHEAD_WEIGHT;
import static org.fedkey.engine.Constants.Batches.TRIGGER_WEIGHT;
import static org.fedkey.engine.Constants.Training.LENGTH;

import java.util.HashMap;
import java.util.Map;
import org.fedkey.engine.Constants;
import org.fedkey.engine.graph.Tensor;
import org.fedkey.engine.text.Tokenizer;

/** The inputs of a training graph. Each row goes on where it stopped in the batch before. */
final class Batches {
  static final int ROWS = Constants.Training.ROWS;

  final int count;
  private final Map<String, float[]> columns = new HashMap<>(); // padded with zeros

  Batches(Task task, int[] stream, Tokenizer tokenizer) {
    count = (stream.length - 2 + ROWS * LENGTH) / (ROWS * LENGTH);
    int coming = Tokenizer.START; // the next emoji, or the message's end
    for (int n = stream.length - 2; n >= 0; n--) {
      int next = stream[n + 1];
      column("tokens")[n] = stream[n];
      if (task == Task.WORD) {
        column("targets")[n] = next;
        column("weight")[n] = 1;
        continue;
      }
      boolean here = tokenizer.isEmoji(next);
      coming = here || next == Tokenizer.START ? next : coming;
      boolean known = coming >= Tokenizer.FIRST_EMOJI;
      column("targets")[n] = known ? coming - Tokenizer.FIRST_EMOJI : 0;
      column("weight")[n] = !known ? 0 : here ? 1 : LOOKAHEAD_WEIGHT;
      column("trigger")[n] = here ? 1 : 0;
      column("trigger_weight")[n] = TRIGGER_WEIGHT;
    }
  }

  /** Each input is [time, row]. */
  Map<String, Tensor> get(int number) {
    Map<String, Tensor> batch = new HashMap<>();
    columns.forEach(
        (name, column) -> {
          Tensor folded = Tensor.zeros(LENGTH, ROWS);
          for (int n = 0; n < folded.data.length; n++) {
            folded.data[n] = column[(n % ROWS * count + number) * LENGTH + n / ROWS];
          }
          batch.put(name, folded);
        });
    return batch;
  }

  private float[] column(String name) {
    return columns.computeIfAbsent(name, absent -> new float[count * ROWS * LENGTH]);
  }
}
