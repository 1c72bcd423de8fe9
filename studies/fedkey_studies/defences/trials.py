"""Runs of the next-word task on a real fleet and aggregator, for the studies of the defences.

Those studies set defaults, so the benchmark's held-out users take no part: another fifth is scored.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from fedkey_device.personal.following import FOLLOWS, judge
from fedkey_device.store import RoundText, round_text
from fedkey_device.suggest.predictor import Predictor
from fedkey_device.suggest.strip import suggest
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_server.history import Decision
from fedkey_sim.benchmark import Split, tuning_split
from fedkey_sim.fleet.schedule import TaskSchedule, plan_tasks
from fedkey_sim.fleet.training import open_training
from fedkey_sim.settings import SimulationSettings
from fedkey_studies.output.tallies import top3, word_tally

TASK = Task.WORD
DROPPING = 0.75 * SimulationSettings.dropout  # the share of devices that drop before uploading


@dataclass(frozen=True)
class Played:
    """The models and the gate's decisions after a run."""

    releases: list[Bundle]  # oldest first, from the base on
    trained: Bundle  # the last round's weights, released or not, and with no shortlist
    decisions: list[Decision]


class Top3(BaseModel):
    """Top-3 accuracy in percent, of the last round's weights and of the last release."""

    trained: float
    released: float


@dataclass(frozen=True)
class Trials:
    """A log and a base model, on which a study makes several runs with different settings."""

    users: dict[str, list[str]]
    base: Bundle
    rounds: int
    workers: int

    @cached_property
    def split(self) -> Split:
        return tuning_split(self.users)

    @cached_property
    def texts(self) -> dict[str, RoundText]:
        return self.split.texts()

    @cached_property
    def base_top3(self) -> float:
        return self._top3(self.base)

    def schedule(self, **settings: Any) -> TaskSchedule:
        chosen = SimulationSettings(rounds=self.rounds, **settings)
        return plan_tasks(self.texts, len(self.users), self.base.tokenizer, chosen)[TASK]

    def play(
        self,
        work: Path,
        schedule: TaskSchedule,
        texts: Mapping[str, RoundText] | None = None,
        **server: Any,
    ) -> Played:
        """Run all the schedule's rounds, with the aggregator's data in `work`.

        `texts` replaces some users' text, and `server` overrides the aggregator's defaults.
        """
        everyone = {**self.texts, **(texts or {})}
        with open_training(
            self.base,
            everyone,
            schedule,
            self.workers,
            plain=True,
            folder=work,
            overrides=server,
        ) as training:
            training.run()
            history, settings = training.aggregator.history, training.aggregator.settings
            return Played(
                history.releases(settings.keep_releases),
                self.base.with_files(training.trained_files()),
                history.decisions(TASK),
            )

    def top3(self, bundle: Bundle) -> float:
        same = bundle.files[TASK.weights_file] == self.base.files[TASK.weights_file]
        return self.base_top3 if same else self._top3(bundle)

    def judged_top3(self, release: Bundle) -> float:
        """Return top-3 if each scored user's device follows the release as far as it sees fit."""
        histories = (round_text(history).held_back for history in self.split.histories)
        follows = [judge(release, TASK, held_back) for held_back in histories]
        counts = []
        for follow in FOLLOWS:
            users = [u for u, own in zip(self.split.scored, follows, strict=True) if own == follow]
            counts += word_tally(release.following({TASK: follow}), users)
        return top3(counts)

    def both(self, played: Played) -> Top3:
        """Score both the last round's weights and the last release."""
        return Top3(trained=self.top3(played.trained), released=self.top3(played.releases[-1]))

    def method(self) -> str:
        """Return the note that tells a reader how the figures were measured."""
        scored = [user for user in self.split.scored if user.words]
        return (
            f"{self.rounds} rounds and one seed. Top-3 is on {len(scored)} users who do not "
            f"train, where the base has {self.base_top3:.1f}%."
        )

    def _top3(self, bundle: Bundle) -> float:
        return top3(word_tally(bundle, self.split.scored))


def is_offered(bundle: Bundle, phrase: str) -> bool:
    """Return whether a new keyboard suggests the phrase's last word after the words before it."""
    before, _, word = phrase.rpartition(" ")
    return word in map(str.lower, suggest(Predictor.of(bundle), before + " ").words)


def place_of(bundle: Bundle, phrase: str) -> int:
    """Return the rank, from 1, of the phrase's last word among the words that are one token."""
    before, _, word = phrase.rpartition(" ")
    logits = bundle.network(TASK).read_one(bundle.tokenizer.encode(before)).logits[0]
    return 1 + int(
        (logits[bundle.lexicon.is_word] > logits[bundle.tokenizer.encode(word)[1]]).sum()
    )
