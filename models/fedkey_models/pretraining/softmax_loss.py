"""The next-word model's output layer and cross-entropy, a few rows at a time.

A whole batch's logits are tens of megabytes, and autograd passes over them many times. Here each
chunk's gradients are worked out while its logits are still in the processor's cache.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

CPU_CHUNK = 256  # rows
# The head is padded to a multiple of this, as torch compiles a kernel for each new size.
PADDING = 64


class SoftmaxLoss(torch.autograd.Function):
    """The sum of `weight` × the cross-entropy of `outputs @ head.T + bias` against `targets`."""

    @staticmethod
    def forward(
        ctx: Any, outputs: Tensor, head: Tensor, bias: Tensor, targets: Tensor, weight: Tensor
    ) -> Tensor:
        padding = -len(head) % PADDING
        matrix = functional.pad(head, (0, 0, 0, padding)).to(outputs.dtype)
        offsets = functional.pad(bias, (0, padding), value=-torch.inf).to(outputs.dtype)
        # The bias's gradient is that of one more column of the head, against a column of ones.
        weighted = functional.pad(outputs, (0, 1), value=1) * weight[:, None]
        weighted = weighted.to(outputs.dtype)
        gradient = head.new_zeros(weighted.shape[1], len(matrix))
        chances, output_gradients = [], []
        size = CPU_CHUNK if outputs.is_cpu else len(outputs)
        chunks = (torch.split(tensor, size) for tensor in (outputs, weighted, targets[:, None]))
        with torch.autocast(outputs.device.type, enabled=False):
            for rows, scaled, wanted in zip(*chunks, strict=True):
                error = functional.linear(rows, matrix, offsets).softmax(1)
                chances.append(error.gather(1, wanted))
                error.scatter_(1, wanted, chances[-1] - 1)
                output_gradients.append(error @ matrix)
                gradient += scaled.T @ error
        ctx.save_for_backward(
            torch.cat(output_gradients) * weight[:, None], gradient.T[: len(head)]
        )
        return -(torch.cat(chances).flatten().float().clamp(min=1e-30).log() * weight).sum()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        outputs, matrix = (saved * gradients[0] for saved in ctx.saved_tensors)
        return outputs, matrix[:, :-1], matrix[:, -1], None, None
