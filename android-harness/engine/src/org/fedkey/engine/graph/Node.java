package org.fedkey.engine.graph;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Protobuf;

/** One operation of an ONNX graph. The field numbers are those of onnx.proto. */
final class Node {
  static final int FLOAT = 1;
  static final int UINT8 = 2;
  static final int INT8 = 3;
  static final int INT64 = 7;

  final String kind;
  final List<String> inputs;
  final List<String> outputs;
  final List<String> lastUses = new ArrayList<>(); // values that no later node reads
  private final Map<String, Protobuf> attributes = new HashMap<>();
  private final Map<String, Integer> wholes = new HashMap<>(); // read once, as every run asks
  Program body; // the graph that a Scan runs at each step
  float[][] matrix; // replaces a MatMul's second input, if that input is constant
  Int8Matrix weights; // replaces a MatMulInteger's second input

  Node(String kind, String output, String... inputs) {
    this.kind = kind;
    this.inputs = new ArrayList<>(Arrays.asList(inputs));
    this.outputs = Collections.singletonList(output);
  }

  Node(Protobuf proto) {
    kind = proto.text(4);
    inputs = proto.texts(1);
    outputs = proto.texts(2);
    proto.messages(5).forEach(attribute -> attributes.put(attribute.text(1), attribute));
    attributes.forEach((name, it) -> wholes.put(name, it.last(3, Long.class, 0L).intValue()));
  }

  int whole(String name, int otherwise) {
    return wholes.getOrDefault(name, otherwise);
  }

  boolean has(String name) {
    return attributes.containsKey(name);
  }

  Tensor value() {
    return tensor(attributes.get("value").message(5));
  }

  Protobuf bodyGraph() {
    return attributes.get("body").message(6);
  }

  static Tensor tensor(Protobuf proto) {
    Tensor tensor =
        Tensor.zeros(proto.all(1, Long.class).stream().mapToInt(Long::intValue).toArray());
    ByteBuffer raw = Bytes.littleEndian(proto.last(9, byte[].class, new byte[0]));
    int type = proto.last(2, Long.class, 0L).intValue();
    for (int n = 0; n < tensor.data.length; n++) {
      tensor.data[n] = next(raw, type);
    }
    return tensor;
  }

  private static float next(ByteBuffer raw, int type) {
    switch (type) {
      case FLOAT:
        return raw.getFloat();
      case UINT8:
        return raw.get() & 255;
      case INT8:
        return raw.get();
      case INT64:
        return raw.getLong();
      default:
        throw new UnsupportedOperationException("the ONNX tensor type " + type);
    }
  }
}
