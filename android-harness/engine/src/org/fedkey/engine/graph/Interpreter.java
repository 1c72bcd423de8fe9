package org.fedkey.engine.graph;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.fedkey.engine.io.Protobuf;

/**
 * Runs fedkey's ONNX graphs in plain Java, so that the app needs no native library. It supports
 * only the operators that those graphs use, which is enough because graphs are never downloaded.
 */
final class Interpreter extends Session {
  private final Map<String, Tensor> constants = new HashMap<>();
  private final Program program;
  private final Map<Set<String>, List<Node>> needed = new ConcurrentHashMap<>(); // by the outputs

  Interpreter(byte[] model) {
    program = new Program(new Protobuf(model).message(7), constants);
    constants.keySet().retainAll(program.reads);
  }

  @Override
  public Map<String, Tensor> run(Map<String, Tensor> inputs) {
    return run(inputs, new HashSet<>(program.outputs));
  }

  @Override
  public Map<String, Tensor> run(Map<String, Tensor> inputs, Set<String> wanted) {
    Map<String, Tensor> values = new HashMap<>(constants);
    // A caller may refill an input between runs, so no input keeps its columns beyond this run.
    inputs.forEach((name, input) -> values.put(name, new Tensor(input.data, input.shape)));
    Program.run(needed.computeIfAbsent(wanted, program::nodesFor), values);
    values.keySet().retainAll(wanted);
    return values;
  }
}
