"""A replay in time order, in which a device has only the text that was typed so far.

The rounds are spread over the log's messages. At each candidate moment, a device is ready if it has
enough text that it has not trained on yet, and a round is held if a full cohort is ready. The whole
schedule is worked out before any training starts.
"""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import accumulate

from fedkey_common.errors import InputError
from fedkey_device.store import RoundText, is_held_back, scrubbed
from fedkey_models.format.layout import Task
from fedkey_models.text.redaction import Typed
from fedkey_models.text.tokenizer import Tokenizer
from fedkey_models.training.local import MAX_TOKENS, count_examples
from fedkey_sim.benchmark import MAX_SCORED_MESSAGES, Scored, Split, is_held_out
from fedkey_sim.fleet.schedule import ReplayedRound, TaskSchedule
from fedkey_sim.logs import Entry

Timed = list[tuple[datetime, str]]
TRIES_A_ROUND = 4  # moments at which a round may begin, if enough devices have new text


@dataclass
class _Backlog:
    """One device's messages for one task, and how many it has trained on."""

    training: Timed
    held_back: Timed
    totals: list[int]  # the number of examples before each training message
    window: timedelta | None
    done: int = 0

    def due(self, now: datetime) -> tuple[slice, int]:
        """Return the messages to train on at this moment, and the number of examples in them."""
        start, end = self.done, bisect_right(self.training, now, key=_time)
        if self.window:
            start = bisect_left(self.training, now - self.window, key=_time)
        else:
            fitting = bisect_right(self.totals, self.totals[start] + MAX_TOKENS) - 1
            end = min(end, max(fitting, start + 1))
        return slice(start, end), self.totals[end] - self.totals[start]

    def text(self, now: datetime) -> RoundText:
        held_back = self.held_back[: bisect_right(self.held_back, now, key=_time)]
        training = [text for _, text in self.training[self.due(now)[0]]]
        return RoundText(training, [Typed(text) for _, text in held_back])


class Timeline:
    """A log's messages with their times, for the training users and the scored users."""

    def __init__(self, users: dict[str, list[Entry]], parts: Split, tokenizer: Tokenizer) -> None:
        logs = {user: timed(entries) for user, entries in users.items()}
        self._training = {user: logs[user][: len(own)] for user, own in parts.training.items()}
        self._scored = [own for u, own in logs.items() if is_held_out(u) == parts.held_out]
        self._times = sorted(time for own in self._training.values() for time, _ in own)
        self._tokenizer = tokenizer

    def schedule(self, usual: TaskSchedule, window: timedelta | None = None) -> TaskSchedule:
        """Return the schedule with its rounds spread evenly over the log's messages.

        A round waits until it has a full cohort. A device trains on each message once or, with a
        `window`, on every message that is still inside the window.
        """
        task, rounds, size = usual.task, usual.server.rounds or 0, usual.server.cohort
        backlogs = {user: self._backlog(task, own, window) for user, own in self._training.items()}
        turns: list[ReplayedRound] = []
        for n in range(TRIES_A_ROUND, rounds * TRIES_A_ROUND + 1):
            if n < (len(turns) + 1) * TRIES_A_ROUND:
                continue
            now = self._times[max(0, n * len(self._times) // (rounds * TRIES_A_ROUND) - 1)]
            number, bar = len(turns) + 1, usual.server.min_lessons
            due = {user: backlog.due(now)[1] for user, backlog in backlogs.items()}
            ready = [user for user in due if due[user] >= task.spec.min_examples]
            ready = [u for u in ready if usual.is_online(int(now.timestamp() // 3600), u)]
            if len(ready) < size:
                continue
            ready.sort(key=lambda u: (-min(due[u], bar), usual.draw("cohort", number, u)))
            turns.append(
                ReplayedRound(now, {user: backlogs[user].text(now) for user in ready[:size]})
            )
            for user in ready[:size]:
                if usual.uploads(number, user):
                    backlogs[user].done = backlogs[user].due(now)[0].stop
        if not turns and usual.is_required:
            online = " and are online" if usual.simulation.availability else ""
            raise InputError(
                f"no round can be held in time order: at no time in the log do {size} devices "
                f"have new text{online}."
            )
        server = replace(usual.server, min_lessons=0, rounds=len(turns))
        return replace(usual, server=server, turns=turns)

    def between(self, start: datetime | None, end: datetime) -> list[Scored]:
        """Return what the scored users typed after `start`, up to and including `end`."""
        found = [
            [text for time, text in own if (start is None or start < time) and time <= end]
            for own in self._scored
        ]
        tasks = Task.known()
        return [Scored.of(own[:MAX_SCORED_MESSAGES], own, tasks) for own in found]

    @property
    def start(self) -> datetime:
        return self._times[0]

    def _backlog(self, task: Task, messages: Timed, window: timedelta | None) -> _Backlog:
        stored = ((time, scrubbed(Typed(text)).text) for time, text in messages)
        kept = list(enumerate((pair for pair in stored if pair[1].strip()), 1))
        training = [pair for number, pair in kept if not is_held_back(number)]
        sizes = (count_examples(task, [text], self._tokenizer, MAX_TOKENS) for _, text in training)
        held_back = [pair for number, pair in kept if is_held_back(number)]
        return _Backlog(training, held_back, list(accumulate(sizes, initial=0)), window)


def _time(pair: tuple[datetime, str]) -> datetime:
    return pair[0]


def timed(entries: list[Entry]) -> Timed:
    """Return each message with its time. A time without a zone counts as UTC."""
    found = [(e.time.replace(tzinfo=e.time.tzinfo or UTC), e.text) for e in entries if e.time]
    if len(found) < len(entries):
        raise InputError(
            "a replay in time order needs a time on every message, and the log lacks some."
        )
    return found
