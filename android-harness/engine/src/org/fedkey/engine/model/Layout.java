package org.fedkey.engine.model;

import java.util.LinkedHashMap;
import java.util.Map;
import org.fedkey.engine.io.Malformed;

/** The shapes of a task's weights, in their order in the flat vector that rounds work on. */
public final class Layout {
  /** Training holds several floats for each weight, and an app's heap is small. */
  private static final int MAX_WEIGHTS = 4_000_000;

  public final Task task;
  public final int size;
  final int width;
  final int units;
  final Map<String, int[]> shapes = new LinkedHashMap<>();

  Layout(Task task, int vocabulary, int width, int units, int emoji) {
    this.task = task;
    this.width = width;
    this.units = units;
    int outputs = task == Task.WORD ? vocabulary : 1 + emoji;
    shapes.put("embedding", new int[] {vocabulary, width});
    shapes.put("gates", new int[] {3 * units, 2 * width});
    shapes.put("gates_bias", new int[] {3 * units});
    shapes.put("projection", new int[] {width, units});
    shapes.put(task == Task.WORD ? "embedding" : "head", new int[] {outputs, width});
    shapes.put("head_bias", new int[] {outputs});
    double total = 0;
    for (int[] shape : shapes.values()) {
      total += Math.abs((double) shape[0] * columns(shape));
    }
    Malformed.unless(total <= MAX_WEIGHTS, "the model has over " + MAX_WEIGHTS + " weights");
    size = (int) total;
  }

  static int columns(int[] shape) {
    return shape.length > 1 ? shape[1] : 1;
  }
}
