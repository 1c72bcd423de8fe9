"""Trains one user's personal models, and counts the hits of every model on that user's text."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np

from fedkey_device.decoder.word_lists import TAP_SEARCHES
from fedkey_device.keyboard import Keyboard
from fedkey_device.personal.mask_rule import MaskRule
from fedkey_device.personal.memory import BOOSTS
from fedkey_device.suggest.predictor import Predictor
from fedkey_models.bundle import TOKENIZER, Bundle
from fedkey_models.format.layout import Ints, Task
from fedkey_models.inference.network import READINGS
from fedkey_models.scoring import emoji_guesses, word_ranks
from fedkey_sim.benchmark import Scored, count_hits
from fedkey_sim.scoring import typist
from fedkey_sim.scoring.replay import replay

KEPT_SEARCHES, KEPT_READINGS, KEPT_BOOSTS = 10_000, 200, 4  # about 3 kB, 50 kB and 50 kB each
NOW = 1_700_000_000.0  # The clock stands still, so that no conversation ends on a slow machine.
ByModel = dict[str, Counter[str]]  # one user's counts for each model


class Scorer:
    """Scores one user at a time. It runs in a worker process, and lasts as long as that does."""

    def __init__(self, base: Bundle, release: Bundle, rule: MaskRule) -> None:
        self._base, self._release, self._rule = base, release, rule
        # People begin their words alike, so these searches are kept from one user to the next.
        self._lifetime = ExitStack()
        self._lifetime.enter_context(TAP_SEARCHES.keeping(KEPT_SEARCHES))

    def user(self, history: list[str], scored: Scored) -> ByModel:
        base, release, tally, models = self._base, self._release, {}, {}
        with ExitStack() as stack:
            keyboard = stack.enter_context(self._trained(base, history))
            if base.manifest != release.manifest:
                models = {"base": Predictor.of(base), "local": keyboard.predictor}
                if _trains_the_same_mask(base, release):
                    keyboard.use(release)
                else:
                    tally, models = _score_alone(models, scored), {}
                    keyboard = stack.enter_context(self._trained(release, history))
            plain, personal = Predictor.of(release), keyboard.predictor
            stack.enter_context(READINGS.keeping(KEPT_READINGS))
            stack.enter_context(BOOSTS.keeping(KEPT_BOOSTS))
            tally |= _score_alone(models | {"global": plain, "personal": personal}, scored)
            tally = {"base": tally["global"], "local": tally["personal"]} | tally
            tally["mask"] = _hits(Task.WORD, _network_ranks(personal, scored))
            tally["mask"]["kept"] = bool(keyboard.personal.strength)
            replayed = replay(plain, keyboard, scored.words)
        for name, (ranks, counts) in zip(("global", "personal"), replayed, strict=True):
            tally[f"{name} replay"] = _hits(Task.WORD, ranks) + counts
        return tally

    def _trained(self, bundle: Bundle, history: list[str]) -> Keyboard:
        keyboard = Keyboard(None, bundle, self._rule, clock=lambda: NOW)
        keyboard.learn(*history)
        keyboard.train(seed=0)
        return keyboard


def _trains_the_same_mask(base: Bundle, release: Bundle) -> bool:
    """Return whether the bundles have one first release, on which a device trains its mask."""
    return (
        base.first_weights(Task.WORD) == release.first_weights(Task.WORD)
        and base.layout(Task.WORD) == release.layout(Task.WORD)
        and base.files[TOKENIZER] == release.files[TOKENIZER]
    )


def _score_alone(models: dict[str, Predictor], scored: Scored) -> ByModel:
    """Score each message by itself, on models that have one tokenizer."""
    personal = {name: model for name, model in models.items() if not model.word_counts.is_empty}
    plain, tally = {name: model for name, model in models.items() if name not in personal}, {}
    found = typist.type_alone(list(personal.values()), scored.words) if personal else []
    for (name, model), (ranks, counts) in zip(personal.items(), found, strict=True):
        emoji = typist.personal_emoji_ranks(model, scored.emoji)
        tally[name] = counts + _hits(Task.WORD, ranks) + _hits(Task.EMOJI, emoji)
    found = typist.type_alone(list(plain.values()), scored.words[:: typist.RETYPED_EVERY], 1)
    for (name, model), (_, counts) in zip(plain.items(), found, strict=True):
        emoji = emoji_guesses(model.bundle, scored.emoji).ranks
        tally[name] = counts + _hits(Task.WORD, _network_ranks(model, scored))
        tally[name] += _hits(Task.EMOJI, emoji)
    return tally


def _network_ranks(predictor: Predictor, scored: Scored) -> Ints:
    """Return the ranks that the predictor would give if it had learnt no text, but more quickly."""
    ranks = word_ranks(predictor.bundle, scored.words, predictor.network)
    return np.concatenate([np.zeros(0, np.int64), *ranks])


def _hits(task: Task, ranks: Sequence[int] | Ints) -> Counter[str]:
    (found,) = count_hits([np.asarray(ranks)]).tolist()
    return Counter({f"{task} {n}": count for n, count in enumerate(found)})
