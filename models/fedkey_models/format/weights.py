"""A task's weights file: int8 matrices with a float scale for each row, and float biases."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from fedkey_common.errors import InputError
from fedkey_models.format.layout import Floats, Shapes

Tensors = dict[str, NDArray[Any]]


def quantize(layout: Shapes, flat: Floats) -> bytes:
    """Return the weights file for a flat vector."""
    return quantize_tensors(layout.split(flat))


def quantize_tensors(floats: dict[str, Floats]) -> bytes:
    tensors: Tensors = {}
    for name, tensor in floats.items():
        if tensor.ndim == 1:
            tensors[name] = tensor
        else:
            scale = np.maximum(np.abs(tensor).max(axis=1), np.float32(1e-12)) / np.float32(127)
            tensors[name] = np.rint(tensor / scale[:, None]).astype(np.int8, order="C")
            tensors[f"{name}_scale"] = scale
    return save(tensors)


def read_weights(layout: Shapes, data: bytes) -> Tensors:
    expected = {}
    for name, shape in layout.shapes.items():
        expected[name] = (shape, "int8" if shape[1:] else "float32")
        if shape[1:]:
            expected[f"{name}_scale"] = (shape[:1], "float32")
    return read_tensors(data, expected)


def dequantize(layout: Shapes, data: bytes) -> Floats:
    """Return the flat vector that a weights file holds."""
    tensors = read_weights(layout, data)
    flat = layout.flatten(tensors)
    for name, tensor in layout.split(flat).items():
        if tensor.ndim == 2:
            tensor *= tensors[f"{name}_scale"][:, None]
    return flat


def read_tensors(data: bytes, expected: dict[str, tuple[tuple[int, ...], str]]) -> Tensors:
    """Read a safetensors file, which must hold exactly the expected tensors, all finite."""
    try:
        tensors: Tensors = load(data)
    except SafetensorError:
        raise InputError("a model file is not in safetensors format.") from None
    if {name: (t.shape, t.dtype.name) for name, t in tensors.items()} != expected:
        raise InputError("a model file does not have the shapes that its manifest states.")
    if not all(np.isfinite(t).all() for t in tensors.values() if t.dtype.kind == "f"):
        raise InputError("a model file holds a number that is not finite.")
    return tensors
