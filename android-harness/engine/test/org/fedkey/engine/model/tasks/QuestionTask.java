package org.fedkey.engine.model.tasks;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.model.Bundle;
import org.fedkey.engine.model.Task;
import org.fedkey.engine.text.Text;
import org.fedkey.engine.text.Tokenizer;

/** The toy task of tests/toy_model/tasks/question.py, which the engine finds by its name alone. */
public final class QuestionTask extends Task {
  public QuestionTask() {
    super(
        "question",
        Json.object(
            "min_examples", 5,
            "full_weight_examples", 0,
            "predicts_tokens", false,
            "limits_repeats", false));
  }

  @Override
  public String exampleName() {
    return "messages";
  }

  @Override
  protected int outputs(int vocabulary, int emoji) {
    return 3;
  }

  @Override
  protected int examplesInMessage(String message, Tokenizer tokenizer) {
    return 1;
  }

  @Override
  protected int examplesInStream(int[] stream, Tokenizer tokenizer) {
    return (int) Arrays.stream(stream).filter(token -> token == Tokenizer.START).count() - 1;
  }

  @Override
  protected Map<String, float[]> label(int[] stream, Tokenizer tokenizer) {
    List<Integer> mark = tokenizer.encode(Text.split("?"));
    float[] targets = new float[stream.length - 1];
    float[] weight = new float[targets.length];
    for (int first = 1, end = 1; end < stream.length; end++) {
      if (stream[end] == Tokenizer.START) {
        if (first < end) {
          targets[first] = stream[end - 1] == mark.get(mark.size() - 1) ? 1 : 0;
          weight[first] = 1;
        }
        first = end + 1;
      }
    }
    float[] unused = new float[targets.length];
    return Map.of(
        "targets", targets, "weight", weight, "trigger", unused, "trigger_weight", unused);
  }

  @Override
  protected int countQuestions(String message) {
    return 1;
  }

  @Override
  protected boolean[] hits(Bundle bundle, String message) {
    List<Integer> first = bundle.tokenizer.encode(Text.split(message)).subList(0, 2);
    float[] logits = bundle.network(this).read(first, null).logits;
    return new boolean[] {logits[2] > logits[1] == message.endsWith("?")};
  }
}
