"""One round in memory: its groups, the step that is open, and that step's deadline.

A round runs the four steps of the secure sum, which `steps.py` lists. In the first, the selected
devices send their public keys. They are then split at random into groups, each with a secure sum
of its own, and all groups go through the other three steps together. A step closes when every
device has answered, or at its deadline, which is brought forward once enough have answered. A
device that misses a step is out of the round. A group that loses too many devices is abandoned,
and the others go on.

A round does no I/O and reads no clock. The aggregator calls `tick`, and acts on the event that it
returns.
"""

import math
from collections.abc import Callable, Collection
from enum import Enum, auto

from fedkey_protocol.errors import Abandoned, PeerError
from fedkey_protocol.messages import Keys, Plan, Roster, Step
from fedkey_protocol.secure_sum.server import SecureSum
from fedkey_protocol.vectors import UploadEncoding
from fedkey_server.errors import NotInRound, StepNotOpen
from fedkey_server.hooks import SimulationHooks
from fedkey_server.privacy.randomness import RandomSource
from fedkey_server.rounds.group_sums import GroupSum, pooled
from fedkey_server.rounds.selection import Gathering
from fedkey_server.rounds.steps import STEPS, comes_after
from fedkey_server.settings import Settings
from fedkey_server.storage.tables import RoundRecord

HOLD = 1 / 3  # the share of the first step for which a selected device's place is held
GRACE = 1 / 5  # the share of a step that stragglers get, once the round can do without them


class RoundEvent(Enum):
    """What the aggregator must do when a step has closed."""

    STARVED = auto()  # too few devices came, so no sum was begun
    REDRAW = auto()  # a group lost too many before sharing, but enough stayed for a new roster
    UNMASKING = auto()  # the privacy cost must be committed before any device sees the last step
    OVER = auto()  # the sums can be unmasked, or every group was abandoned


