package org.fedkey.engine.graph;

import java.util.Arrays;

/** Matrix products. Rows are separate arrays, as the JIT vectorises only loops with one index. */
final class Products {
  private static final int NARROW = 64; // columns, which are too few for a quick inner loop
  private static final int ROWS_AT_ONCE = 4; // which share each fetch of the matrix from memory

  private Products() {}

  static float[][] rows(Tensor matrix) {
    int width = matrix.shape[1];
    float[][] rows = new float[matrix.shape[0]][];
    Arrays.setAll(rows, n -> Arrays.copyOfRange(matrix.data, n * width, (n + 1) * width));
    return rows;
  }

  /** Multiplies {@code a}, along its last axis, by a matrix. A narrow one goes on the left. */
  static Tensor multiply(Tensor a, Tensor b) {
    if (a.shape.length != 2 || b.shape[1] > NARROW || b.shape[1] >= a.shape[0]) {
      return multiply(a, rows(b));
    }
    return Shapes.transpose(multiply(Shapes.transpose(b), a.columns()));
  }

  /** Multiplies {@code a}, along its last axis, by a matrix that is given as rows. */
  static Tensor multiply(Tensor a, float[][] b) {
    int width = b[0].length;
    int rows = a.data.length / b.length;
    Tensor product = Tensor.zeros(a.shapeWith(a.shape.length - 1, width));
    float[][] sums = new float[Math.min(rows, ROWS_AT_ONCE)][width];
    for (int first = 0; first < rows; first += sums.length) {
      int count = Math.min(sums.length, rows - first);
      addProducts(sums, count, a.data, first * b.length, b);
      for (int row = 0; row < count; row++) {
        System.arraycopy(sums[row], 0, product.data, (first + row) * width, width);
        Arrays.fill(sums[row], 0);
      }
    }
    return product;
  }

  /** Adds a row of {@code a} times the matrix to each sum. The first row begins at {@code at}. */
  private static void addProducts(float[][] sums, int count, float[] a, int at, float[][] b) {
    int k = 0;
    for (; k + 4 <= b.length; k += 4) {
      for (int row = 0; row < count; row++) {
        addFour(sums[row], a, at + row * b.length + k, b[k], b[k + 1], b[k + 2], b[k + 3]);
      }
    }
    for (; k < b.length; k++) {
      for (int row = 0; row < count; row++) {
        addOne(sums[row], a[at + row * b.length + k], b[k]);
      }
    }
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
