"""An LSTM whose random weights are frozen, so that only a mask over them is learnt."""

import torch
from torch import Tensor, nn
from torch.func import functional_call

from fedkey_studies.models.recurrent import Lstm

GATES = 4
GAIN = 4.0  # a mask can only remove weights, so they start larger than trainable weights would


class Masked(nn.Module):
    """An LSTM under a trainable mask, which keeps a weight while its score is positive.

    `units` says which of the upper layer's units the device has not pruned.
    """

    def __init__(self, dense: Lstm) -> None:
        super().__init__()
        self.dense = dense.requires_grad_(False)
        self.frozen = {
            name: matrix for name, matrix in dense.named_parameters() if matrix.dim() == 2
        }
        for name, weight in self.frozen.items():
            if name != "embedding.weight":
                weight.copy_(weight.sign() * GAIN * weight.shape[1] ** -0.5)
        self.scores = nn.ParameterList(torch.zeros_like(matrix) for matrix in self.frozen.values())
        self.units = torch.ones(dense.upper.hidden_size, dtype=torch.bool)

    def structure(self, units: Tensor) -> list[Tensor]:
        """Return, for each matrix, a flag for the weights that touch no pruned unit."""
        rows = units.repeat(GATES)[:, None]
        kept = {
            "upper.weight_ih_l0": rows,
            "upper.weight_hh_l0": rows & units,
            "head.weight": units,
        }
        return [
            kept.get(name, torch.tensor(True)).expand_as(matrix)
            for name, matrix in self.frozen.items()
        ]

    def weights(self) -> dict[str, Tensor]:
        """Return the masked weights. The mask is binary, but has the gradient of a sigmoid."""
        found = {}
        for (name, weight), scores, kept in zip(
            self.frozen.items(), self.scores, self.structure(self.units), strict=True
        ):
            soft = scores.sigmoid()
            found[name] = (weight * kept) * (soft + ((scores > 0).float() - soft).detach())
        return found

    def forward(self, symbols: Tensor) -> Tensor:
        logits: Tensor = functional_call(self.dense, self.weights(), symbols)
        return logits

    def group_lasso(self) -> Tensor:
        """Return a penalty that drives whole rows and columns of the mask to zero."""
        squares = [scores.sigmoid().square() for scores in self.scores]
        return torch.cat([square.sum(axis) for square in squares for axis in (0, 1)]).sqrt().sum()

    def strongest_units(self, count: int) -> Tensor:
        """Flag the `count` units whose outgoing weights have the largest sum of |weight × mask|."""
        size = {
            name: (weight * scores.detach().sigmoid()).abs()
            for (name, weight), scores in zip(self.frozen.items(), self.scores, strict=True)
        }
        strength = size["head.weight"].sum(0) + size["upper.weight_hh_l0"].sum(0)
        units = torch.zeros_like(self.units)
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
