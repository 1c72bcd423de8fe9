package org.fedkey.engine.graph;

import java.util.Arrays;

/** Matrix products. Rows are separate arrays, as the JIT vectorises only loops with one index. */
final class Products {
  private Products() {}

  static float[][] rows(Tensor matrix) {
    int width = matrix.shape[1];
    float[][] rows = new float[matrix.shape[0]][];
    Arrays.setAll(rows, n -> Arrays.copyOfRange(matrix.data, n * width, (n + 1) * width));
    return rows;
  }

  /** Multiplies {@code a}, along its last axis, by a matrix that is given as rows. */
  static Tensor multiply(Tensor a, float[][] b) {
    int inner = b.length;
    float[] sum = new float[b[0].length];
    Tensor product = Tensor.zeros(a.shapeWith(a.shape.length - 1, sum.length));
    for (int row = 0; row < a.data.length / inner; row++) {
      Arrays.fill(sum, 0);
      int k = 0;
      for (; k + 4 <= inner; k += 4) {
        addFour(sum, a.data, row * inner + k, b[k], b[k + 1], b[k + 2], b[k + 3]);
      }
      for (; k < inner; k++) {
        addOne(sum, a.data[row * inner + k], b[k]);
      }
      System.arraycopy(sum, 0, product.data, row * sum.length, sum.length);
    }
    return product;
  }

  private static void addFour(
      float[] sum, float[] a, int at, float[] b0, float[] b1, float[] b2, float[] b3) {
    float a0 = a[at];
    float a1 = a[at + 1];
    float a2 = a[at + 2];
    float a3 = a[at + 3];
    for (int n = 0; n < sum.length; n++) {
      sum[n] += a0 * b0[n] + a1 * b1[n] + a2 * b2[n] + a3 * b3[n];
    }
  }

  private static void addOne(float[] sum, float a, float[] b) {
    for (int n = 0; n < sum.length; n++) {
      sum[n] += a * b[n];
    }
  }
}
