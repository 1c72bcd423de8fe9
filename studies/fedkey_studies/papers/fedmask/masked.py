"""An LSTM whose random weights are frozen, so that only a mask over them is learnt."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.func import functional_call

from fedkey_studies.models.recurrent import Lstm

GATES = 4
# A mask can only remove weights, so they start larger than trainable weights would.
GAIN, RECURRENT_GAIN, EMBEDDING_SIZE = 4.0, 3.0, 1.4
FORGET_BIAS = -1.0  # The last few characters matter most, and no mask can change a bias.


class Masked(nn.Module):
    """An LSTM under a trainable mask, with a score for each weight of a matrix.

    `binarize` turns scores into bits.
    """

    def __init__(self, dense: Lstm, binarize: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        self.dense, self.binarize = dense.requires_grad_(False), binarize
        self.frozen = {
            name: matrix for name, matrix in dense.named_parameters() if matrix.dim() == 2
        }
        for name, weight in self.frozen.items():
            size = (RECURRENT_GAIN if "_hh_" in name else GAIN) * weight.shape[1] ** -0.5
            weight.copy_(weight.sign() * (EMBEDDING_SIZE if "embedding" in name else size))
        for layer in "lower", "upper":
            dense.get_parameter(f"{layer}.bias_ih_l0").view(GATES, -1)[1] += FORGET_BIAS
        self.scores = nn.ParameterList(torch.zeros_like(matrix) for matrix in self.frozen.values())
        self.hold(torch.ones(dense.upper.hidden_size, dtype=torch.bool))

    def hold(self, units: Tensor) -> None:
        """Prune all the upper layer's units but these. `held` then flags the weights that stay."""
        rows = units.repeat(GATES)[:, None]
        kept = {
            "upper.weight_ih_l0": rows,
            "upper.weight_hh_l0": rows & units,
            "head.weight": units,
        }
        flags = {
            name: kept.get(name, torch.tensor(True)).expand_as(matrix)
            for name, matrix in self.frozen.items()
        }
        self.held = torch.cat([part.flatten() for part in flags.values()]).numpy()
        self._unpruned = {name: matrix * flags[name] for name, matrix in self.frozen.items()}

    def weights(self) -> dict[str, Tensor]:
        """Return the masked weights. A bit's gradient goes straight through to its score."""
        found = {}
        for (name, weight), scores in zip(self._unpruned.items(), self.scores, strict=True):
            found[name] = weight * (scores - scores.detach() + self.binarize(scores.detach()))
        return found

    def forward(self, symbols: Tensor) -> Tensor:
        logits: Tensor = functional_call(self.dense, self.weights(), symbols)
        return logits

    def strongest_units(self, loss: Tensor, count: int) -> Tensor:
        """Flag the `count` units whose outgoing weights have the most |weight × gradient|."""
        gradients = torch.autograd.grad(loss, list(self.scores))  # each has the weight as a factor
        size = dict(
            zip(self.frozen, (gradient.abs().sum(0) for gradient in gradients), strict=True)
        )
        strength = size["head.weight"] + size["upper.weight_hh_l0"]
        units = torch.zeros_like(strength, dtype=torch.bool)
        units[strength.topk(count).indices] = True
        return units

    @torch.no_grad()
    def compact(self) -> Lstm:
        """Return the model that a device would run: the same function without its unused units."""
        w = self.dense.state_dict() | self.weights()
        lower = torch.cat([w["lower.weight_hh_l0"], w["upper.weight_ih_l0"]]).any(0)
        upper = torch.cat([w["upper.weight_hh_l0"], w["head.weight"]]).any(0)
        for layer, inputs, units in ("lower", slice(None), lower), ("upper", lower, upper):
            for name in "weight_ih", "weight_hh", "bias_ih", "bias_hh":
                w[f"{layer}.{name}_l0"] = w[f"{layer}.{name}_l0"][units.repeat(GATES)]
            for name, kept in ("weight_ih", inputs), ("weight_hh", units):
                w[f"{layer}.{name}_l0"] = w[f"{layer}.{name}_l0"][:, kept]
        w["head.weight"] = w["head.weight"][:, upper]
        symbols, width = w["embedding.weight"].shape
        small = Lstm(symbols, width, int(lower.sum()), int(upper.sum()))
        small.load_state_dict(w)
        return small
