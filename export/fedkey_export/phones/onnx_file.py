"""Export a task's model as one ONNX file that holds its weights and uses standard operators."""

import math
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from fedkey_export.graphs.inference import inference_graph
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Floats, Task
from fedkey_models.format.weights import Tensors, read_weights
from fedkey_models.inference.runtime import with_weights

GROUP = 32  # 4-bit weights that share a multiplier
MULTIPLIERS = range(-15, 16)  # so that a code of -8 to 7 times any of them is an int8


def onnx_file(bundle: Bundle, task: Task, bits: int) -> bytes:
    weights = read_weights(bundle.cifg(task), bundle.files[task.weights_file])
    packed = [name for name, tensor in weights.items() if bits == 4 and tensor.ndim == 2]
    matrices = {name: weights.pop(name) for name in packed}
    model = onnx.load_from_string(with_weights(inference_graph(task), weights))
    for name, matrix in matrices.items():
        _pack_into(model.graph, name, matrix)
    onnx.checker.check_model(model, full_check=True)
    serialized: bytes = model.SerializeToString()
    return serialized


def four_bits(matrix: NDArray[np.int8]) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
    """Return codes [group, weight] and multipliers [group, 1] whose product is near the matrix."""
    groups = matrix.reshape(-1, math.gcd(GROUP, matrix.shape[1])).astype(np.float32)

    def codes(multiplier: Floats | int) -> Floats:
        rounded: Floats = np.clip(np.rint(groups / multiplier), -8, 7)
        return rounded

    tried = np.array([m for m in MULTIPLIERS if m], np.float32)
    errors = [((codes(m) * m - groups) ** 2).sum(axis=1) for m in tried]
    best = tried[np.argmin(errors, axis=0)][:, None]
    return codes(best).astype(np.int8), best.astype(np.int8)


def _pack_into(graph: onnx.GraphProto, name: str, matrix: NDArray[np.int8]) -> None:
    """Store a matrix in 4 bits, with nodes that unpack it to int8 once, when the model loads."""
    codes, multipliers = four_bits(matrix)
    halves = np.pad(codes.ravel() + 8, (0, codes.size % 2)).astype(np.uint8).reshape(2, -1)
    constants: Tensors = {
        "packed": halves[0] + 16 * halves[1],
        "multipliers": multipliers,
        "sixteen": np.array(16, np.int32),
        "eight": np.array(8, np.int32),
        "start": np.array([0]),
        "end": np.array([codes.size]),
        "groups": np.array(codes.shape),
        "shape": np.array(matrix.shape),
    }
    steps: list[tuple[str, str, list[str], dict[str, Any]]] = [
        ("bytes", "Cast", ["packed"], {"to": TensorProto.INT32}),
        ("low", "Mod", ["bytes", "sixteen"], {}),
        ("high", "Div", ["bytes", "sixteen"], {}),
        ("both", "Concat", ["low", "high"], {"axis": 0}),
        ("cut", "Slice", ["both", "start", "end"], {}),
        ("signed", "Sub", ["cut", "eight"], {}),
        ("codes", "Reshape", ["signed", "groups"], {}),
        ("factors", "Cast", ["multipliers"], {"to": TensorProto.INT32}),
        ("products", "Mul", ["codes", "factors"], {}),
        ("wide", "Reshape", ["products", "shape"], {}),
    ]
    graph.initializer.extend(
        numpy_helper.from_array(value, f"{name}.{part}") for part, value in constants.items()
    )
    nodes = [
        helper.make_node(
            kind, [f"{name}.{part}" for part in inputs], [f"{name}.{output}"], **options
        )
        for output, kind, inputs, options in steps
    ]
    nodes.append(helper.make_node("Cast", [f"{name}.wide"], [name], to=TensorProto.INT8))
    for place, node in enumerate(nodes):
        graph.node.insert(place, node)
