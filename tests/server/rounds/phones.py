"""Scripted phones at a real aggregator, without pads or HTTP, on a clock that the test moves."""

from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from fedkey_models.format.layout import Task
from fedkey_protocol.messages import Later, Step
from fedkey_protocol.secure_sum.device import SecureDevice
from fedkey_server.accounts.simulated import add_accounts, issue_tokens
from fedkey_server.aggregator import Aggregator, open_aggregator
from fedkey_server.errors import NotInRound, StepNotOpen
from fedkey_server.hooks import SimulationHooks
from fedkey_server.settings import Settings
from fedkey_sim.fleet.base import Clock
from fedkey_sim.fleet.plain import PlainSum

MEETING = 1_800_000_000.0  # a date at which one starts


@dataclass
class Phone:
    name: str
    tasks: tuple = tuple(Task)
    less: dict = field(default_factory=dict)
    late: float = 0
    training: float = 20  # seconds; infinity for a phone that vanishes
    spoils: bool = False
    summed: list = field(default_factory=list)  # the task of each round that took its upload
    told: Later | None = None

    def visit(self, aggregator):
        """Yield the seconds to wait, until the phone is told to leave."""
        yield self.late
        leaves = aggregator.clock() + 540
        while True:
            stay = max(0, leaves - aggregator.clock())
            answer = aggregator.check_in(self.name, self.tasks, self.less, stay)
            if answer.selected:
                try:
                    yield from self._take_part(aggregator, answer.selected.plan)
                except NotInRound:
                    yield 1
                continue
            self.told = answer.later
            if answer.later.leave:
                return
            yield answer.later.latest

    def _take_part(self, aggregator, plan):
        with aggregator.round(plan.id) as round_:
            round_.advertise(self.name, SecureDevice(plan).keys)
        for step in list(Step)[1:]:
            while not (place := self._seat(aggregator, plan, step)):
                yield 1
            group, seat = place
            if step is Step.SUBMIT:
                yield self.training
                aggregator.note_upload(self.name)
                self._seat(aggregator, plan, step)
                group.add(self._vector(group.encoding))
                self.summed.append(plan.task)
            group.answer(step, seat)
        yield 1

    def _seat(self, aggregator, plan, step):
        try:
            with aggregator.round(plan.id) as round_:
                return round_.seat(self.name, step)
        except StepNotOpen:
            return None

    def _vector(self, encoding):
        rng = np.random.default_rng(list(self.name.encode()))
        if self.spoils:
            return encoding.vector(rng.integers(1 << encoding.bits, size=encoding.size))
        return encoding.vector(rng.integers(2, size=encoding.size) + encoding.largest // 2)


def phones(count, prefix="p", **options):
    return [Phone(f"{prefix}{n:02}", **options) for n in range(count)]


@dataclass
class Fleet:
    aggregator: Aggregator
    clock: Clock

    def meet(self, visitors):
        """Play the next meeting, and return the seconds until the last phone had left."""
        names = [phone.name for phone in visitors]
        add_accounts(self.aggregator, names)
        issue_tokens(self.aggregator, names)
        start = self.clock.now = -(-self.clock.now // 1800) * 1800
        due = {phone.visit(self.aggregator): start for phone in visitors}
        while min(due.values(), default=np.inf) < np.inf:
            for visit in [visit for visit, at in due.items() if at <= self.clock.now]:
                due[visit] = self.clock.now + next(visit, np.inf)
            self.aggregator.tick()
            self.clock.now += 1
        return self.clock.now - start

    def sums(self, task):
        return [it.submitted for it in self.aggregator.history.rounds(task) if not it.abandoned]


@contextmanager
def open_fleet(data, bundle, settings=None, **options):
    clock = Clock()
    clock.now = MEETING
    hooks = SimulationHooks(seed=0, summing=PlainSum)
    with open_aggregator(settings or Settings(data, **options), bundle, clock, hooks=hooks) as it:
        yield Fleet(it, clock)
