package org.fedkey.engine.graph;

import java.util.Arrays;

/** The operators that reshape, select or scatter a tensor's elements. */
final class Shapes {
  private Shapes() {}

  static Tensor of(Tensor x) {
    Tensor shape = Tensor.zeros(x.shape.length);
    for (int axis = 0; axis < x.shape.length; axis++) {
      shape.data[axis] = x.shape[axis];
    }
    return shape;
  }

  static int[] insert(int[] shape, int axis, int length) {
    int[] longer = new int[shape.length + 1];
    Arrays.setAll(longer, n -> n == axis ? length : shape[n < axis ? n : n - 1]);
    return longer;
  }

  /** Reshapes a tensor. One length may be -1, which stands for the size that remains. */
  static Tensor reshape(Tensor x, int... shape) {
    int left = x.data.length / Math.abs(Tensor.size(shape, 0, shape.length));
    return new Tensor(x.data, Arrays.stream(shape).map(n -> n < 0 ? left : n).toArray());
  }

  static Tensor transpose(Tensor x) {
    int rows = x.shape[0];
    int columns = x.shape[1];
    Tensor y = Tensor.zeros(columns, rows);
    for (int row = 0; row < rows; row++) {
      for (int column = 0; column < columns; column++) {
        y.data[column * rows + row] = x.data[row * columns + column];
      }
    }
    return y;
  }

  static Tensor slice(Tensor x, int axis, int from, int to) {
    Tensor y = Tensor.zeros(x.shapeWith(axis, Math.min(to, x.shape[axis]) - from));
    int run = y.stride(axis - 1);
    for (int n = 0; n < y.data.length / run; n++) {
      System.arraycopy(
          x.data, n * x.stride(axis - 1) + from * x.stride(axis), y.data, n * run, run);
    }
    return y;
  }

  static Tensor concatenate(Tensor[] parts, int axis) {
    int length = Arrays.stream(parts).mapToInt(part -> part.shape[axis]).sum();
    Tensor y = Tensor.zeros(parts[0].shapeWith(axis, length));
    for (int n = 0, at = 0; at < y.data.length; n++) {
      for (Tensor part : parts) {
        int run = part.stride(axis - 1);
        System.arraycopy(part.data, n * run, y.data, at, run);
        at += run;
      }
    }
    return y;
  }

  /** Selects entries along the first axis. */
  static Tensor gather(Tensor table, Tensor indices) {
    int[] shape = Arrays.copyOf(indices.shape, indices.shape.length + table.shape.length - 1);
    System.arraycopy(table.shape, 1, shape, indices.shape.length, table.shape.length - 1);
    Tensor y = Tensor.zeros(shape);
    int width = table.stride(0);
    for (int n = 0; n < indices.data.length; n++) {
      System.arraycopy(table.data, (int) indices.data[n] * width, y.data, n * width, width);
    }
    return y;
  }

  static Tensor addRows(Tensor table, Tensor indices, Tensor rows) {
    float[] y = table.data.clone();
    int width = table.stride(0);
    for (int n = 0; n < indices.data.length; n++) {
      for (int column = 0, at = (int) indices.data[n] * width; column < width; column++) {
        y[at + column] += rows.data[n * width + column];
      }
    }
    return new Tensor(y, table.shape);
  }

  /** Adds one value to each row, in the column that its index names. */
  static Tensor addInEachRow(Tensor table, Tensor columns, Tensor values) {
    float[] y = table.data.clone();
    for (int row = 0; row < columns.data.length; row++) {
      y[row * table.shape[1] + (int) columns.data[row]] += values.data[row];
    }
    return new Tensor(y, table.shape);
  }
}
