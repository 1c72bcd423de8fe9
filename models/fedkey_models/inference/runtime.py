"""ONNX Runtime sessions: one thread each, and no telemetry."""

import os
from typing import Any

# From 1.29 on, ONNX Runtime reports to its maker unless this is set before the import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

from fedkey_models.format.weights import Tensors

onnxruntime.disable_telemetry_events()

_ONNX_TYPES = {"float32": 1, "int8": 3}


def open_session(graph: bytes, weights: Tensors) -> Any:
    """Open a session with the weights as constants, which the runtime can lay out for speed."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_cpu_mem_arena = not weights  # it speeds up training, but costs memory
    model = with_weights(graph, weights)
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    # The session keeps a copy of the model only to fall back on another provider, and has none.
    session.disable_fallback()
    session._model_bytes = None
    return session


def with_weights(graph: bytes, weights: Tensors) -> bytes:
    """Return the graph with its weights, as one ONNX model.

    Protocol buffers merge when they are joined, so the weights are appended as
    ModelProto.graph.initializer. Loading the `onnx` package for this would cost 18 MB.
    """
    parts = [graph]
    for name, tensor in weights.items():
        dimensions = b"".join(_varint(1 << 3) + _varint(size) for size in tensor.shape)
        kind = _varint(2 << 3) + _varint(_ONNX_TYPES[tensor.dtype.name])
        proto = dimensions + kind + _field(8, name.encode()) + _field(9, tensor.tobytes())
        parts.append(_field(7, _field(5, proto)))
    return b"".join(parts)


def _field(number: int, data: bytes) -> bytes:
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
