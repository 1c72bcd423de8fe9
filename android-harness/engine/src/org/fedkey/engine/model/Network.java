package org.fedkey.engine.model;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.fedkey.engine.graph.Elementwise;
import org.fedkey.engine.graph.Session;
import org.fedkey.engine.graph.Tensor;

/** One task's int8 model, ready to run. */
public final class Network {
  /** The model's logits and recurrent state after some tokens. */
  public static final class Reading {
    public final float[] logits;
    private final Map<String, Tensor> state;
    private float[] chances;

    private Reading(float[] logits, Map<String, Tensor> state) {
      this.logits = logits;
      this.state = state;
    }

    public float[] chances() {
      if (chances == null) {
        chances = Elementwise.softmax(new Tensor(logits, logits.length)).data;
      }
      return chances;
    }
  }

  private final Session session;
  private final Layout layout;

  Network(Layout layout, byte[] graph, byte[] weights) {
    session = Session.open(Weights.into(graph, layout, weights));
    this.layout = layout;
  }

  /** Feeds tokens to the model, continuing from {@code after}, which is null for a new text. */
  public Reading read(List<Integer> tokens, Reading after) {
    Tensor column = Tensor.zeros(tokens.size(), 1);
    for (int n = 0; n < tokens.size(); n++) {
      column.data[n] = tokens.get(n);
    }
    Map<String, Tensor> inputs =
        after == null ? layout.initialState(1) : new HashMap<>(after.state);
    inputs.put("tokens", column);
    Map<String, Tensor> out = session.run(inputs);
    return new Reading(out.get("logits").data, layout.nextState(out));
  }

  /** Reads one more token of a word that may be suggested, to get the chance of its rest. */
  public Reading readOn(int token, Reading after) {
    return read(Collections.singletonList(token), after);
  }
}
