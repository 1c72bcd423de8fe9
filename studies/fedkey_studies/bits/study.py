"""Accuracy against bytes uploaded, for every learning rule and for central training."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

from fedkey_common.errors import InputError
from fedkey_device.store import RoundText
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_models.text.tokenizer import START
from fedkey_models.training.batches import pack
from fedkey_models.training.local import choose_text
from fedkey_protocol.rule_name import RuleName
from fedkey_sim.benchmark import Split
from fedkey_sim.fleet.schedule import TaskSchedule, plan_tasks
from fedkey_sim.fleet.training import open_training
from fedkey_sim.rule_file import RuleFile
from fedkey_sim.settings import SimulationSettings
from fedkey_studies.bits.result import CENTRAL, Trial, bits_result
from fedkey_studies.keyboard_training import train_centrally
from fedkey_studies.output.result import Result
from fedkey_studies.output.tallies import Tally, word_tally
from fedkey_studies.run import Run

TASK = Task.WORD
TOP_K = Path(__file__).with_name("top_k.py")
REPEATED = RuleName.SIGNED, RuleName.FEDADAM  # over several seeds


class Entrant(NamedTuple):
    rule: RuleName | RuleFile
    seeds: int


def entrants(seeds: int, more: Sequence[RuleFile]) -> list[Entrant]:
    rules: list[RuleName | RuleFile] = [*REPEATED, *RuleName, RuleFile.read(TOP_K), *more]
    found = [Entrant(it, seeds if it in REPEATED else 1) for it in dict.fromkeys(rules)]
    if len({str(it.rule) for it in found}) < len(found):
        raise InputError("two rules' files have the same name. Rename one.")
    return found


@dataclass(frozen=True)
class Bits:
    parts: Split
    base: Bundle
    settings: SimulationSettings
    entrants: Sequence[Entrant]
    workers: int

    def __call__(self, run: Run) -> Result:
        first = run.part("the base", Tally, partial(self._score, self.base))
        central = run.part(CENTRAL, Trial, self.central)
        trials: dict[str, list[Trial]] = {}
        for seed in range(max(it.seeds for it in self.entrants)):
            for rule in (it.rule for it in self.entrants if seed < it.seeds):
                found = run.part(f"{rule}, seed {seed}", Trial, partial(self.federated, rule, seed))
                trials.setdefault(str(rule), []).append(found)
        trials[CENTRAL] = [central]
        return bits_result(first, trials, self.settings.rounds, self._schedule.server.cohort)

    def federated(self, rule: RuleName | RuleFile, seed: int) -> Trial:
        settings = replace(self.settings, rule=rule, seed=seed)
        schedule, size = replace(self._schedule, simulation=settings), self.base.update_size(TASK)
        marks = {settings.rounds, *([-(-settings.rounds // 4)] if seed == 0 else [])}
        with open_training(self.base, self._texts, schedule, self.workers, plain=True) as training:

            def score(_: int) -> Tally:
                counts = training.fleet.score(self.parts.scored, TASK, training.trained_files())
                return cast(Tally, counts.tolist())

            tallies, server = training.measure_at(marks, score), training.aggregator
        bare = server.hooks.rule(server.settings.rule).bare_bits(size) / 8
        encoding = server.full_encoding(TASK, size)
        return Trial(bare=bare, secure=encoding.wire_bytes, tallies=tallies)

    def central(self) -> Trial:
        """The devices' own SGD, in one shuffled pass over the text of the first seed's rounds."""
        schedule, rng, tokenizer = self._schedule, np.random.default_rng(0), self.base.tokenizer
        uploads = [
            self._texts[user].training
            for number in range(1, self.settings.rounds + 1)
            for user in schedule.cohort(number)
            if schedule.uploads(number, user)
        ]
        stream = pack([choose_text(TASK, it, tokenizer, rng)[0][:-1] for it in uploads])
        messages = np.split(stream[:-1], np.flatnonzero(stream[:-1] == START)[1:])
        shuffled = [messages[n] for n in rng.permutation(len(messages))]
        counts = self._score(train_centrally(self.base, shuffled, [rng]))
        bare = len(stream) * (tokenizer.size - 1).bit_length() / 8 / len(uploads)
        return Trial(bare=bare, secure=None, tallies={self.settings.rounds: counts})

    @cached_property
    def _texts(self) -> dict[str, RoundText]:
        return self.parts.texts()

    @cached_property
    def _schedule(self) -> TaskSchedule:
        users = len(self._texts) + len(self.parts.scored)
        return plan_tasks(self._texts, users, self.base.tokenizer, self.settings)[TASK].ungated()

    def _score(self, model: Bundle) -> Tally:
        return word_tally(model, self.parts.scored)
