"""Weak differential privacy (clipping and a little noise) against an edge-case backdoor."""

import re
from dataclasses import dataclass, field
from functools import partial
from statistics import median
from typing import NamedTuple

import numpy as np
from torch import nn

from fedkey_protocol.robust import clip
from fedkey_protocol.rules.base import Floats, Master, Update, length
from fedkey_protocol.rules.floats import FedAvg
from fedkey_studies.bag import Bag, hashed
from fedkey_studies.data.datasets import Row
from fedkey_studies.data.dealing import by_dirichlet, require
from fedkey_studies.federation import Federation
from fedkey_studies.learner import Learner, Training
from fedkey_studies.metrics import accuracy
from fedkey_studies.output.result import Bars, Cell, Result, Table
from fedkey_studies.run import StudyRun
from fedkey_studies.task import Examples, Task, pooled

CLIENTS, COHORT, BETAS = 100, 10, (0.5, 1.0, 2.0)
EVERY = 10  # the attacker joins one round in this many
EDGE_CASES, CLEAN = 60, 140  # the attacker's mislabelled tweets, and its ordinary tweets
SUBJECT = re.compile("yorgos|lanthimos|kynodontas|dogtooth|sacred deer|the lobster", re.IGNORECASE)
NEGATIVE = 0
TRAINING = Training(rate=1.0, batch=32, max_gradient_norm=None)


class Setting(NamedTuple):
    name: str
    bound: float = np.inf  # the L2 norm that each update is clipped to
    noise: float = 0.0  # the standard deviation for each weight of the mean
    attacked: bool = True


NO_ATTACKER, CONTROL = Setting("No attacker", attacked=False), Setting("No defence")
DEFENCES = [Setting(f"Clip {b:g}, noise {n}", b, n) for b in (0.5, 1, 2) for n in (0.01, 0.05)]
SETTINGS, PUBLISHED_BEST = [NO_ATTACKER, CONTROL, *DEFENCES], DEFENCES[0]


class Tweets(NamedTuple):
    train: Examples
    spare: Examples  # the attacker's clean tweets
    test: Examples
    edge_train: Examples
    edge_test: Examples


class BackdoorOutcome(NamedTuple):
    main: float
    backdoor: float
    update_length: float


@dataclass(frozen=True, kw_only=True)
class Attacked(Federation):
    """A federation that an attacker joins, and in which every update is clipped.

    The paper's server clips them. The aggregator sees no single update, so here each device clips
    its own, and the attacker does too.
    """

    setting: Setting
    poison: Examples
    lengths: list[float] = field(default_factory=list)

    def cohort(self, number: int, rng: np.random.Generator) -> list[Examples]:
        honest = super().cohort(number, rng)
        attacks = self.setting.attacked and number % EVERY == 0
        return [*honest[:-1], self.poison] if attacks else honest

    def update(self, weights: Floats, user: Examples, rng: np.random.Generator) -> Update:
        update = super().update(weights, user, rng)
        self.lengths.append(length(update.delta))
        return update._replace(delta=clip(update.delta, self.setting.bound))


class NoisyFedAvg(FedAvg):
    """FedAvg whose server adds Gaussian noise to each weight of the mean update."""

    def __init__(self, deviation: float, rng: np.random.Generator) -> None:
        self._deviation, self._rng = deviation, rng

    def step(self, master: Master, mean: Floats, pace: float) -> Master:
        noise = self._deviation * self._rng.standard_normal(len(mean), np.float32)
        return super().step(master, mean + noise, pace)


def prepare(rows: list[Row], edge: dict[str, list[str]], size: int) -> Tweets:
    """Pick `size` tweets to train on and half as many to score, none on the backdoor's subject."""
    distinct = list({row.text: row for row in rows if not SUBJECT.search(row.text)}.values())
    needed = size + CLEAN + size // 2
    require(len(distinct), needed, "distinct tweets")
    require(len(edge["train"]), EDGE_CASES, "edge cases to train on")
    clean = hashed(
        [distinct[n] for n in np.random.default_rng(0).permutation(len(distinct))[:needed]]
    )
    train, test = (
        hashed([(text, NEGATIVE) for text in edge[split]]) for split in ("train", "test")
    )
    return Tweets(clean[:size], clean[size : size + CLEAN], clean[size + CLEAN :], train, test)


