"""A small builder for ONNX graphs, with which a graph's code reads like its equations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from onnx import GraphProto, NodeProto, TensorProto, ValueInfoProto, checker, helper, numpy_helper

OPSET, IR_VERSION = 18, 9
FLOAT, INT64, INT8 = TensorProto.FLOAT, TensorProto.INT64, TensorProto.INT8


@dataclass(frozen=True)
class Value:
    """A tensor in a graph. Each operation on it adds a node to the graph."""

    graph: "Graph"
    name: str

    def op(self, kind: str, *others: Any, **attributes: Any) -> "Value":
        return self.graph.node(kind, [self, *others], 1, **attributes)[0]

    def __add__(self, other: "Value | float") -> "Value":
        return self.op("Add", other)

    def __sub__(self, other: "Value | float") -> "Value":
        return self.op("Sub", other)

    def __mul__(self, other: "Value | float") -> "Value":
        return self.op("Mul", other)

    def __truediv__(self, other: "Value | float") -> "Value":
        return self.op("Div", other)

    def __matmul__(self, other: "Value") -> "Value":
        return self.op("MatMul", other)

    def split(self, parts: int, axis: int) -> list["Value"]:
        return self.graph.node("Split", [self], parts, axis=axis, num_outputs=parts)

    def rows(self) -> "Value":
        """Reshape [T, B, n] to [T * B, n]."""
        return self.op("Flatten", axis=2)


class Graph:
    """Collects inputs and nodes, and serializes them as an ONNX model."""

    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._inputs: list[ValueInfoProto] = []
        self._names = (f"v{n}" for n in count())

    def input(self, name: str, kind: int, rank: int) -> Value:
        """Declare an input with open sizes, so that one graph serves any vocabulary and width."""
        self._inputs.append(helper.make_tensor_value_info(name, kind, [None] * rank))
        return Value(self, name)

    def node(
        self, kind: str, inputs: Sequence[Any], outputs: int, **attributes: Any
    ) -> list[Value]:
        names = [next(self._names) for _ in range(outputs)]
        sources = [self._value(value).name for value in inputs]
        self._nodes.append(helper.make_node(kind, sources, names, **attributes))
        return [Value(self, name) for name in names]

    def _value(self, value: Any) -> Value:
        if isinstance(value, Value):
            return value
        array = np.asarray(value, np.float32 if isinstance(value, float) else None)
        return self.node("Constant", [], 1, value=numpy_helper.from_array(array))[0]

    def scan(
        self,
        body: Callable[..., list[Value]],
        carried: list[Value],
        sequences: list[Value],
        backwards: bool = False,
    ) -> list[Value]:
        """Run `body` along the first axis.

        `body` returns the values to carry to the next step, followed by the values to stack.
        """
        outer, self._nodes = self._nodes, []
        inputs = [Value(self, next(self._names)) for _ in carried + sequences]
        outputs = body(*inputs)
        inner = helper.make_graph(self._nodes, "step", _declare(inputs), _declare(outputs))
        self._nodes = outer
        directions = {
            "scan_input_directions": [1] * len(sequences),
            "scan_output_directions": [1] * (len(outputs) - len(carried)),
        }
        return self.node(
            "Scan",
            carried + sequences,
            len(outputs),
            body=inner,
            num_scan_inputs=len(sequences),
            **(directions if backwards else {}),
        )

    def serialize(
        self, name: str, outputs: dict[str, tuple[Value, int]], inputs: int | None = None
    ) -> bytes:
        """Return the model, given each float output's name, value and rank.

        Only the first `inputs` stay declared. The others are to be appended as constants.
        """
        declared = []
        for output, (value, rank) in outputs.items():
            self._nodes.append(helper.make_node("Identity", [value.name], [output]))
            declared.append(helper.make_tensor_value_info(output, FLOAT, [None] * rank))
        graph: GraphProto = helper.make_graph(self._nodes, name, self._inputs, declared)
        model = helper.make_model(
            graph, ir_version=IR_VERSION, opset_imports=[helper.make_opsetid("", OPSET)]
        )
        checker.check_model(model)
        del model.graph.input[inputs or len(self._inputs) :]
        serialized: bytes = model.SerializeToString()
        return serialized


def _declare(values: list[Value]) -> list[ValueInfoProto]:
    return [helper.make_tensor_value_info(value.name, FLOAT, None) for value in values]
