package org.fedkey.engine.model;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.fedkey.engine.Constants;
import org.fedkey.engine.graph.Session;
import org.fedkey.engine.graph.Tensor;
import org.fedkey.engine.io.Stop;
import org.fedkey.engine.protocol.LearningRule;
import org.fedkey.engine.text.Tokenizer;

/** A device's training: a score δ for each frozen weight, by SGD on the bundle's training graph. */
public final class Trainer {
  private static final float MAX_NORM = Constants.Training.MAX_GRADIENT_NORM;

  private final Layout layout;
  private final Tokenizer tokenizer;
  private final Session session;

  Trainer(Layout layout, byte[] graph, Tokenizer tokenizer) {
    this.layout = layout;
    this.tokenizer = tokenizer;
    session = Session.open(graph);
  }

  public float[] train(float[] frozen, Examples lessons, LearningRule rule, Random random) {
    float rate = (float) Constants.Training.RATE.get(layout.task.toString()).number();
    float[] delta = new float[frozen.length];
    Map<String, Tensor> inputs = new HashMap<>();
    inputs.put("cell", Tensor.zeros(Batches.ROWS, layout.units));
    inputs.put("state", Tensor.zeros(Batches.ROWS, layout.width));
    layout.shapes.forEach((name, shape) -> inputs.put(name, Tensor.zeros(shape)));
    SampledSoftmax softmax = layout.task == Task.WORD ? new SampledSoftmax(tokenizer) : null;
    Batches batches = new Batches(layout.task, lessons.stream, tokenizer);
    for (int n = 0; n < batches.count; n++) {
      Stop.ifAsked();
      inputs.putAll(batches.get(n));
      if (softmax != null) {
        softmax.narrow(inputs, random);
      }
      int at = 0;
      for (String name : layout.shapes.keySet()) {
        rule.runAt(frozen, delta, at, inputs.get(name).data);
        at += inputs.get(name).data.length;
      }
      Map<String, Tensor> outputs = session.run(inputs);
      inputs.put("cell", outputs.get("next_cell"));
      inputs.put("state", outputs.get("next_state"));
      descend(delta, outputs, rate, 1 - rate * rule.pull);
    }
    return delta;
  }

  private void descend(float[] delta, Map<String, Tensor> outputs, float rate, float kept) {
    List<float[]> gradients = new ArrayList<>();
    layout.shapes.keySet().forEach(name -> gradients.add(outputs.get(name + "_gradient").data));
    double norm = Math.sqrt(gradients.stream().mapToDouble(Trainer::squares).sum());
    float clipped = (float) (rate / Math.max(1, norm / MAX_NORM));
    int at = 0;
    for (float[] gradient : gradients) {
      for (int n = 0; n < gradient.length; n++) {
        delta[at + n] = delta[at + n] * kept - clipped * gradient[n];
      }
      at += gradient.length;
    }
  }

  private static double squares(float[] values) {
    double sum = 0;
    for (float value : values) {
      sum += value * value;
    }
    return sum;
  }
}
