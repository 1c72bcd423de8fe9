"""Compares an n-gram, a central CIFG and a federated CIFG on the benchmark (Hard et al. 2018)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_protocol.rule_name import RuleName
from fedkey_sim.benchmark import Scored, count_hits, split_users
from fedkey_sim.fleet.schedule import plan_tasks
from fedkey_sim.fleet.training import evenly_spaced
from fedkey_sim.settings import SimulationSettings
from fedkey_studies.keyboard_training import federated_training, train_centrally
from fedkey_studies.models.ngram import NGram
from fedkey_studies.output.result import Bars, Cell, Curves, Line, Result, Table
from fedkey_studies.output.tallies import Tally, gain, top1, top3, word_tally
from fedkey_studies.run import StudyRun

TASK, ORDER = Task.WORD, 5
CHECKPOINTS = 20  # how often the central pass is saved
BASE, NGRAM, CENTRAL, FEDERATED = "Base CIFG", "N-gram", "Central CIFG", "Federated CIFG"
PUBLISHED = {NGRAM: (13.0, 22.1), CENTRAL: (16.5, 27.1), FEDERATED: (16.4, 27.0)}


@dataclass(frozen=True)
class CifgStudy:
    users: dict[str, list[str]]
    public: list[str]  # text that the n-gram reads too
    base: Bundle
    rounds: int
    rule: RuleName
    seed: int

    def __call__(self, run: StudyRun) -> Result:
        split = split_users(self.users).with_words()
        texts = split.texts()
        settings = SimulationSettings(rounds=self.rounds, rule=self.rule, seed=self.seed)
        schedule = plan_tasks(texts, len(self.users), self.base.tokenizer, settings)[TASK]

        def score(bundle: Bundle) -> Tally:
            return word_tally(bundle, split.scored)

        pooled = [message for text in texts.values() for message in text.training]
        found = {
            BASE: run.part(BASE, Tally, lambda: score(self.base)),
            NGRAM: run.part(NGRAM, Tally, lambda: self._ngram(pooled, split.scored)),
            CENTRAL: run.part(
                CENTRAL, Tally, lambda: score(self._central(pooled, run.folder(CENTRAL)))
            ),
        }
        with federated_training(run.folder(FEDERATED), self.base, texts, schedule) as after:
            curve = run.curve(
                FEDERATED, Tally, lambda n: score(after(n)), evenly_spaced(4, self.rounds)
            )
        curve = {0: found[BASE]} | curve
        return self._result(found | {FEDERATED: curve[self.rounds]}, curve, schedule.server.cohort)

    def _ngram(self, messages: list[str], scored: Sequence[Scored]) -> Tally:
        model = NGram(chain(self.public, messages), ORDER)
        ranks = [np.concatenate([[], *map(model.ranks, user.words)]) for user in scored]
        counts: Tally = count_hits(ranks).tolist()
        return counts

    def _central(self, messages: list[str], folder: Path) -> Bundle:
        order = np.random.default_rng(self.seed).permutation(len(messages))
        shuffled = [self.base.tokenizer.encode(messages[n]) for n in order]
        rngs = [np.random.default_rng([self.seed, n]) for n in range(min(CHECKPOINTS, len(order)))]
        return train_centrally(self.base, shuffled, rngs, folder)

    def _result(self, found: dict[str, Tally], curve: dict[int, Tally], cohort: int) -> Result:
        ours = {name: (top1(counts), top3(counts)) for name, counts in found.items()}
        published = {name: PUBLISHED.get(name, (None, None)) for name in found}
        rows: list[list[Cell]] = [
            [name, *ours[name], gain(counts, found[NGRAM]), *published[name]]
            for name, counts in found.items()
        ]
        columns = ["Model", "Top-1", "Top-3", "Top-3 over the n-gram"]
        lines = [Line(label=FEDERATED, x=[*curve], y=[*map(top3, curve.values())])]
        lines += [Line.level(name, ours[name][1], curve) for name in (CENTRAL, NGRAM)]
        read = "the public text and the training users'" if self.public else "the training users'"
        return Result(
            title="The next word: n-gram, central CIFG and federated CIFG",
            tables=[
                Table(
                    title=f"On {sum(user[0] for user in found[BASE]):,} words, %",
                    columns=[*columns, "Published top-1", "Published top-3"],
                    rows=rows,
                )
            ],
            plots=[
                Bars(
                    title="Beside Hard et al. 2018",
                    unit="Top-3, %",
                    labels=list(PUBLISHED),
                    series={
                        "Ours": [ours[name][1] for name in PUBLISHED],
                        "Published, on Gboard's logs": [pair[1] for pair in PUBLISHED.values()],
                    },
                ),
                Curves(title="Ours, by round", x_label="Round", y_label="Top-3, %", lines=lines),
            ],
            notes=[
                "The published figures are on Gboard's logs: compare the gaps, not the levels. "
                "An interval holds 95% of resamples of the users.",
                f"Both CIFGs start from the base. The federated one has {self.rounds} rounds of "
                f"{cohort} devices, by the rule {self.rule}.",
                f"The {ORDER}-gram has read {read} text."
                + ("" if self.public else " Pass the base's public text as --data to match it."),
            ],
        )
