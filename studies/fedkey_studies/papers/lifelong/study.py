"""A replay in time order with a change of topic: what is learnt, and what is forgotten."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from fedkey_common.errors import InputError
from fedkey_device.store import MAX_DAYS
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_models.scoring import word_ranks, words_of
from fedkey_sim.benchmark import Split, count_hits
from fedkey_sim.fleet.schedule import TaskSchedule, plan_tasks
from fedkey_sim.fleet.timeline import Timeline
from fedkey_sim.logs import Entry
from fedkey_sim.settings import SimulationSettings
from fedkey_studies.keyboard_training import federated_training
from fedkey_studies.output.result import Result
from fedkey_studies.papers.lifelong.report import TopicScore, TopicScores, report
from fedkey_studies.papers.lifelong.topics import Replay, Topic, change_of_topic
from fedkey_studies.run import StudyRun


@dataclass(frozen=True)
class LifelongStudy:
    users: dict[str, list[Entry]]
    old: list[str]  # the topics' keywords
    new: list[str]
    base: Bundle
    rounds: int
    window: int  # the short window, in days
    seed: int

    def __call__(self, run: StudyRun) -> Result:
        replay = change_of_topic(self.users, {*self.old}, {*self.new})
        tokenizer = self.base.tokenizer
        typed = {user: [entry.text for entry in own] for user, own in replay.typing.items()}
        split = Split(typed, [], [], held_out=True)
        texts = split.texts()
        settings = SimulationSettings(rounds=self.rounds, seed=self.seed)
        usual = plan_tasks(texts, len(self.users), tokenizer, settings)[Task.WORD]
        timeline = Timeline(replay.typing, split, tokenizer)
        schedules = {"Single pass": timeline.schedule(usual)} | {
            f"{days}-day window": timeline.schedule(usual, timedelta(days))
            for days in (self.window, MAX_DAYS)
        }
        stops = {name: _stops(name, schedule, replay) for name, schedule in schedules.items()}
        start = run.part("Frozen", TopicScores, lambda: _score(self.base, replay))
        found = {"Frozen": [start] * 3}
        for name, schedule in schedules.items():
            with federated_training(
                run.folder(name), self.base, texts, schedule.endless()
            ) as after:
                curve = run.curve(
                    name, TopicScores, lambda n: _score(after(n), replay), stops[name]
                )
            found[name] = [start, *curve.values()]
        return report(found, stops)


def _stops(name: str, schedule: TaskSchedule, replay: Replay) -> list[int]:
    """Return the number of the last round on each topic."""
    before, last = sum(turn.time <= replay.change for turn in schedule.turns), len(schedule.turns)
    if not 0 < before < last:
        raise InputError(
            f"{name}: no round can be held on the {'new' if before else 'old'} topic. Each needs "
            f"{schedule.server.cohort} users who have just typed on it, and --rounds of 2 or more."
        )
    return [before, last]


def _score(bundle: Bundle, replay: Replay) -> TopicScores:
    return TopicScores(old=_on_topic(bundle, replay.old), new=_on_topic(bundle, replay.new))


def _on_topic(bundle: Bundle, topic: Topic) -> TopicScore:
    found = iter(word_ranks(bundle, [message for user in topic.scored for message in user]))
    ranks = [np.concatenate([next(found) for _ in user]) for user in topic.scored]
    own = [
        user_ranks[[word in topic.own_words for message in user for word in words_of(message)]]
        for user_ranks, user in zip(ranks, topic.scored, strict=True)
    ]
    return TopicScore(all=count_hits(ranks).tolist(), own=count_hits(own).tolist())
