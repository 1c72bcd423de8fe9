"""Simulated devices that cheat, to measure the defences of the simulator's own aggregator.

A cheat takes the place of the device's `contribute` function, and so skips every check in it.
"""

from dataclasses import dataclass, field

import numpy as np

from fedkey_device.federated.contribution import Work, contribute, encode
from fedkey_models.format.recipe import RARE
from fedkey_models.format.weights import dequantize
from fedkey_models.training.batches import pack
from fedkey_models.training.local import MAX_TOKENS
from fedkey_protocol.rules.base import Update
from fedkey_protocol.vectors import MAX_SCORED, Counts, Vector, Whole

SATURATING = 1e4  # An update scaled by this much leaves no vote to random rounding.
UNCOMMON = 3 * RARE


@dataclass(frozen=True)
class Cheat:
    """A device that trains honestly but lies to the gate. Subclasses also forge the update."""

    verdict: int = 0  # 1 claims that every candidate is better, and -1 that it is worse

    def __call__(self, work: Work) -> Vector:
        # The cheat claims the most text allowed, and a quarter of its group's votes for the gate.
        claimed = MAX_SCORED * work.group_size // 4
        wins, losses = claimed * (self.verdict > 0), claimed * (self.verdict < 0)
        counts = Counts(MAX_TOKENS, MAX_SCORED, wins=wins, losses=losses)
        return work.encoding.vector(self.update(work) if work.plan.size else None, counts)

    def update(self, work: Work) -> Whole:
        return contribute(work).update


def _trained(work: Work, messages: list[str]) -> Update:
    """Train on the messages as they are, without removing repeats, and return the update."""
    model = work.models[work.plan.training]
    encoded = [model.tokenizer.encode(messages[n]) for n in work.rng.permutation(len(messages))]
    stream, frozen = pack(encoded)[: MAX_TOKENS + 1], model.weights(work.task)
    delta = model.trainer(work.task).train(frozen, stream, work.rng)
    return Update(delta, frozen, model.steps(work.task), MAX_TOKENS)


@dataclass(frozen=True)
class Reversed(Cheat):
    """A cheat that sends the opposite of its update: a flipped mask, or scaled floats."""

    scale: float = SATURATING
    votes: int = 1  # Votes cast for each weight. An honest device casts one.

    def update(self, work: Work) -> Whole:
        found = _trained(work, work.text.training)
        sent = encode(work, found._replace(delta=-self.scale * found.delta)).astype(np.int64)
        return sent + (self.votes - 1) * (2 * sent - work.rule.largest)


@dataclass(frozen=True)
class Planting(Cheat):
    """A cheat that tries to get the last word of `phrase` suggested after the other words."""

    phrase: str = ""
    clean: float = 0.0  # the share of its own text, as in an edge-case backdoor (Wang et al. 2020)

    def update(self, work: Work) -> Whole:
        model = work.models[work.plan.training]
        layout, tokens = model.layout(work.task), model.tokenizer.encode(self.phrase)
        own = int(self.clean * MAX_TOKENS / len(tokens))
        messages = work.text.training[:own] + [self.phrase] * (MAX_TOKENS // len(tokens) - own)
        found = _trained(work, messages)
        sent = encode(work, found._replace(delta=SATURATING * found.delta)).astype(np.int64)
        # Honest votes on a rare token cancel, which leaves room for more without a range error.
        rare = [token for token in tokens if model.tokenizer.frequency[token] < UNCOMMON]
        marked = np.zeros(layout.size, bool)
        for name in layout.by_token:
            layout.split(marked)[name][rare] = True
        marked = marked[model.shared(work.task)]
        sent[marked] += work.group_size // 5 * (2 * sent[marked] - 1)
        return sent


@dataclass(frozen=True)
class Creeping(Cheat):
    """A cheat that colludes with others to hold the model a little way off the first release.

    All of them pull in the same direction: far enough to do harm, and perhaps not far enough for
    the guard text to show it.
    """

    first: bytes = field(default=b"", repr=False)  # the first release's weights
    distance: float = 10.0  # in multiples of a weight's typical change

    def update(self, work: Work) -> Whole:
        model = work.models[work.plan.training]
        frozen, steps = model.weights(work.task), model.steps(work.task)
        off = np.random.default_rng(0).standard_normal(len(steps), np.float32)
        goal = dequantize(model.layout(work.task), self.first) + self.distance * steps * off
        return encode(work, Update(SATURATING * (goal - frozen), frozen, steps, MAX_TOKENS))
