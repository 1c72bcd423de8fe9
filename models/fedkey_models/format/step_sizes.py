"""A task's steps file: how far local training typically moves each weight.

A matrix has a factor for each row and each column. A weight's step is their product.
"""

from collections.abc import Iterable

import numpy as np
from safetensors.numpy import save

from fedkey_models.format.layout import Floats, Shapes, Task, TaskLayout
from fedkey_models.format.weights import Tensors, read_tensors

FLOOR = 1e-6
# Steps are measured on public text, where a fleet's favourite emoji may hardly occur. With so small
# a step its votes would all be clipped, and only a majority's emoji would be learnt. So in these
# tensors of the emoji model, every row gets a multiple of the largest emoji's step.
OUTPUT_TENSORS, EMOJI_STEP_SCALE = ("head", "head_bias"), 10.0


def calibrate(layout: Shapes, updates: Iterable[Floats]) -> bytes:
    """Return a steps file with the root mean square of sample updates, by row and by column."""
    squares, count = np.zeros(layout.size, np.float32), 0
    for update in updates:
        squares += update**2
        count += 1
    factors: Tensors = {}
    for name, mean in layout.split(squares / np.float32(count) + FLOOR**2).items():
        mean = mean.reshape(len(mean), -1)
        factors[f"{name}_rows"] = np.sqrt(mean.mean(axis=1))
        factors[f"{name}_columns"] = np.sqrt(mean.mean(axis=0) / mean.mean())
    return save(factors)


def read_steps(layout: Shapes, data: bytes) -> Floats:
    """Return each weight's step size, as a flat vector."""
    expected = {}
    for name, shape in layout.shapes.items():
        expected[f"{name}_rows"] = (shape[:1], "float32")
        expected[f"{name}_columns"] = (shape[1:] or (1,), "float32")
    factors = read_tensors(data, expected)
    if isinstance(layout, TaskLayout) and layout.task is Task.EMOJI:
        for name in layout.shapes.keys() & OUTPUT_TENSORS:
            rows = factors[f"{name}_rows"]  # the first is the trigger's
            rows[1:] = EMOJI_STEP_SCALE * rows[1:].max(initial=0)
    steps = {n: np.outer(factors[f"{n}_rows"], factors[f"{n}_columns"]) for n in layout.shapes}
    return np.maximum(layout.flatten(steps), np.float32(FLOOR))
