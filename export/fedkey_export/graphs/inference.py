"""The CIFG's int8 inference graph.

It takes tokens [T, B] and a state, and gives the logits and the state after the last token. It
holds no weights: `runtime.with_weights` appends them, under the names in the weights file.
"""

from collections.abc import Callable

import numpy as np
from onnx import TensorProto

from fedkey_export.graphs.builder import FLOAT, INT8, INT64, Graph, Value
from fedkey_models.format.layout import Task
from fedkey_models.text.tokenizer import START

ZERO = np.uint8(128)


def inference_graph(task: Task) -> bytes:
    graph = Graph()
    tokens = graph.input("tokens", INT64, 2)
    start = [graph.input("cell", FLOAT, 2), graph.input("state", FLOAT, 2)]
    matrices = {
        name: (graph.input(name, INT8, 2), graph.input(f"{name}_scale", FLOAT, 1))
        for name in dict.fromkeys(["embedding", "gates", "projection", task.head])
    }
    gates_bias, head_bias = graph.input("gates_bias", FLOAT, 1), graph.input("head_bias", FLOAT, 1)
    gates, projection, head = (_linear(*matrices[n]) for n in ("gates", "projection", task.head))

    def step(c: Value, h: Value, x: Value, keep: Value) -> list[Value]:
        i, o, g = (gates(x.op("Concat", h * keep, axis=1)) + gates_bias).split(3, axis=1)
        c = c * keep
        c = c + i.op("Sigmoid") * (g.op("Tanh") - c)
        return [c, projection(o.op("Sigmoid") * c.op("Tanh"))]

    table, scale = matrices["embedding"]
    embedded = table.op("Gather", tokens).op("Cast", to=FLOAT)
    embedded = embedded * scale.op("Gather", tokens).op("Unsqueeze", [2])
    cell, state = graph.scan(step, start, [embedded, keeps(tokens)])
    outputs = {"logits": head(state) + head_bias, "next_cell": cell, "next_state": state}
    return graph.serialize(
        f"{task} inference", {name: (v, 2) for name, v in outputs.items()}, inputs=3
    )


def keeps(tokens: Value) -> Value:
    """Return a [T, B, 1] factor that is 0 where a start token clears the state, and otherwise 1."""
    return tokens.op("Equal", START).op("Not").op("Cast", to=FLOAT).op("Unsqueeze", [2])


def _linear(matrix: Value, scale: Value) -> Callable[[Value], Value]:
    # Both factors are unsigned, because x86 without VNNI saturates on uint8 times int8.
    unsigned = matrix.op("Transpose").op("Cast", to=TensorProto.UINT8).op("BitwiseXor", ZERO)

    def apply(x: Value) -> Value:
        # Each row has its own scale, so that its result does not depend on the rest of the batch.
        unit = x.op("Abs").op("ReduceMax", [1]).op("Max", 1e-12) / 127.0
        product = _unsigned((x / unit).op("Round")).op("MatMulInteger", unsigned, ZERO, ZERO)
        return product.op("Cast", to=FLOAT) * scale * unit

    return apply


def _unsigned(whole: Value) -> Value:
    return (whole + float(ZERO)).op("Cast", to=TensorProto.UINT8)
