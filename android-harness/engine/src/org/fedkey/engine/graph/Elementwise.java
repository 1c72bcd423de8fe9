package org.fedkey.engine.graph;

import java.util.Arrays;

/** Elementwise arithmetic. The operator is chosen outside the inner loops, for speed. */
public final class Elementwise {
  private Elementwise() {}

  static Tensor unary(String kind, Tensor x) {
    float[] a = x.data;
    float[] y = new float[a.length];
    switch (kind) {
      case "Sigmoid":
        for (int n = 0; n < y.length; n++) y[n] = 1 / (1 + (float) Math.exp(-a[n]));
        break;
      case "Tanh": // several times quicker than Math.tanh
        for (int n = 0; n < y.length; n++) y[n] = (float) (1 - 2 / (1 + Math.exp(2 * a[n])));
        break;
      case "Abs":
        for (int n = 0; n < y.length; n++) y[n] = Math.abs(a[n]);
        break;
      case "Neg":
        for (int n = 0; n < y.length; n++) y[n] = -a[n];
        break;
      case "Not":
        for (int n = 0; n < y.length; n++) y[n] = 1 - a[n];
        break;
      case "Round":
        for (int n = 0; n < y.length; n++) y[n] = (float) Math.rint(a[n]);
        break;
      case "LowByte":
        for (int n = 0; n < y.length; n++) y[n] = (int) a[n] & 255;
        break;
      default:
        throw new UnsupportedOperationException("the ONNX operator " + kind);
    }
    return new Tensor(y, x.shape);
  }

  /** Applies an operator to two tensors, which are broadcast as in numpy. */
  static Tensor binary(String kind, Tensor a, Tensor b) {
    int[] shape = new int[Math.max(a.shape.length, b.shape.length)];
    int[] inA = padded(a, shape.length);
    int[] inB = padded(b, shape.length);
    Arrays.setAll(shape, axis -> Math.max(inA[axis], inB[axis]));
    Tensor y = Tensor.zeros(shape);
    if (a.data.length == y.data.length && runWhole(kind, a.data, b.data, y.data)) {
      return y;
    }
    int last = shape.length - 1;
    int run = last < 0 ? 1 : shape[last];
    int stepA = last < 0 || inA[last] == 1 ? 0 : 1;
    int stepB = last < 0 || inB[last] == 1 ? 0 : 1;
    for (int at = 0; at < y.data.length; at += run) {
      int fromA = source(at, shape, inA);
      int fromB = source(at, shape, inB);
      run(kind, a.data, fromA, stepA, b.data, fromB, stepB, y.data, at, at + run);
    }
    return y;
  }

  /** Returns the softmax of each row. */
  public static Tensor softmax(Tensor x) {
    float[] y = new float[x.data.length];
    int width = x.shape[x.shape.length - 1];
    for (int row = 0; row < y.length; row += width) {
      float most = Float.NEGATIVE_INFINITY;
      double total = 0;
      for (int n = row; n < row + width; n++) most = x.data[n] > most ? x.data[n] : most;
      for (int n = row; n < row + width; n++) y[n] = (float) Math.exp(x.data[n] - most);
      for (int n = row; n < row + width; n++) total += y[n];
      for (int n = row; n < row + width; n++) y[n] /= (float) total;
    }
    return new Tensor(y, x.shape);
  }

  /** Does the commonest cases in loops that the JIT can vectorise. Returns false for any other. */
  private static boolean runWhole(String kind, float[] a, float[] b, float[] y) {
    if (kind.equals("Add") && b.length == y.length) {
      for (int n = 0; n < y.length; n++) y[n] = a[n] + b[n];
    } else if (kind.equals("Mul") && b.length == y.length) {
      for (int n = 0; n < y.length; n++) y[n] = a[n] * b[n];
    } else if (kind.equals("Mul") && b.length == 1) {
      float factor = b[0];
      for (int n = 0; n < y.length; n++) y[n] = a[n] * factor;
    } else {
      return false;
    }
    return true;
  }

  private static void run(
      String kind, float[] a, int i, int di, float[] b, int j, int dj, float[] y, int n, int end) {
    switch (kind) {
      case "Add":
        for (; n < end; n++, i += di, j += dj) y[n] = a[i] + b[j];
        break;
      case "Sub":
        for (; n < end; n++, i += di, j += dj) y[n] = a[i] - b[j];
        break;
      case "Mul":
        for (; n < end; n++, i += di, j += dj) y[n] = a[i] * b[j];
        break;
      case "Div":
        for (; n < end; n++, i += di, j += dj) y[n] = a[i] / b[j];
        break;
      case "Max":
        for (; n < end; n++, i += di, j += dj) y[n] = Math.max(a[i], b[j]);
        break;
      case "Equal":
        for (; n < end; n++, i += di, j += dj) y[n] = a[i] == b[j] ? 1 : 0;
        break;
      case "BitwiseXor":
        for (; n < end; n++, i += di, j += dj) y[n] = (int) a[i] ^ (int) b[j];
        break;
      default:
        throw new UnsupportedOperationException("the ONNX operator " + kind);
    }
  }

  private static int[] padded(Tensor x, int rank) {
    int[] shape = new int[rank];
    Arrays.fill(shape, 1);
    System.arraycopy(x.shape, 0, shape, rank - x.shape.length, x.shape.length);
    return shape;
  }

  /** Returns the index in an operand that an index in the broadcast result reads from. */
  private static int source(int place, int[] shape, int[] operand) {
    int found = 0;
    for (int axis = shape.length - 1, stride = 1; axis >= 0; stride *= operand[axis--]) {
      found += place % shape[axis] % operand[axis] * stride;
      place /= shape[axis];
    }
    return found;
  }
}
