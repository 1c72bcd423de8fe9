"""One-shot pruning: the part of the next-word model that a device keeps, and how it runs."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Floats, Ints, Layout, Task
from fedkey_models.format.weights import quantize_tensors
from fedkey_models.inference.network import Network, Reading

UNITS_KEPT = 0.99  # Pruning a trained model's units costs accuracy, and saves hardly any time.
OUTPUTS_KEPT = 0.35  # The output layer is two thirds of the multiplications, so it is pruned most.
SALIENCY_TOKENS = 640  # the tokens whose gradients rank the units
PRUNED_LOGIT = -1e4
GATES = 3


class Structure(NamedTuple):
    """What a device has not pruned. It is chosen once, and never changes."""

    units: Ints  # of the CIFG
    outputs: Ints  # the tokens that the model can predict; it still reads every token

    @classmethod
    def choose(cls, base: Bundle, stream: Ints, rng: np.random.Generator) -> Self:
        """Keep the units that matter most to this text, its own tokens, and the commonest others.

        A unit is ranked by the sum of |weight × gradient| over its outgoing weights.
        """
        layout, frozen = base.cifg(Task.WORD), base.weights(Task.WORD)
        delta = base.trainer(Task.WORD).train(frozen, stream[: SALIENCY_TOKENS + 1], rng)
        saliency = layout.split(np.abs(frozen * delta))["projection"].sum(axis=0)
        is_typed = np.bincount(stream, minlength=layout.vocabulary) > 0
        return cls(
            _largest(saliency, UNITS_KEPT),
            _largest(base.tokenizer.frequency + is_typed, OUTPUTS_KEPT),
        )

    def held(self, layout: Layout) -> NDArray[np.bool_]:
        """Return a flag for each weight that does not belong to a pruned unit."""
        return by_weight(layout, np.bincount(self.units, minlength=layout.units), 1) > 0


def _largest(values: Floats, share: float) -> Ints:
    """Return the places of that share of the values, rounded down so that some are left out."""
    return np.sort(np.argsort(-values, kind="stable")[: int(share * len(values))])


def by_weight(layout: Layout, by_unit: Ints, elsewhere: int) -> Ints:
    """Return for each weight its unit's number, or `elsewhere` if it belongs to no unit."""
    flat = np.full(layout.size, elsewhere, np.int64)
    tensors, by_gate = layout.split(flat), np.tile(by_unit, GATES)
    tensors["gates"][:] = by_gate[:, None]
    tensors["gates_bias"][:] = by_gate
    tensors["projection"][:] = by_unit
    return flat


class PrunedNetwork(Network):
    """The next-word model with smaller matrices, which lack what a device has pruned.

    `compact` is the model itself, and has a logit for each kept token. `read` spreads those over
    the whole vocabulary, as the benchmark expects.
    """

    def __init__(self, base: Bundle, weights: Floats, structure: Structure) -> None:
        whole, (units, self._outputs_kept) = base.cifg(Task.WORD), structure
        tensors = whole.split(weights)
        rows = np.concatenate([units + gate * whole.units for gate in range(GATES)])
        kept = {
            "gates": tensors["gates"][rows],
            "gates_bias": tensors["gates_bias"][rows],
            "projection": tensors["projection"][:, units],
            "head": tensors["embedding"][structure.outputs],
            "head_bias": tensors["head_bias"][structure.outputs],
        }
        # The next-word graph ties its output matrix to the embedding. The emoji graph is the same
        # CIFG with an output matrix of its own, which can therefore have fewer rows.
        untied = replace(whole, task=Task.EMOJI, units=len(units), emoji=len(structure.outputs) - 1)
        graph = base.files[Task.EMOJI.inference_graph]
        self.compact = Network(untied, graph, quantize_tensors(tensors | kept))
        self.layout = replace(whole, units=len(units))
        self.weights_run = sum(tensor.size for tensor in kept.values())

    def read(self, tokens: Ints, after: Reading | None = None) -> Reading:
        reading = self.compact.read(tokens, after)
        logits = np.full((tokens.shape[1], self.layout.vocabulary), PRUNED_LOGIT, np.float32)
        logits[:, self._outputs_kept] = reading.logits
        return Reading(logits, reading.state)
