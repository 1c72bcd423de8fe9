"""One round in memory: its groups, the step that is open, and that step's deadline.

A round runs the four steps of the secure sum, which `steps.py` lists. In the first, the selected
devices send their public keys. They are then split at random into groups, each with a secure sum
of its own, and all groups go through the other three steps together. A step closes when every
device has answered, or at its deadline, which is brought forward once enough have answered. A
device that misses a step is out of the round. A group that loses too many devices is abandoned,
and the others go on. At a meeting, the deadlines also follow how long the devices can stay.

A round does no I/O and reads no clock. The aggregator calls `tick`, and acts on the event that it
returns.
"""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from enum import Enum, auto

from fedkey_protocol.errors import Abandoned, PeerError, Spoilt
from fedkey_protocol.messages import ROUND_SECONDS, Keys, Plan, Roster, Step
from fedkey_protocol.rules import RULES
from fedkey_protocol.secure_sum.server import SecureSum
from fedkey_protocol.vectors import UploadEncoding
from fedkey_server.errors import NotInRound, StepNotOpen
from fedkey_server.hooks import SimulationHooks
from fedkey_server.privacy.randomness import RandomSource
from fedkey_server.rounds.deadlines import GRACE, Deadline, UploadTimes
from fedkey_server.rounds.group_sums import GroupSum, credible, pooled, read_sum
from fedkey_server.rounds.selection import Gathering
from fedkey_server.rounds.spoilers import SpoilerSearch, SumOutcome
from fedkey_server.rounds.steps import STEPS, comes_after
from fedkey_server.settings import Settings
from fedkey_server.storage.tables import RoundRecord

HOLD = 1 / 3  # the share of the first step for which a selected device's place is held
# The rest apply to a round at a meeting, whose devices have said how long they can stay.
SPARE_DEVICES = 2  # with this many beyond the quorum, it starts at the first lull in arrivals
LULL_SECONDS = 15.0
LEAST_STAY = 0.75 * ROUND_SECONDS  # a device with less time left than this is not seated
UNMASK_SECONDS = 15.0  # uploads close this long before the devices begin to leave


class RoundEvent(Enum):
    """What the aggregator must do when a step has closed."""

    STARVED = auto()  # too few devices came, so no sum was begun
    REDRAW = auto()  # a group lost too many before sharing, but enough stayed for a new roster
    UNMASKING = auto()  # the privacy cost must be committed before any device sees the last step
    OVER = auto()  # the sums can be unmasked, or every group was abandoned


@dataclass
class Experience:
    """What earlier rounds have shown about the devices. All rounds share it."""

    search: SpoilerSearch = field(default_factory=SpoilerSearch)
    upload_times: UploadTimes = field(default_factory=UploadTimes)


