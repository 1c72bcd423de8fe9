"""`fedkey eval`: a bundle's scores on a log, and on the set-aside part of emoji sets."""

from collections.abc import Sequence
from functools import reduce
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from fedkey_common.errors import InputError
from fedkey_device.personal.mask_rule import MaskRule
from fedkey_models.bundle import TOKENIZER, Bundle
from fedkey_models.corpus import find_files, read_source, source_name
from fedkey_models.format.layout import Task
from fedkey_models.scoring import MISS, emoji_guesses, needless_offers
from fedkey_models.text import Kind, normalize, split
from fedkey_sim.benchmark import (
    NOTHING_TO_SCORE,
    Scores,
    accuracy,
    always_commonest,
    scores,
    tally,
)
from fedkey_sim.fleet.population import open_population
from fedkey_sim.logs import read_logs
from fedkey_sim.reading import AS_IT_IS, Reading
from fedkey_sim.scoring.comparison import Comparison, compare
from fedkey_sim.scoring.f1 import macro_f1
from fedkey_sim.scoring.language_fit import Fit, measure_fit
from fedkey_sim.workers.pool import cores

WORDS_BEFORE = 3
MIN_CLASS_SHARE = 0.005


class EmojiSetScores(BaseModel):
    """Scores for the first emoji of each message in which three or more words come before it."""

    questions: int
    top1: float
    top3: float
    macro_f1: float  # over the emoji that are the answer to at least 0.5% of the questions
    classes: int
    always_commonest: tuple[float, float]
    offered_where_typed: float
    offered_where_none: float  # after each word or mark before the first emoji but the last


class Evaluation(Scores):
    held_out: bool
    synthetic_users: bool
    fit: Fit
    emoji_sets: dict[str, EmojiSetScores]
    comparison: Comparison | None


def evaluate(
    bundle: Bundle,
    logs: Sequence[Path],
    emoji_sets: list[Path],
    reading: Reading = AS_IT_IS,
    base: Bundle | None = None,
    rule: MaskRule = MaskRule.SIGNED,
    workers: int | None = None,
) -> Evaluation:
    """Score a bundle. With a `base`, also compare the two, with and without personal models."""
    files = find_files(emoji_sets)
    names = [source_name(path) for path in files]
    if len(set(names)) < len(names):
        names = list(map(str, files))
    entries = read_logs(logs, reading)
    # The sets come first, so that a mistake in --emoji-set is reported before a long log is read.
    sets = {name: _score_set(bundle, path) for name, path in zip(names, files, strict=True)}
    with open_population(entries) as people:
        parts, fit = people.parts, measure_fit(bundle, people.users.values())
        comparison, accuracies = None, {}
        if base and any(user.words or user.emoji for user in parts.scored):
            comparison = compare(base, bundle, parts, rule, workers or cores())
            own = comparison.models["global"]
            accuracies = {Task.WORD: own.word, Task.EMOJI: own.emoji}
    for task in bundle.tasks[len(accuracies) :]:
        accuracies[task] = accuracy(tally(bundle, task, parts.scored))
    if not any(accuracies.values()):
        raise InputError(NOTHING_TO_SCORE)
    return Evaluation(
        **dict(scores(bundle, parts.scored, accuracies)),
        held_out=parts.held_out,
        synthetic_users=bool(reading.devices),
        fit=fit,
        emoji_sets=sets,
        comparison=comparison,
    )


def default_base(bundle: Bundle) -> Bundle:
    """Return the bundle to compare this one with, if the user names none.

    That is the base bundle, unless this one is in another language, or a fleet has trained it from
    another vocabulary. Then it is this bundle's own first release.
    """
    base, first = Bundle.load(), reduce(Bundle.first_release, bundle.tasks, bundle)
    is_trained_from_another = (
        first is not bundle and first.files[TOKENIZER] != base.files[TOKENIZER]
    )
    is_foreign = bundle.manifest.language != base.manifest.language
    return first if is_trained_from_another or is_foreign else base


def _score_set(bundle: Bundle, path: Path) -> EmojiSetScores:
    source = read_source(path)
    guesses = emoji_guesses(bundle, source.set_aside, first_only=True, words_before=WORDS_BEFORE)
    if not len(guesses.typed):
        raise InputError(f"{path}: no set-aside message has an emoji after {WORDS_BEFORE} words.")
    counts = np.bincount(guesses.typed[guesses.typed >= 0])
    classes = np.flatnonzero(counts >= MIN_CLASS_SHARE * len(guesses.typed))
    offers, places = needless_offers(bundle, [_well_before_emoji(t) for t in source.set_aside])
    return EmojiSetScores(
        questions=len(guesses.typed),
        top1=np.mean(guesses.ranks == 0),
        top3=float(np.mean(guesses.ranks < MISS)),
        macro_f1=macro_f1(guesses.typed, guesses.guesses[:, 0], classes),
        classes=len(classes),
        always_commonest=always_commonest(guesses.typed),
        offered_where_typed=guesses.offered.mean(),
        offered_where_none=offers / max(1, places),
    )


def _well_before_emoji(text: str) -> str:
    """Return the text before the first emoji, without its last word or punctuation mark."""
    units = split(text)
    first = next((n for n, unit in enumerate(units) if unit.kind is Kind.EMOJI), len(units))
    return normalize(text)[: units[first - 1].start] if first else ""
