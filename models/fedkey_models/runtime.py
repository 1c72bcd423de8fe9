"""ONNX Runtime sessions: one thread each, and no telemetry."""

import os
from typing import Any

# From 1.29 on, ONNX Runtime reports to its maker unless this is set before the import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnx
import onnxruntime
from onnx import numpy_helper

from fedkey_models.weights import Tensors

onnxruntime.disable_telemetry_events()


def open_session(graph: bytes, constants: Tensors) -> Any:
    """Bind some of a graph's inputs as constants, which the runtime then lays out for speed."""
    model = onnx.load_model_from_string(graph)
    for declared in [d for d in model.graph.input if d.name in constants]:
        model.graph.input.remove(declared)
    model.graph.initializer.extend(numpy_helper.from_array(t, n) for n, t in constants.items())
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )
