"""Scores the base and the global model, each with and without a personal model, user by user."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from pydantic import BaseModel

from fedkey_device.keyboard import Keyboard
from fedkey_device.personal.mask_rule import MaskRule
from fedkey_device.suggest.predictor import Predictor
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Ints, Task
from fedkey_models.scoring import emoji_guesses, word_ranks
from fedkey_sim.benchmark import Accuracy, Scored, Split, accuracy, count_hits
from fedkey_sim.scoring import typist
from fedkey_sim.workers.pool import Pool

log = logging.getLogger(__name__)

RETYPED_EVERY = 5  # Keystrokes and corrections are measured on every fifth scored message.
MIN_WORDS_FOR_SPREAD, LOSS = 200, 0.01
PROGRESS_LINES = 5
PERSONAL_TASKS = Task.WORD, Task.EMOJI  # A personal model changes only these.
ByModel = dict[str, Counter[str]]  # one user's counts for each model


class ModelScores(BaseModel):
    """One model's scores, from 0 to 1. A gain is over the same bundle with no personal model."""

    word: Accuracy | None
    emoji: Accuracy | None
    spread: tuple[float, float, float] | None  # users' top-3: 10th, 50th and 90th percentile
    losing_users: float | None  # the share of users who lose more than a point of top-3
    keystrokes_saved: float | None
    slips: int  # the number of simulated typos
    corrected_first: float | None
    autocorrected: float | None  # the share of typos that are changed to the intended word
    miscorrected: float | None  # the share of typos that are changed to another word
    replaced_as_typed: float | None  # the share of the log's own words that autocorrect replaces


class Comparison(BaseModel):
    models: dict[str, ModelScores]  # base, local, global, personal
    parts: dict[str, Accuracy | None]  # the personal model's mask alone, and its counts alone
    users_in_spread: int
    masks_kept: int


@dataclass(frozen=True)
class Scorer:
    """Trains each user's personal model and scores it. It runs in a worker process."""

    base: Bundle
    release: Bundle
    rule: MaskRule

    def users(self, users: list[tuple[list[str], Scored]]) -> list[ByModel]:
        return [self._user(*user) for user in users]

    def _user(self, history: list[str], scored: Scored) -> ByModel:
        plain, personal = self._predictors(self.release, history)
        tally = {"global": _score(plain, scored), "personal": _score(personal, scored)}
        if self.base.manifest == self.release.manifest:
            tally |= {"base": tally["global"], "local": tally["personal"]}
        else:
            base, local = self._predictors(self.base, history)
            tally |= {"base": _score(base, scored), "local": _score(local, scored)}
        tally["mask"] = _hits(
            "word", _ranks(replace(personal, word_counts=plain.word_counts, trust=0), scored)
        )
        tally["counts"] = _hits("word", _ranks(replace(personal, network=plain.network), scored))
        tally["mask"]["kept"] = personal.network is not plain.network
        return tally

    def _predictors(self, bundle: Bundle, history: list[str]) -> tuple[Predictor, Predictor]:
        with Keyboard(None, bundle, self.rule) as keyboard:
            keyboard.learn(*history)
            keyboard.train(seed=0)
        return Predictor.of(bundle), keyboard.predictor


def _ranks(predictor: Predictor, scored: Scored) -> Ints:
    if not predictor.word_counts.is_empty:
        return typist.next_word_ranks(predictor, scored.words)
    ranks = word_ranks(predictor.bundle, scored.words, predictor.network)  # the same, but quicker
    return np.concatenate([np.zeros(0, np.int64), *ranks])


def _hits(task: str, ranks: Ints) -> Counter[str]:
    (found,) = count_hits([ranks]).tolist()
    return Counter({f"{task} {n}": count for n, count in enumerate(found)})


def _score(predictor: Predictor, scored: Scored) -> Counter[str]:
    if predictor.word_counts.is_empty:
        emoji = emoji_guesses(predictor.bundle, scored.emoji).ranks
    else:
        emoji = typist.personal_emoji_ranks(predictor, scored.emoji)
    retyped = scored.words[::RETYPED_EVERY]
    typing = typist.keystrokes(predictor, retyped) + typist.corrections(predictor, retyped)
    return _hits("word", _ranks(predictor, scored)) + _hits("emoji", emoji) + typing


def compare(
    base: Bundle, release: Bundle, parts: Split, rule: MaskRule, workers: int
) -> Comparison:
    """Score the four models on the split's scored users, with a personal model for each user."""
    everyone = zip(parts.histories, parts.scored, strict=True)
    users = [(history, scored) for history, scored in everyone if scored.words or scored.emoji]
    users.sort(key=lambda user: sum(map(len, user[0])))  # so that the workers finish together
    tallies: list[ByModel] = []
    with closing(Pool(workers, partial(Scorer, base.plain(), release.plain(), rule))) as pool:
        for line in range(PROGRESS_LINES):
            log.info(f"personal models: {len(tallies)} of {len(users)} users")
            share = users[line::PROGRESS_LINES]
            for part in pool.call("users", [(share[n::workers],) for n in range(workers)]):
                tallies += part
    # The bootstrap depends on the users' order, so that order must not depend on the workers.
    tallies.sort(key=lambda tally: [sorted(tally[name].items()) for name in sorted(tally)])
    of = {name: [tally[name] for tally in tallies] for name in tallies[0]}
    starts = {"base": None, "local": of["base"], "global": None, "personal": of["global"]}
    plain = _table(of["global"], Task.WORD)
    return Comparison(
        models={name: _summary(of[name], start) for name, start in starts.items()},
        parts={name: accuracy(_table(of[name], Task.WORD), plain) for name in ("mask", "counts")},
        users_in_spread=int(np.sum(plain[:, 0] >= MIN_WORDS_FOR_SPREAD)),
        masks_kept=sum(counts["kept"] for counts in of["mask"]),
    )


def _table(users: Sequence[Counter[str]], task: Task) -> Ints:
    return np.array([[counts[f"{task} {n}"] for n in range(3)] for counts in users], np.int64)


def _summary(users: list[Counter[str]], start: list[Counter[str]] | None) -> ModelScores:
    total, words = sum(users, Counter[str]()), _table(users, Task.WORD)
    many = words[:, 0] >= MIN_WORDS_FOR_SPREAD
    top3 = words[many, 2] / words[many, 0]
    before = {task: _table(start, task) if start else None for task in PERSONAL_TASKS}
    change = top3 - _table(start, Task.WORD)[many, 2] / words[many, 0] if start else top3[:0]

    def share(part: str, whole: str) -> float | None:
        return total[part] / total[whole] if total[whole] else None

    return ModelScores(
        word=accuracy(words, before[Task.WORD]),
        emoji=accuracy(_table(users, Task.EMOJI), before[Task.EMOJI]),
        spread=tuple(np.quantile(top3, [0.1, 0.5, 0.9])) if len(top3) else None,
        losing_users=float(np.mean(change < -LOSS)) if len(change) else None,
        keystrokes_saved=share("saved", "characters"),
        slips=total["slips"],
        corrected_first=share("first", "slips"),
        autocorrected=share("mended", "slips"),
        miscorrected=share("miscorrected", "slips"),
        replaced_as_typed=share("replaced", "words"),
    )
