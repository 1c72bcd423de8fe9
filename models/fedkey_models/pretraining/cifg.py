"""One CIFG layer with a projection (Hard et al. 2018), under a next-word or an emoji head."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from fedkey_models.format.layout import Floats, Layout
from fedkey_models.pretraining.softmax_loss import SoftmaxLoss
from fedkey_models.text.tokenizer import START

State = tuple[Tensor, Tensor]  # cell [B, units], projected output [B, width]


class Cifg(nn.Module):
    """The model in floats, for training with torch. Its parameters are the layout's tensors."""

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.layout = layout
        self.weights = nn.ParameterDict(
            {
                name: torch.randn(shape) * shape[1] ** -0.5 if shape[1:] else torch.zeros(shape)
                for name, shape in layout.shapes.items()
            }
        )

    def flat(self) -> Floats:
        return self.layout.flatten({n: w.numpy(force=True) for n, w in self.weights.items()})

    def load(self, tensors: dict[str, Floats]) -> None:
        for name, tensor in tensors.items():
            self.weights[name].data = torch.tensor(tensor)

    def start(self, rows: int) -> State:
        zeros = self.weights["gates"].new_zeros
        return zeros(rows, self.layout.units), zeros(rows, self.layout.width)

    def forward(self, tokens: Tensor, state: State) -> tuple[Tensor, State]:
        """Map tokens [T, B] to outputs [T, B, width]. A start token clears the state."""
        kind = torch.bfloat16 if torch.is_autocast_enabled(tokens.device.type) else torch.float32
        w, (c, h) = self.weights, (part.to(kind) for part in state)
        keeps = (tokens != START).unsqueeze(2).to(kind)  # [T, B, 1]
        inputs = functional.embedding(tokens, w["embedding"]).to(kind)
        outputs = []
        for x, keep in zip(inputs, keeps, strict=True):
            z = functional.linear(torch.cat([x, h * keep], 1), w["gates"], w["gates_bias"])
            i, o, g = z.chunk(3, 1)  # each [B, units]
            c = torch.lerp(c * keep, g.tanh(), i.sigmoid())  # forget gate = 1 - input gate
            h = functional.linear(o.sigmoid() * c.tanh(), w["projection"])
            outputs.append(h)
        return torch.stack(outputs), (c, h)

    def logits(self, outputs: Tensor) -> Tensor:
        head = self.weights[self.layout.task.head]
        return functional.linear(outputs, head, self.weights["head_bias"])

    def loss(self, batch: dict[str, Tensor], state: State) -> tuple[Tensor, State]:
        """Return a batch's weighted mean loss, and the state after the batch."""
        outputs, state = self(batch["tokens"], state)
        outputs = outputs.flatten(0, 1)  # [T * B, width]
        targets, weight = batch["targets"].flatten(), batch["weight"].flatten()
        if self.layout.task.spec.predicts_tokens:
            chosen = batch["candidates"]
            bias = self.weights["head_bias"][chosen] + batch["offsets"]
            head = functional.embedding(chosen, self.weights["embedding"])
            total = SoftmaxLoss.apply(outputs, head, bias, targets, weight)  # type: ignore[no-untyped-call]
        else:
            trigger, logits = self.logits(outputs).tensor_split([1], 1)
            total = functional.binary_cross_entropy_with_logits(
                trigger.flatten(),
                batch["trigger"].flatten(),
                batch["trigger_weight"].flatten(),
                reduction="sum",
            )
            losses = functional.cross_entropy(logits, targets, reduction="none")
            total = total + (losses * weight).sum()
        return total / weight.sum().clamp(min=1), state
