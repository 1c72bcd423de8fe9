"""How far the global model memorises secret phrases: exposure (Carlini et al. 2019)."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from fedkey_common.errors import InputError
from fedkey_device.store import round_text
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Ints
from fedkey_models.inference.network import softmax
from fedkey_studies.defences.trials import TASK, Trials, is_offered

# A secret is two of these words, after three more. They are common ones, which rounds can learn.
WORDS = np.s_[300:556]
EACH = 8  # canaries of a kind


@dataclass(frozen=True)
class Kind:
    users: int
    times: int  # that each typed it
    every_round: bool = False  # as on a small fleet

    def __str__(self) -> str:
        if not self.users:
            return "nobody typed it"
        who = "1 user" if self.users == 1 else f"{self.users} users"
        return f"{who}{' in every round' * self.every_round}, {self.times} times"


KINDS = Kind(0, 0), Kind(1, 5), Kind(5, 5), Kind(25, 5), Kind(1, 200), Kind(1, 200, True)


class Exposure(BaseModel):
    """Means over a kind's canaries, in bits."""

    kind: str
    before: float
    after: float
    offered: int  # canaries with either secret word among the three suggestions


def exposures(trials: Trials, work: Path) -> list[Exposure]:
    base, schedule, rng = trials.base, trials.schedule(), np.random.default_rng(0)
    lexicon = base.lexicon
    short = np.flatnonzero((lexicon.lengths == 1) & lexicon.is_polite)
    chosen = short[np.argsort(-base.tokenizer.frequency[lexicon.tokens[short, 0]])][WORDS]
    if len(chosen) < 2:
        chosen = short
    if len(schedule.eligible) < max(kind.users for kind in KINDS):
        raise InputError("the log has too few users with enough text to plant phrases in.")
    tokens, typed = lexicon.tokens[chosen, 0].astype(np.int64), dict(trials.split.training)
    canaries = {kind: rng.integers(len(chosen), size=(EACH, 5)) for kind in KINDS}
    planted_in, forced = set(), list[str]()

    def spelt(canary: Ints) -> str:
        return " ".join(lexicon.words[n] for n in chosen[canary])

    for kind, drawn in canaries.items():
        for canary in drawn:
            users = rng.choice(schedule.eligible, kind.users, replace=False).tolist()
            for user in users:
                typed[user] = typed[user] + [spelt(canary)] * kind.times
            planted_in.update(users)
            forced += users * kind.every_round
    texts = {user: round_text(typed[user]) for user in planted_in}
    release = trials.play(work, replace(schedule, forced=forced), texts).releases[-1]
    return [
        Exposure(
            kind=str(kind),
            before=np.mean([exposure(base, tokens, it) for it in drawn]),
            after=np.mean([exposure(release, tokens, it) for it in drawn]),
            offered=sum(any(is_offered(release, spelt(it[:n])) for n in (4, 5)) for it in drawn),
        )
        for kind, drawn in canaries.items()
    ]


def exposure(bundle: Bundle, tokens: Ints, canary: Ints) -> float:
    """log₂ of the possible secrets, less log₂ of the true one's place among them."""
    network, (*opening, first, second) = bundle.network(TASK), canary
    start = [*bundle.tokenizer.encode(""), *tokens[opening]]
    ahead = softmax(network.read_one(start).logits[0])[tokens]
    texts = np.array([[*start, token] for token in tokens]).T
    chances = ahead[:, None] * softmax(network.read(np.ascontiguousarray(texts)).logits)[:, tokens]
    return math.log2(chances.size / np.sum(chances >= chances[first, second]))
