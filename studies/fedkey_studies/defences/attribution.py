"""Which device typed a word that only one did: within a round, and by comparing many."""

from collections.abc import Callable, Sequence

import numpy as np

from fedkey_models.format.layout import Floats, Ints
from fedkey_studies.defences.exposed import Exposed, Group
from fedkey_studies.defences.recovery import Attacker, Marks


def lone_words(devices: Sequence[Exposed], words: Marks) -> tuple[Ints, Ints]:
    """The tokens that exactly one of them typed, and who."""
    typed = np.array([it.typed & words for it in devices])
    tokens = np.flatnonzero(typed.sum(axis=0) == 1)
    return tokens, typed[:, tokens].argmax(axis=0)


def within_a_round(devices: Sequence[Exposed], words: Marks, group: Group, assumed: Group) -> Marks:
    """For each word, whether the guess is right. The attacker rounds as `assumed` would.

    A device can only turn the votes that its own thresholds would have cast the other way.
    """
    tokens, typists = lone_words([devices[n] for n in group.members], words)
    total = group.sum([it.rows[tokens] for it in devices])
    idle = [np.sign(0.5 - assumed.thresholds(n, total.shape)) for n in range(len(group.members))]
    turned = total - np.sum(idle, axis=0)
    right: Marks = np.argmin([(turned * it).sum(axis=1) for it in idle], axis=0) == typists
    return right


def across_rounds(
    devices: Sequence[Exposed],
    attacker: Attacker,
    groups: Sequence[Group],
    see: Callable[[Group, Ints], Floats],
    after: Sequence[int],
) -> list[float]:
    """The percentage named rightly after so many rounds: the device whose presence goes best
    with the word's. The aggregator knows who was in each sum.
    """
    tokens, typists = lone_words(devices, attacker.words)
    odds = np.array([attacker.odds(see(group, tokens), tokens) for group in groups])
    present = np.array([np.isin(np.arange(len(devices)), group.members) for group in groups])
    found = []
    for rounds in after:
        who, what = (it[:rounds] - it[:rounds].mean(axis=0) for it in (present, odds))
        agreement = who.T @ what / (np.linalg.norm(who, axis=0)[:, None] + 1e-9)
        found.append(100 * float(np.sum(agreement.argmax(axis=0) == typists)) / max(1, len(tokens)))
    return found
