"""A device's training in eager PyTorch, written for speed, as all the peers run it."""

import time
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from fedkey_peers.turns import WEIGHTS, batches_file, job

Batch = dict[str, Tensor]


def read_batches(path: Path) -> list[Batch]:
    found: dict[int, Batch] = defaultdict(dict)
    for key, tensor in load_file(path).items():
        place, name = key.split()
        found[int(place)][name] = tensor
    return [found[place] for place in sorted(found)]


def tokens_in(batches: list[Batch]) -> int:
    return sum(int(batch["weight"].sum()) for batch in batches)


class Eager(nn.Module):
    """The next-word CIFG. It carries its state from batch to batch, until `begin` resets it."""

    def __init__(self, folder: Path, bfloat16: bool = False) -> None:
        super().__init__()
        torch.set_num_threads(1)
        self.weights = nn.ParameterDict(load_file(folder / WEIGHTS))
        self.settings, self.autocasts = job(folder), bfloat16
        self.begin()

    def begin(self) -> None:
        self._state = [torch.zeros(self.settings["rows"], n) for n in self.settings["state"]]

    def loss(self, **batch: Tensor) -> Tensor:
        w, kind = self.weights, torch.bfloat16 if self.autocasts else torch.float32
        tokens, chosen = batch["tokens"], batch["candidates"]
        # One look-up, so that the table has one dense gradient and not two.
        rows = functional.embedding(torch.cat([tokens.flatten(), chosen]), w["embedding"])
        inputs, table = torch.split(rows.to(kind), [tokens.numel(), len(chosen)])
        from_token, from_state = (part.to(kind).contiguous() for part in w["gates"].chunk(2, 1))
        keeps = (tokens != self.settings["start"]).unsqueeze(2).to(kind)
        (c, h), outputs = (part.to(kind) for part in self._state), []
        with torch.autocast("cpu", enabled=self.autocasts):
            zs = functional.linear(inputs, from_token, w["gates_bias"])
            for z, keep in zip(zs.view(*tokens.shape, -1), keeps, strict=True):
                i, o, g = torch.addmm(z, h * keep, from_state.T).chunk(3, 1)
                c = torch.lerp(c * keep, g.tanh(), i.sigmoid())
                h = functional.linear(o.sigmoid() * c.tanh(), w["projection"])
                outputs.append(h)
            bias = w["head_bias"][chosen] + batch["offsets"]
            logits = functional.linear(torch.cat(outputs), table, bias)
            losses = functional.cross_entropy(logits, batch["targets"].flatten(), reduction="none")
        self._state = [c.detach(), h.detach()]
        return (losses * batch["weight"].flatten()).sum() / batch["weight"].sum().clamp(min=1)

    def learn(self, start: Mapping[str, Tensor], batches: list[Batch]) -> None:
        self.weights.load_state_dict(start)
        self.begin()
        sgd = torch.optim.SGD(self.parameters(), self.settings["rate"], fused=True)
        for batch in batches:
            torch.autograd.backward(self.loss(**batch))
            nn.utils.clip_grad_norm_(self.parameters(), self.settings["norm"], foreach=True)
            sgd.step()
            sgd.zero_grad()


def bfloat16_is_faster(folder: Path) -> bool:
    """Time both precisions, because the faster one depends on the processor."""
    start, batches = load_file(folder / WEIGHTS), read_batches(folder / batches_file(1, 0))

    def seconds(model: Eager) -> float:
        began = time.process_time()
        model.learn(start, batches)
        return time.process_time() - began

    models = Eager(folder, bfloat16=True), Eager(folder)
    half, full = (min(seconds(model) for _ in range(3)) for model in models)
    return half < full
