"""One token at a time, in eager PyTorch and on ExecuTorch."""

from collections.abc import Callable, Sequence
from operator import eq
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from fedkey_peers.turns import WEIGHTS, Figures, Turns, job

Step = Callable[[Tensor, Tensor, Tensor], Sequence[Tensor]]


def float32(folder: Path) -> None:
    Turns().take(reading(folder, eager_step(folder, int8=False)))


def int8(folder: Path) -> None:
    Turns().take(reading(folder, eager_step(folder, int8=True)))


def executorch(folder: Path) -> None:
    """Time the int8 program of `fedkey export`, on XNNPACK."""
    turns = Turns()
    from fedkey_export.phones.executorch_file import executorch_file, executorch_method
    from fedkey_models.bundle import Bundle
    from fedkey_models.format.layout import Task

    method = executorch_method(executorch_file(Bundle.load(folder / "model"), Task.WORD, 8))
    turns.take(reading(folder, lambda *inputs: method.execute(inputs)))


def eager_step(folder: Path, int8: bool) -> Step:
    torch.set_num_threads(1)
    w, start = load_file(folder / WEIGHTS), job(folder)["start"]
    table, layers = w["embedding"], nn.Sequential()
    for name, bias in ("gates", "gates_bias"), ("projection", ""), ("embedding", "head_bias"):
        layers.append(nn.Linear(w[name].shape[1], w[name].shape[0], bool(bias)))
        layers[-1].load_state_dict({"weight": w[name]} | ({"bias": w[bias]} if bias else {}))
    if int8:
        quantization = torch.ao.quantization
        config = {nn.Linear: quantization.per_channel_dynamic_qconfig}
        layers = quantization.quantize_dynamic(layers, config)  # type: ignore[no-untyped-call]
    gates, projection, head = (layer.forward for layer in layers)

    def step(token: Tensor, c: Tensor, h: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        if (n := int(token)) == start:
            c, h = torch.zeros_like(c), torch.zeros_like(h)
        i, o, g = gates(torch.cat([table[n : n + 1], h], 1)).chunk(3, 1)
        c = torch.lerp(c, g.tanh_(), i.sigmoid_())
        h = projection(o.sigmoid_().mul_(c.tanh()))
        return head(h), c, h

    return step


def reading(folder: Path, step: Step) -> Callable[[], Figures]:
    settings = job(folder)
    tokens = torch.split(torch.tensor(settings["tokens"]), 1)

    def read() -> Figures:
        with torch.inference_mode():
            c, h = (torch.zeros(1, size) for size in settings["state"])
            guesses = []
            for token in tokens:
                logits, c, h = step(token, c, h)
                guesses.append(logits.numpy().argmax())
        return {"hits": sum(map(eq, settings["tokens"][1:], map(int, guesses)))}

    return read
