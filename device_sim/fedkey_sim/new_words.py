"""A simulation's search for new words: one ballot, after training, so that it changes no weight."""

import heapq
import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from fedkey_device.federated.voting import NO_TEXT, Answers
from fedkey_device.store import RoundText
from fedkey_server.admin.commands import Admin
from fedkey_sim.fleet.base import Fleet
from fedkey_sim.fleet.schedule import TaskSchedule, safe_cohort
from fedkey_sim.report.metrics import NewWords

log = logging.getLogger(__name__)

MAX_VOTERS = 300  # each costs a secure sum's time; in a larger fleet, those with the most text vote
COHORT = 24  # a device's work in a secure sum grows with its group
ATTEMPTS = 2  # a device that drops out is asked once more


@dataclass(frozen=True)
class BallotRound(TaskSchedule):
    """The cohort, texts and dropouts of one ballot round. All have the same round number."""

    cohort_texts: dict[str, RoundText] = field(default_factory=dict)
    place: int = 0  # among the ballot's rounds

    def texts(self, number: int) -> dict[str, RoundText]:
        return self.cohort_texts

    def draw(self, *parts: object) -> bytes:
        return super().draw("ballot", self.place, *parts)


def find_new_words(fleet: Fleet, trained: TaskSchedule, texts: Mapping[str, RoundText]) -> NewWords:
    """Hold a ballot once the next-word task is over, and accept all that passes the filters."""
    aggregator = fleet.aggregator
    poll, review = aggregator.poll, Admin.of(aggregator).word_review()
    if review.voters() is None:  # otherwise this run was interrupted after the ballot
        poll.discard_unfinished()
        voters = heapq.nlargest(MAX_VOTERS, texts, key=lambda u: sum(map(len, texts[u].training)))
        log.info(f"{len(voters)} devices vote for new words")
        _hold_ballot(fleet, trained, {user: texts[user] for user in voters})
        poll.close_by_hand(aggregator.release)
    review.accept()
    aggregator.tick()  # it notices the new release
    return NewWords(voters=review.voters() or 0, found=review.words(aggregator.release))


def _hold_ballot(fleet: Fleet, trained: TaskSchedule, texts: dict[str, RoundText]) -> None:
    aggregator, settings = fleet.aggregator, trained.simulation
    size = min(trained.server.cohort, max(COHORT, safe_cohort(settings.losses)))
    answers = {user: Answers(clock=aggregator.clock) for user in texts}
    number = aggregator.last_round(trained.task) + 1
    voted: set[str] = set()
    for place, users in enumerate(_cohorts(sorted(texts, key=trained.draw), voted, size)):
        ballot = aggregator.poll.call_by_hand(aggregator.release, settings.seed)
        round_ = BallotRound(trained.task, users, trained.server, settings, place=place)
        for user in users:
            # A simulated device lasts for one round, so its record of answers is kept here.
            votes = round_.uploads(number, user) and answers[user].claim(ballot)
            round_.cohort_texts[user] = texts[user] if votes else NO_TEXT
        if any(outcome.finished for outcome in fleet.run_round(round_, number)):
            voted.update(user for user in users if round_.uploads(number, user))


def _cohorts(users: list[str], voted: set[str], size: int) -> Iterator[list[str]]:
    """Yield cohorts of the users who have not voted, filled up with others if they are few."""
    for attempt in range(ATTEMPTS):
        waiting = [user for user in users if user not in voted]
        for start in range(0, len(waiting), size):
            cohort = waiting[start : start + size]
            if not attempt or 3 * len(cohort) >= size:
                yield list(dict.fromkeys([*cohort, *users]))[:size]
