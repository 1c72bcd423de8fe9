package org.fedkey.engine.graph;

import java.util.Arrays;

/** The ONNX operators, by name. */
final class Operators {
  private Operators() {}

  static Tensor[] apply(Node node, Tensor[] in) {
    if (!node.kind.equals("Split")) {
      return new Tensor[] {one(node, in.length > 0 ? in[0] : null, in)};
    }
    int axis = node.whole("axis", 0);
    Tensor[] parts = new Tensor[node.outputs.size()];
    int length = in[0].shape[axis] / parts.length;
    Arrays.setAll(parts, n -> Shapes.slice(in[0], axis, n * length, (n + 1) * length));
    return parts;
  }

  private static Tensor one(Node node, Tensor x, Tensor[] in) {
    switch (node.kind) {
      case "Constant":
        return node.value();
      case "Identity":
        return x;
      case "Cast":
        return node.whole("to", 0) == Node.UINT8 ? Elementwise.unary("LowByte", x) : x;
      case "Add":
      case "Sub":
      case "Mul":
      case "Div":
      case "Max":
      case "Equal":
      case "BitwiseXor":
        return Elementwise.binary(node.kind, x, in[1]);
      case "Expand":
        Tensor zeros = Tensor.zeros(in[1].wholes());
        boolean isZero = x.data.length == 1 && x.data[0] == 0;
        return isZero ? zeros : Elementwise.binary("Add", zeros, x);
      case "MatMul":
        return node.matrix == null
            ? Products.multiply(x, in[1])
            : Products.multiply(x, node.matrix);
      case "MatMulInteger":
        return node.weights.multiply(x);
      case "Gemm":
        Tensor a = node.whole("transA", 0) == 0 ? x : Shapes.transpose(x);
        Tensor b = node.whole("transB", 0) == 0 ? in[1] : Shapes.transpose(in[1]);
        Tensor product = Products.multiply(a, Products.rows(b));
        return in.length > 2 ? Elementwise.binary("Add", product, in[2]) : product;
      case "ReduceSum":
      case "ReduceMax":
        return reduce(node, x, in);
      case "Softmax":
        return Elementwise.softmax(x);
      case "Gather":
        return Shapes.gather(x, in[1]);
      case "ScatterND":
        return Shapes.addRows(x, in[1], in[2]);
      case "ScatterElements":
        return Shapes.addInEachRow(x, in[1], in[2]);
      case "Transpose":
        return Shapes.transpose(x);
      case "Concat":
        return Shapes.concatenate(in, node.whole("axis", 0));
      case "Slice":
        return Shapes.slice(x, in[3].wholes()[0], in[1].wholes()[0], in[2].wholes()[0]);
      case "Shape":
        return Shapes.of(x);
      case "Unsqueeze":
        return new Tensor(x.data, Shapes.insert(x.shape, in[1].wholes()[0], 1));
      case "Flatten":
        return Shapes.reshape(x, -1, x.stride(node.whole("axis", 1) - 1));
      case "Reshape":
        return Shapes.reshape(x, in[1].wholes());
      default:
        return Elementwise.unary(node.kind, x);
    }
  }

  /** Takes the sum or the maximum along one axis of a matrix, or over the whole matrix. */
  private static Tensor reduce(Node node, Tensor x, Tensor[] in) {
    boolean sums = node.kind.equals("ReduceSum");
    int axis = in.length > 1 ? in[1].wholes()[0] : -1;
    int rows = x.shape[0];
    int columns = x.shape[1];
    Tensor out = Tensor.zeros(axis == 1 ? rows : 1, axis == 0 ? columns : 1);
    Arrays.fill(out.data, sums ? 0 : Float.NEGATIVE_INFINITY);
    for (int row = 0; row < rows; row++) {
      for (int column = 0; column < columns; column++) {
        int to = axis == 1 ? row : axis == 0 ? column : 0;
        float value = x.data[row * columns + column];
        out.data[to] = sums ? out.data[to] + value : Math.max(out.data[to], value);
      }
    }
    if (node.whole("keepdims", 1) == 1) {
      return out;
    }
    return axis < 0 ? new Tensor(out.data) : new Tensor(out.data, out.data.length);
  }
}
