"""Export a task's model as an ExecuTorch program for XNNPACK, which reads one token at a time."""

import os
import warnings
from functools import cache
from typing import Any

import executorch.kernels.quantized  # noqa: F401 (registers the quantised embedding)
import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir import ExecutorchBackendConfig, to_edge_transform_and_lower
from executorch.extension.pybindings.portable_lib import _unsafe_reset_threadpool
from executorch.runtime import Runtime
from torch import Tensor, nn
from torchao.quantization import (
    Int8DynamicActivationIntxWeightConfig,
    IntxWeightOnlyConfig,
    PerAxis,
    PerGroup,
    quantize_,
)

from fedkey_export.phones.onnx_file import GROUP
from fedkey_export.phones.shared_table import share_table
from fedkey_export.phones.trial import Step
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Floats, Ints, Task
from fedkey_models.text.tokenizer import START


class OneStep(nn.Module):
    """One step of `Cifg`, in the layers that torchao quantises."""

    def __init__(self, task: Task, weights: dict[str, Floats], swapped: bool) -> None:
        super().__init__()
        w = {name: torch.tensor(tensor) for name, tensor in weights.items()}
        # The lookup and XNNPACK put two 4-bit weights into a byte in opposite orders. If each
        # pair of columns is swapped, in the table and the gates, both can read the same bytes.
        width = w["embedding"].shape[1]
        columns = torch.cat([torch.arange(width) ^ swapped, torch.arange(width, 2 * width)])
        table = w["embedding"][:, columns[:width]]
        self.embedding = nn.Embedding(len(table), width, _weight=table)
        self.gates = _linear(w["gates"][:, columns], w["gates_bias"])
        self.projection = _linear(w["projection"], None)
        self.head = _linear(w[task.head], w["head_bias"])

    def forward(self, token: Tensor, c: Tensor, h: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Take a token [1], the cell [1, units] and the state [1, width]."""
        keep = (token != START).to(torch.float32)
        i, o, g = self.gates(torch.cat([self.embedding(token), h * keep], 1)).chunk(3, 1)
        c = c * keep
        c = c + i.sigmoid() * (g.tanh() - c)
        h = self.projection(o.sigmoid() * c.tanh())
        return self.head(h), c, h


def _linear(weight: Tensor, bias: Tensor | None) -> nn.Linear:
    layer = nn.Linear(weight.shape[1], weight.shape[0], bias=bias is not None)
    layer.load_state_dict({"weight": weight} | ({} if bias is None else {"bias": bias}))
    return layer


def executorch_file(bundle: Bundle, task: Task, bits: int) -> bytes:
    layout = bundle.cifg(task)
    weights = layout.split(bundle.weights(task))
    step = OneStep(task, weights, swapped=bits == 4 and layout.width % 2 == 0).eval()
    kind = getattr(torch, f"int{bits}")
    grouped = bits == 4 and not (layout.width % GROUP or layout.units % GROUP)
    scales = PerGroup(GROUP) if grouped else PerAxis(0)
    quantize_(
        step,
        IntxWeightOnlyConfig(weight_dtype=kind, granularity=scales),
        lambda layer, _: isinstance(layer, nn.Embedding),
    )
    quantize_(
        step, Int8DynamicActivationIntxWeightConfig(weight_dtype=kind, weight_granularity=scales)
    )
    example = torch.tensor([START]), torch.zeros(1, layout.units), torch.zeros(1, layout.width)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # torch's, to ExecuTorch
        lowered = to_edge_transform_and_lower(
            torch.export.export(step, example), partitioner=[XnnpackPartitioner()]
        )
        folding = ExecutorchBackendConfig(do_quant_fusion_and_const_prop=True)
        return share_table(bytes(lowered.to_executorch(folding).buffer))


def executorch_method(file: bytes) -> Any:
    _use_one_thread()
    return Runtime.get().load_program(file).load_method("forward")


def executorch_step(file: bytes) -> Step:
    """Return a step that runs the file on ExecuTorch's own runtime, one row at a time."""
    method = executorch_method(file)

    def step(tokens: Ints, cell: Floats, state: Floats) -> list[Floats]:
        rows = (
            method.execute([torch.from_numpy(part[n : n + 1]) for part in (tokens, cell, state)])
            for n in range(len(tokens))
        )
        return [torch.cat(parts).numpy() for parts in zip(*rows, strict=True)]

    return step


@cache
def _use_one_thread() -> None:
    """Start the thread pool, hiding its warnings about files that only phones have."""
    saved = os.dup(2)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        _unsafe_reset_threadpool(1)
    finally:
        os.dup2(saved, 2)
        os.close(saved)
