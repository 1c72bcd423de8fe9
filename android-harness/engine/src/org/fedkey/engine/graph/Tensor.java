package org.fedkey.engine.graph;

import java.util.Arrays;

/** A row-major tensor. A float holds every id, index and int8 sum of these graphs exactly. */
public final class Tensor {
  public final float[] data;
  public final int[] shape;
  private float[][] columns;

  public Tensor(float[] data, int... shape) {
    if (data.length != size(shape, 0, shape.length)) {
      throw new IllegalArgumentException(data.length + " numbers as " + Arrays.toString(shape));
    }
    this.data = data;
    this.shape = shape;
  }

  public static Tensor zeros(int... shape) {
    return new Tensor(new float[size(shape, 0, shape.length)], shape);
  }

  public static int size(int[] shape, int from, int to) {
    int size = 1;
    for (int axis = from; axis < to; axis++) {
      size = Math.multiplyExact(size, shape[axis]);
    }
    return size;
  }

  /** Returns the number of elements between two neighbours along an axis. */
  int stride(int axis) {
    return size(shape, axis + 1, shape.length);
  }

  /** Returns a matrix's columns. They are kept, as each step of a scan asks for them again. */
  synchronized float[][] columns() {
    if (columns == null) {
      columns = Products.rows(Shapes.transpose(this));
    }
    return columns;
  }

  int[] shapeWith(int axis, int length) {
    int[] changed = shape.clone();
    changed[axis] = length;
    return changed;
  }

  int[] wholes() {
    int[] wholes = new int[data.length];
    Arrays.setAll(wholes, n -> (int) data[n]);
    return wholes;
  }
}
