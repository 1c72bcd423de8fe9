"""Attacks that name the device which typed a rare word, from one round's sum or from many."""

from collections.abc import Callable, Sequence

import numpy as np

from fedkey_models.format.layout import Floats, Ints
from fedkey_studies.defences.exposed import Exposed, SummedGroup
from fedkey_studies.defences.recovery import Attacker, Marks


def lone_words(devices: Sequence[Exposed], words: Marks) -> tuple[Ints, Ints]:
    """Return the tokens that exactly one of the devices typed, and that device for each."""
    typed = np.array([device.typed & words for device in devices])
    tokens = np.flatnonzero(typed.sum(axis=0) == 1)
    return tokens, typed[:, tokens].argmax(axis=0)


def within_a_round(
    devices: Sequence[Exposed], words: Marks, group: SummedGroup, assumed: SummedGroup
) -> Marks:
    """Guess who typed each word from one round's sum, and return which guesses are right.

    The attacker takes the devices' rounding thresholds to be those of `assumed`. An update can only
    flip votes away from what the device's thresholds give for a zero update. So the typist is the
    device whose zero-update votes disagree most with the change in the sum.
    """
    tokens, typists = lone_words([devices[n] for n in group.members], words)
    total = group.sum([device.rows[tokens] for device in devices])
    idle = [np.sign(0.5 - assumed.thresholds(n, total.shape)) for n in range(len(group.members))]
    turned = total - np.sum(idle, axis=0)
    right: Marks = np.argmin([(turned * row).sum(axis=1) for row in idle], axis=0) == typists
    return right


def across_rounds(
    devices: Sequence[Exposed],
    attacker: Attacker,
    groups: Sequence[SummedGroup],
    see: Callable[[SummedGroup, Ints], Floats],
    after: Sequence[int],
) -> list[float]:
    """Return the percentage of typists who are named rightly after each number of rounds.

    The aggregator knows who was in each sum. For each word, it names the device whose presence
    correlates best with the evidence of that word.
    """
    tokens, typists = lone_words(devices, attacker.words)
    odds = np.array([attacker.odds(see(group, tokens), tokens) for group in groups])
    present = np.array([np.isin(np.arange(len(devices)), group.members) for group in groups])
    found = []
    for rounds in after:
        who, what = (table[:rounds] - table[:rounds].mean(axis=0) for table in (present, odds))
        agreement = who.T @ what / (np.linalg.norm(who, axis=0)[:, None] + 1e-9)
        found.append(100 * float(np.sum(agreement.argmax(axis=0) == typists)) / max(1, len(tokens)))
    return found
