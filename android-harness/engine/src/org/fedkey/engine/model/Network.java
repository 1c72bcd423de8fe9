package org.fedkey.engine.model;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.fedkey.engine.graph.Elementwise;
import org.fedkey.engine.graph.Session;
import org.fedkey.engine.graph.Tensor;

/** One task's int8 model, ready to run. */
public final class Network {
  /** Where the model stands after some tokens. */
  public static final class Reading {
    public final float[] logits;
    private final Tensor cell;
    private final Tensor state;
    private float[] chances;

    private Reading(float[] logits, Tensor cell, Tensor state) {
      this.logits = logits;
      this.cell = cell;
      this.state = state;
    }

    float[] chances() {
      if (chances == null) {
        chances = Elementwise.softmax(new Tensor(logits, logits.length)).data;
      }
      return chances;
    }
  }

  private final Session session;
  private final Reading blank;

  Network(Layout layout, byte[] graph, byte[] weights) {
    session = Session.open(Weights.into(graph, layout, weights));
    blank = new Reading(null, Tensor.zeros(1, layout.units), Tensor.zeros(1, layout.width));
  }

  /** {@code after} is null at the beginning of a text. */
  public Reading read(List<Integer> tokens, Reading after) {
    Reading before = after == null ? blank : after;
    Tensor column = Tensor.zeros(tokens.size(), 1);
    for (int n = 0; n < tokens.size(); n++) {
      column.data[n] = tokens.get(n);
    }
    Map<String, Tensor> inputs = new HashMap<>();
    inputs.put("tokens", column);
    inputs.put("cell", before.cell);
    inputs.put("state", before.state);
    Map<String, Tensor> out = session.run(inputs);
    return new Reading(out.get("logits").data, out.get("next_cell"), out.get("next_state"));
  }
}
