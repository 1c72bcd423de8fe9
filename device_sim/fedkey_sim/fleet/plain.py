"""A fleet without HTTP, shares or pads. Its rounds give the secure fleet's sums, bit for bit."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple, cast

from fedkey_device.federated.contribution import Work
from fedkey_models.bundle import WEIGHTS
from fedkey_models.format.layout import Task
from fedkey_protocol.messages import Plan, Revealed, Shares, Step
from fedkey_protocol.secure_sum.device import SecureDevice
from fedkey_protocol.secure_sum.server import SecureSum
from fedkey_protocol.vectors import Vector
from fedkey_server.errors import Refusal
from fedkey_server.rounds.round import Round
from fedkey_server.storage.tables import Account, Role
from fedkey_sim.fleet.base import Fleet
from fedkey_sim.workers.worker import Assignment, Outcome, Worker


class PlainSum(SecureSum):
    """It gives up exactly when a secure sum would."""

    def add(self, vector: Vector) -> None:
        self._sum.add(vector)

    def answer(self, step: Step, seat: int) -> None:
        if step is Step.SHARE:
            self.shared[seat] = Shares(sealed={})
        elif step is Step.SUBMIT:
            self.survivors.add(seat)
        else:
            self.revealed[seat] = Revealed(shares={})

    def _remove_pads(self, total: Vector) -> None:
        """There are none."""


class Seated(NamedTuple):
    assignment: Assignment
    group: int
    group_size: int
    seat: int


class PlainFleet(Fleet):
    def _run_steps(self, task: Task, assignments: list[Assignment]) -> dict[str, Outcome]:
        plan = cast(Plan, self.aggregator.plan(task))
        outcomes = {it.pseudonym: Outcome(False, 0, 0) for it in assignments}
        names = {plan.candidate, plan.release} if plan.candidate else set()
        names |= {plan.training} if plan.size else set()
        files = {name: self.aggregator.download(name) for name in names}
        self._enrol(outcomes)
        for step in Step:
            going = [it for it in assignments if it.reaches(step)]
            with self.aggregator.round(plan.id) as round_:
                if step is Step.ADVERTISE:
                    self._advertise(round_, going)
                elif step is Step.SUBMIT:
                    self._submit(plan, files, _answer(round_, step, going))
                elif (answered := _answer(round_, step, going)) and step is Step.UNMASK:
                    received = sum(map(len, files.values()))
                    for it, group, _ in answered:
                        outcomes[it.pseudonym] = Outcome(True, group.encoding.wire_bytes, received)
            if not self._close(task, step):
                break
        return outcomes

    def _enrol(self, names: Iterable[str]) -> None:
        """With no password, as nothing listens for one."""
        with self.aggregator.storage.write() as db:
            for name in [name for name in names if not db.get(Account, name)]:
                db.add(Account(name=name, role=Role.USER, created=self._clock(), password=""))

    def _advertise(self, round_: Round, assignments: list[Assignment]) -> None:
        for it in assignments:
            if self.aggregator.check_in(it.pseudonym, [round_.plan.task]).selected:
                round_.advertise(it.pseudonym, SecureDevice(round_.plan).keys)

    def _submit(
        self, plan: Plan, files: dict[str, bytes], answered: list[tuple[Assignment, PlainSum, int]]
    ) -> None:
        groups, size = list(dict.fromkeys(group for _, group, _ in answered)), self._pool.size
        seated = [Seated(it, groups.index(g), g.encoding.devices, seat) for it, g, seat in answered]
        for sums in self._pool.call("add", [(plan, files, seated[n::size]) for n in range(size)]):
            for number, vector in sums.items():
                groups[number].add(vector)


def _answer(
    round_: Round, step: Step, assignments: list[Assignment]
) -> list[tuple[Assignment, PlainSum, int]]:
    """Those that are still in the round, with their groups and seats."""
    answered = []
    for it in assignments:
        with suppress(Refusal):
            group, seat = cast(tuple[PlainSum, int], round_.seat(it.pseudonym, step))
            group.answer(step, seat)
            answered.append((it, group, seat))
    return answered


class PlainWorker(Worker):
    def add(self, plan: Plan, files: dict[str, bytes], seated: list[Seated]) -> dict[int, Vector]:
        """These devices' part of each group's sum."""
        name = WEIGHTS[Task(plan.task)]
        models = {sha256: self._installed.with_files({name: it}) for sha256, it in files.items()}
        sums: dict[int, Vector] = {}
        for it, group, size, seat in seated:
            key = it.rounding_key(seat)
            work = Work(plan, models, it.text, it.rng(), seat, size, key, self._own_rule)
            if group not in sums:
                sums[group] = work.encoding.vector()
            sums[group].add(it.contribute(work))
        return sums
