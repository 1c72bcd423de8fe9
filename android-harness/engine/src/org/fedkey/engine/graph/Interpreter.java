package org.fedkey.engine.graph;

import java.util.HashMap;
import java.util.Map;
import org.fedkey.engine.io.Protobuf;

/**
 * Runs fedkey's ONNX graphs in plain Java, so that the app needs no native library. It supports
 * only the operators that those graphs use, which is enough because graphs are never downloaded.
 */
final class Interpreter extends Session {
  private final Map<String, Tensor> constants = new HashMap<>();
  private final Program program;

  Interpreter(byte[] model) {
    program = new Program(new Protobuf(model).message(7), constants);
    constants.keySet().retainAll(program.reads);
  }

  @Override
  public Map<String, Tensor> run(Map<String, Tensor> inputs) {
    Map<String, Tensor> values = new HashMap<>(constants);
    values.putAll(inputs);
    program.run(values);
    values.keySet().retainAll(program.outputs);
    return values;
  }
}