class Round:
    """One attempt at a plan. The accounts in `resting` are not selected for it."""

    def __init__(
        self,
        plan: Plan,
        release: int,
        cohort: int,
        settings: Settings,
        hooks: SimulationHooks,
        experience: Experience,
        resting: Collection[str] = (),
        earlier: "Round | None" = None,  # the attempt that this one redraws
    ) -> None:
        self.plan, self._release, self._cohort, self._settings = plan, release, cohort, settings
        self._hooks, self._rule, self._floor = hooks, hooks.rule(settings.rule), hooks.min_survivors
        if plan.ballot:
            self._rule = RULES[plan.rule]
        self._experience = experience
        self.privacy = settings.privacy  # the aggregator replaces it by what the accounts paid for
        self.step = Step.ADVERTISE
        self.gathering = Gathering(
            math.ceil(cohort * settings.over_selection),
            HOLD * settings.deadlines[Step.ADVERTISE],
            only=earlier.stayed if earlier else (),
            barred=resting,
        )
        self._first: Gathering = earlier._first if earlier else self.gathering
        self._deadline = Deadline(settings.deadlines[self.step])  # it runs from the first check-in
        self._most_keys, self._last_keys = 0, -math.inf  # and when that many had come
        self._places: dict[str, tuple[SecureSum, int]] = {}  # each account's group and seat
        self._groups: list[SecureSum] = []
        self._abandoned: dict[SecureSum, str] = {}  # with the reason
        self.active: set[str] = set()  # the accounts that are still in a live group
        self.stayed: set[str] = set()  # the accounts that answered the step that closed last
        self.outcomes: list[SumOutcome] = []  # of the sums that were found sound or spoilt
        self.unread: list[str] = []  # the accounts whose sum was thrown away before it was read

    def select(self, account: str, now: float, leaves: float = math.inf) -> bool:
        """Give the account a place if there is one, and return whether it has a place."""
        if self.step is not Step.ADVERTISE:
            return False
        # Even a refused check-in starts the clock: the devices with places may never come.
        self._deadline.start(now)
        is_selected = self.gathering.select(account, now)
        if is_selected and leaves < math.inf:
            self.gathering.leaves[account] = leaves
        return is_selected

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
        if not self._deadline.is_hurried(GRACE) and self._can_go_on():
            self._deadline.hurry(now, GRACE)
        if self.step is Step.ADVERTISE:
            if now < self._end_of_gathering(now) and not self.gathering.complete:
                return None
        elif now < self._end_of_step(now):
            return None
        following = STEPS[self.step].following
        if following is None:
            return RoundEvent.OVER
        if self.step is Step.ADVERTISE:
            if not (accounts := self._draw_accounts()):
                return RoundEvent.STARVED
            self._form_groups(accounts)
        else:
            self._close_groups()
        if self.step is Step.SHARE and self._abandoned and len(self.stayed) >= self._floor:
            return RoundEvent.REDRAW
        if not self.active:
            return RoundEvent.OVER
        self.step, self._deadline = following, Deadline(self._settings.deadlines[following], now)
        if self.step is Step.SUBMIT and not self.plan.ballot:  # which takes no training
            self._experience.upload_times.ask(self.active & self.gathering.leaves.keys(), now)
        return RoundEvent.UNMASKING if self.step is Step.UNMASK else None

    def may_yet_reveal(self, account: str) -> bool:
        """Return whether this round may still be charged to the account's privacy budget."""
        if self.step is Step.ADVERTISE:
            return account in self.gathering.selected
        return self.step is not Step.UNMASK and account in self._places

    def contributors(self) -> list[str]:
        """Return the accounts whose uploads are in a live group's sum."""
        return [
            account
            for account, (group, seat) in self._places.items()
            if seat in group.survivors and group not in self._abandoned
        ]

    @property
    def had_dropouts(self) -> bool:
        return any(len(group.survivors) < len(group.roster.keys) for group in self._groups)

    @property
    def abandoned(self) -> list[str]:
        """The reason for each abandoned group."""
        return list(self._abandoned.values())

    def finish(self, now: float) -> tuple[list[GroupSum], RoundRecord]:
        """Unmask the live groups, which is slow. Return their sums and the round's record."""
        sums: list[GroupSum] = []
        for group in self._abandoned:
            # A device that seals false shares makes all the others refuse, and alone uploads.
            if len(group.survivors) == 1:
                self.outcomes.append(SumOutcome(self._accounts(group, group.shared), spoilt=True))
        self._in_live_groups(lambda group: sums.append(self._unmask(group)))
        counts = pooled(sums)
        compared = pooled(credible(sums, self._settings.combine)).scored
        if not self.plan.candidate:  # nothing was scored, so these hold only noise or lies
            counts, compared = counts._replace(scored=0, hits=0), 0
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
            compared=compared,
            hits=counts.hits,
            shown=counts.shown,
            picked=counts.picked,
        )

    def _unmask(self, group: SecureSum) -> GroupSum:
        """Return the group's sum, and note for the search whether it was sound or spoilt."""
        survivors = self._accounts(group, group.survivors)
        try:
            found = read_sum(group, self._groups.index(group), self.plan, self._rule, self.privacy)
        except Spoilt:
            self.unread += survivors
            self.outcomes.append(SumOutcome(survivors, spoilt=True))
            raise
        is_possible = self._rule.is_possible(found.total)
        self.outcomes.append(SumOutcome(survivors, spoilt=not is_possible))
        if not is_possible:
            raise Spoilt("the sum is out of range")
        return found

    def _accounts(self, group: SecureSum, seats: Collection[int]) -> frozenset[str]:
        places = self._places.items()
        return frozenset(name for name, (its, seat) in places if its is group and seat in seats)

    def _draw_accounts(self) -> list[str]:
        """Return the accounts to seat, in random order, or none if the round cannot begin."""
        if len(self.gathering.keys) < self._quorum:
            return []
        # Groups are drawn after check-in, so a cheat cannot choose one by its name or its timing.
        source = RandomSource(self._hooks.seed, self.plan.task, self.plan.number)
        accounts = source.shuffled("groups", sorted(self.gathering.keys))
        search, least = self._experience.search, max(self._floor, self._quorum // 2)
        sitting_out = search.sitting_out(accounts, least)
        if self.privacy and not sitting_out and search.keeps_failing(accounts):
            return []  # each spoilt sum costs a little budget, and this one would tell nothing
        return [account for account in accounts if account not in sitting_out]

    @property
    def _quorum(self) -> int:
        return self._settings.quorum(self._cohort, self._floor)

    def _end_of_gathering(self, now: float) -> float:
        """Return when the first step closes. Send away those who can no longer stay for a round."""
        keys, leaves, end = self.gathering.keys, self.gathering.leaves, self._deadline.end()
        if not leaves:
            return end
        if len(keys) > self._most_keys:
            self._most_keys, self._last_keys = len(keys), now
        going = [account for account in keys if leaves.get(account, math.inf) < now + LEAST_STAY]
        if going and self._quorum <= len(keys) < self._cohort:
            return now
        for account in going:
            self.gathering.expel(account)
        lull = self._last_keys + LULL_SECONDS
        return min(end, lull) if len(keys) >= self._quorum + SPARE_DEVICES else max(end, lull)

    def _end_of_step(self, now: float) -> float:
        """Return when a later step closes, which is now if no answer is still to be expected."""
        leaves, deadline = self.gathering.leaves, self._deadline
        awaited = [
            account
            for account in self.active
            if not self.has_answered(account, self.step) and leaves.get(account, math.inf) > now
        ]
        if not awaited:
            return now
        if not leaves:
            return deadline.end()
        if 2 * len(awaited) <= len(self.active):
            deadline.hurry(now, 2 * GRACE)
        if self.step is not Step.SUBMIT:
            return deadline.end()
        end = deadline.end(self._experience.upload_times.slowest(awaited, deadline.seconds))
        if deadline.is_hurried(GRACE):  # unmasking can do without a fifth of the devices
            going = sorted(leaves.get(account, math.inf) for account in self.active)
            return min(end, going[len(going) // 5] - UNMASK_SECONDS)
        return end

    def _can_go_on(self) -> bool:
        """Return whether the stragglers can be left behind, with room for later dropouts."""
        if self.step is Step.ADVERTISE:
            return len(self.gathering.keys) >= self._cohort
        rules = STEPS[self.step]
        # At a meeting there is no time to wait for more than the group needs.
        share = 0 if self.gathering.leaves else 1 - rules.may_be_missing
        for group in self._live_groups():
            seats = rules.answered(group)
            if len(seats) < share * len(group.roster.keys) or not group.enough(seats):
                return False
        return True

    def _form_groups(self, accounts: list[str]) -> None:
        keys, settings = self.gathering.keys, self._settings
        count = settings.groups_for(len(accounts))
        if self.plan.ballot:  # the more devices in a sum, the more noise hides each of them
            count = math.ceil(len(accounts) / settings.group_size)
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
