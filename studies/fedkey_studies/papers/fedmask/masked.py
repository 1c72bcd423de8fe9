"""An LSTM with frozen random weights, of which a mask is all that is learnt."""

import torch
from torch import Tensor, nn
from torch.func import functional_call

from fedkey_studies.models.recurrent import Lstm

GATES = 4
GAIN = 4.0  # a mask can only remove weights, so they start larger than those that are trained


class Masked(nn.Module):
    """A weight is kept while its score is positive. `units` says which of the upper layer's
    units the device has not pruned.
    """

    def __init__(self, dense: Lstm) -> None:
        super().__init__()
        self.dense = dense.requires_grad_(False)
        self.frozen = {name: it for name, it in dense.named_parameters() if it.dim() == 2}
        for name, weight in self.frozen.items():
            if name != "embedding.weight":
                weight.copy_(weight.sign() * GAIN * weight.shape[1] ** -0.5)
        self.scores = nn.ParameterList(torch.zeros_like(it) for it in self.frozen.values())
        self.units = torch.ones(dense.upper.hidden_size, dtype=torch.bool)

    def structure(self, units: Tensor) -> list[Tensor]:
        """For each matrix, the weights that touch no pruned unit."""
        rows = units.repeat(GATES)[:, None]
        kept = {
            "upper.weight_ih_l0": rows,
            "upper.weight_hh_l0": rows & units,
            "head.weight": units,
        }
        return [
            kept.get(name, torch.tensor(True)).expand_as(it) for name, it in self.frozen.items()
        ]

    def weights(self) -> dict[str, Tensor]:
        """The mask is binary, and its gradient is a sigmoid's."""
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
        """Draws whole rows and columns of the mask to zero."""
        squares = [scores.sigmoid().square() for scores in self.scores]
        return torch.cat([it.sum(axis) for it in squares for axis in (0, 1)]).sqrt().sum()

    def strongest_units(self, count: int) -> Tensor:
        """By the sum of |weight × real-valued mask| over what leaves each unit."""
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
        """The same function, without the units that nothing reads: what a device would run."""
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