class Round:
    """One attempt at a plan. The accounts in `resting` are not selected for it."""

    def __init__(
        self,
        plan: Plan,
        release: int,
        cohort: int,
        settings: Settings,
        hooks: SimulationHooks,
        resting: Collection[str] = (),
        earlier: "Round | None" = None,  # the attempt that this one redraws
    ) -> None:
        self.plan, self._release, self._cohort, self._settings = plan, release, cohort, settings
        self._hooks, self._rule, self._floor = hooks, hooks.rule(settings.rule), hooks.min_survivors
        self.step = Step.ADVERTISE
        self.gathering = Gathering(
            math.ceil(cohort * settings.over_selection),
            HOLD * settings.deadlines[Step.ADVERTISE],
            only=earlier.stayed if earlier else (),
            barred=resting,
        )
        self._first: Gathering = earlier._first if earlier else self.gathering
        self._deadline = math.inf  # until the first check-in
        self._hurried = False  # whether the deadline has been brought forward
        self._places: dict[str, tuple[SecureSum, int]] = {}  # each account's group and seat
        self._groups: list[SecureSum] = []
        self._abandoned: dict[SecureSum, str] = {}  # with the reason
        self.active: set[str] = set()  # the accounts that are still in a live group
        self.stayed: set[str] = set()  # the accounts that answered the step that closed last

    def select(self, account: str, now: float) -> bool:
        """Give the account a place if there is one, and return whether it has a place."""
        if self.step is not Step.ADVERTISE:
            return False
        # Even a refused check-in starts the clock: the devices with places may never come.
        self._deadline = min(self._deadline, now + self._settings.deadlines[self.step])
        return self.gathering.select(account, now)

    def advertise(self, account: str, keys: Keys) -> None:
        """Take a device's public keys. Sending the same keys again always succeeds."""
        if self.gathering.keys.get(account) == keys:
            return
        if self.step is not Step.ADVERTISE:
            raise NotInRound("this round's cohort is complete")
        self.gathering.advertise(account, keys)

    def seat(self, account: str, step: Step) -> tuple[SecureSum, int]:
        """Return the account's group and seat, or raise a Refusal unless `step` is open to it."""
        if account not in (self.gathering.keys if self.step is Step.ADVERTISE else self.active):
            raise NotInRound("this device is not in the round")
        if comes_after(step, self.step):
            # A large cohort asks less often, but in good time for the step that it waits for.
            wait = min(1 + len(self.gathering.keys) // 50, self._settings.deadlines[step] / 10)
            raise StepNotOpen("waiting for other devices", wait)
        if step is not self.step:
            raise NotInRound(f"the {step} step is over")
        return self._places[account]

    def has_answered(self, account: str, step: Step) -> bool:
        """Return whether the account has answered. A retry succeeds even after the step closes."""
        group, seat = self._places.get(account, (None, 0))
        return group is not None and seat in STEPS[step].answered(group)

    def expel(self, account: str) -> None:
        """Treat the account as a dropout. Whatever it has already sent stays in the sum."""
        if self.step is Step.ADVERTISE and account in self.gathering.selected:
            self.gathering.expel(account)
        self.active.discard(account)

    def tick(self, now: float) -> RoundEvent | None:
        """Close the open step if all have answered or time is up."""
        if not self._hurried and self._can_go_on():
            self._hurried = True
            self._deadline = min(self._deadline, now + GRACE * self._settings.deadlines[self.step])
        if now < self._deadline and not self._all_answered():
            return None
        following = STEPS[self.step].following
        if following is None:
            return RoundEvent.OVER
        if self.step is Step.ADVERTISE:
            if len(self.gathering.keys) < self._settings.quorum(self._cohort, self._floor):
                return RoundEvent.STARVED
            self._form_groups()
        else:
            self._close_groups()
        if self.step is Step.SHARE and self._abandoned and len(self.stayed) >= self._floor:
            return RoundEvent.REDRAW
        if not self.active:
            return RoundEvent.OVER
        self.step, self._hurried = following, False
        self._deadline = now + self._settings.deadlines[self.step]
        return RoundEvent.UNMASKING if self.step is Step.UNMASK else None

    def may_yet_reveal(self, account: str) -> bool:
        """Return whether this round may still be charged to the account's privacy budget."""
        return self.step is not Step.UNMASK and account in self.gathering.selected

    def contributors(self) -> list[str]:
        """Return the accounts whose uploads are in a live group's sum."""
        return [
            account
            for account, (group, seat) in self._places.items()
            if seat in group.survivors and group not in self._abandoned
        ]

    @property
    def abandoned(self) -> list[str]:
        """The reason for each abandoned group."""
        return list(self._abandoned.values())

    def finish(self, now: float) -> tuple[list[GroupSum], RoundRecord]:
        """Unmask the live groups, which is slow. Return their sums and the round's record."""
        sums: list[GroupSum] = []
        self._in_live_groups(lambda group: sums.append(self._unmask(group)))
        counts = pooled(sums)
        if not self.plan.candidate:  # nothing was scored, so these hold only noise or lies
            counts = counts._replace(scored=0, hits=0)
        reason = next(iter(self.abandoned), "too few devices checked in")
        return sums, RoundRecord(
            task=self.plan.task,
            number=self.plan.number,
            time=now,
            release=self._release,
            selected=len(self._first.selected),
            advertised=len(self._first.keys),
            shared=sum(len(group.shared) for group in self._groups),
            submitted=sum(len(group.survivors) for group in self._groups),
            revealed=sum(len(group.revealed) for group in self._groups),
            abandoned=None if sums else reason,
            scored=counts.scored,
            hits=counts.hits,
            shown=counts.shown,
            picked=counts.picked,
        )

    def _unmask(self, group: SecureSum) -> GroupSum:
        noise, deviation = None, 0.0
        if privacy := self._settings.privacy:
            noise = privacy.noise(self.plan, group.encoding, self._groups.index(group))
            deviation = privacy.update_deviation(self.plan)
        found = GroupSum.of(group.finish(noise), group.encoding, len(group.survivors), deviation)
        if not self._rule.is_possible(found.total):
            raise Abandoned("the sum is out of range")
        return found

    def _all_answered(self) -> bool:
        if self.step is Step.ADVERTISE:
            return self.gathering.complete
        return all(self.has_answered(account, self.step) for account in self.active)

    def _can_go_on(self) -> bool:
        """Return whether the stragglers can be left behind, with room for later dropouts."""
        if self.step is Step.ADVERTISE:
            return len(self.gathering.keys) >= self._cohort
        rules = STEPS[self.step]
        for group in self._live_groups():
            seats, least = (
                rules.answered(group),
                (1 - rules.may_be_missing) * len(group.roster.keys),
            )
            if len(seats) < least or not group.enough(seats):
                return False
        return True

    def _form_groups(self) -> None:
        # Groups are drawn after check-in, so a cheat cannot choose one by its name or its timing.
        keys, settings = self.gathering.keys, self._settings
        source = RandomSource(self._hooks.seed, self.plan.task, self.plan.number)
        accounts = source.shuffled("groups", sorted(keys))
        count = settings.groups_for(len(accounts))
        for members in (sorted(accounts[n::count]) for n in range(count)):
            encoding = UploadEncoding(self.plan.size, self._rule.largest, len(members))
            roster = Roster(keys=[keys[a] for a in members])
            group = self._hooks.summing(self.plan, roster, encoding, floor=self._floor)
            self._groups.append(group)
            self._places |= {account: (group, seat) for seat, account in enumerate(members)}
        self.active = set(accounts)

    def _close_groups(self) -> None:
        if close := STEPS[self.step].close:
            self._in_live_groups(close)
        self.stayed = {account for account in self.active if self.has_answered(account, self.step)}
        self.active = {a for a in self.stayed if self._places[a][0] not in self._abandoned}

    def _live_groups(self) -> list[SecureSum]:
        return [group for group in self._groups if group not in self._abandoned]

    def _in_live_groups(self, act: Callable[[SecureSum], None]) -> None:
        """Act on each live group, and abandon those in which that fails."""
        for group in self._live_groups():
            try:
                act(group)
            except (Abandoned, PeerError) as reason:
                self._abandoned[group] = str(reason)