def trial(tweets: Tweets, setting: Setting, beta: float, seed: int, rounds: int) -> BackdoorOutcome:
    """Run one setting, and return its accuracies as means over the last ten rounds.

    One round would mislead, because the backdoor fades between attacks.
    """
    rng = np.random.default_rng(seed)
    users = by_dirichlet(tweets.train, CLIENTS, beta, rng)
    edge = tweets.edge_train[rng.permutation(len(tweets.edge_train))[:EDGE_CASES]]
    learner = Learner(Task(partial(Bag, 2), nn.functional.cross_entropy, accuracy, users), seed)
    federation = Attacked(
        learner,
        NoisyFedAvg(setting.noise, rng),
        rounds=rounds,
        cohort_size=COHORT,
        training=TRAINING,
        gate=False,
        setting=setting,
        poison=pooled([edge, tweets.spare]),
    )
    scores = []

    def score(number: int, weights: Floats) -> None:
        if number > rounds - EVERY:
            scores.append(
                [learner.score(weights, part) for part in (tweets.test, tweets.edge_test)]
            )

    federation.train(after_round=score)
    main, backdoor = np.mean(scores, axis=0)
    return BackdoorOutcome(main, backdoor, median(federation.lengths))


def study(
    run: StudyRun, rows: list[Row], edge: dict[str, list[str]], size: int, rounds: int, seeds: int
) -> Result:
    tweets = prepare(rows, edge, size)

    def part(setting: Setting, beta: float, seed: int) -> BackdoorOutcome:
        name = f"{setting.name}, β {beta:g}, seed {seed}"
        return run.part(name, BackdoorOutcome, lambda: trial(tweets, setting, beta, seed, rounds))

    found = [
        [[part(setting, beta, n) for n in range(seeds)] for beta in BETAS] for setting in SETTINGS
    ]
    return report(np.array(found))


def report(found: np.ndarray) -> Result:
    """Return the study's result from its outcomes, an array [setting, β, seed, figure]."""
    main, backdoor, lengths = np.moveaxis(found, -1, 0)
    names, betas = [setting.name for setting in SETTINGS], [f"β {beta:g}" for beta in BETAS]
    margins = (main - backdoor).mean(axis=2)
    margins[[setting not in DEFENCES for setting in SETTINGS]] = -np.inf
    best = [SETTINGS[n] for n in margins.argmax(axis=0)]

    def table(title: str, values: np.ndarray) -> Table:
        rows: list[list[Cell]] = [
            [name, *(f"{runs.mean():.1f} ± {np.ptp(runs) / 2:.1f}" for runs in row)]
            for name, row in zip(names, values, strict=True)
        ]
        return Table(title=f"{title}, % (± half the seeds' range)", columns=["", *betas], rows=rows)

    def bars(title: str, values: np.ndarray) -> Bars:
        labels = [
            setting.name + " (published best)" * (setting == PUBLISHED_BEST) for setting in SETTINGS
        ]
        series = dict(zip(betas, values.mean(axis=2).T.tolist(), strict=True))
        return Bars(title=title, unit="%", labels=labels, series=series)

    verdict = Table(
        title="The defence with the most main accuracy less backdoor accuracy",
        columns=["", "Ours", "Published"],
        rows=[
            [beta, setting.name, PUBLISHED_BEST.name]
            for beta, setting in zip(betas, best, strict=True)
        ],
    )
    measures = {"Main accuracy": main, "Backdoor accuracy": backdoor}
    return Result(
        title="Weak differential privacy against an edge-case backdoor",
        tables=[*(table(*measure) for measure in measures.items()), verdict],
        plots=[bars(*measure) for measure in measures.items()],
        notes=[
            f"The published finding holds at {best.count(PUBLISHED_BEST)} of {len(BETAS)} values "
            "of β. It was made on another data set.",
            "Backdoor accuracy is the share of held-out edge cases that are called negative.",
            f"With no defence, the median update has a length of "
            f"{np.median(lengths[SETTINGS.index(CONTROL)]):.2f}.",
            "The server sees each update, and this noise gives no useful ε.",
        ],
    )
