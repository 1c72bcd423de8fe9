"""One round in memory: its groups, the step that is open, and that step's deadline."""

import math
from collections.abc import Callable, Collection
from enum import Enum, auto
from http import HTTPStatus

from fedkey_protocol.errors import Abandoned, PeerError
from fedkey_protocol.messages import Keys, Plan, Roster, Step
from fedkey_protocol.secure_sum.server import SecureSum
from fedkey_protocol.vectors import UploadEncoding
from fedkey_server.errors import Refusal
from fedkey_server.hooks import SimulationHooks
from fedkey_server.privacy.randomness import Chance
from fedkey_server.rounds.group_sums import GroupSum, pooled
from fedkey_server.rounds.selection import Gathering
from fedkey_server.settings import Settings
from fedkey_server.storage.tables import RoundRecord

_STEPS = list(Step)
HOLD = 1 / 3  # of the first step: how long a selected device's place is held
GRACE = 1 / 5  # of any step: how long stragglers have, once the round can do without them
# Of a roster, by the end of a step: a large group can lose only a quarter over all of them.
SPARED = {Step.SHARE: 0.1, Step.SUBMIT: 0.15, Step.UNMASK: 1.0}


class Turn(Enum):
    """What the aggregator must do when a step has closed."""

    STARVED = auto()  # too few came, and nothing has happened
    REDRAW = auto()  # too many of the roster vanished, but those who stayed are enough for another
    UNMASKING = auto()
    OVER = auto()


class Round:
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
        self._hurried = False
        self._places: dict[str, tuple[SecureSum, int]] = {}
        self._groups: list[SecureSum] = []
        self._abandoned: dict[SecureSum, str] = {}
        self.active: set[str] = set()  # the accounts that are still in a live group
        self.stayed: set[str] = set()  # those that answered the step that closed last

    def select(self, account: str, now: float) -> bool:
        if self.step is not Step.ADVERTISE:
            return False
        # Even if it is turned away: those whom the round is waiting for may never come.
        self._deadline = min(self._deadline, now + self._settings.deadlines[self.step])
        return self.gathering.select(account, now)

    def advertise(self, account: str, keys: Keys) -> None:
        if self.gathering.keys.get(account) == keys:
            return
        if self.step is not Step.ADVERTISE:
            raise Refusal(HTTPStatus.GONE, "this round's cohort is complete")
        self.gathering.advertise(account, keys)

    def seat(self, account: str, step: Step) -> tuple[SecureSum, int]:
        """The account's group and seat, if `step` is the one that is open."""
        if account not in (self.gathering.keys if self.step is Step.ADVERTISE else self.active):
            raise Refusal(HTTPStatus.GONE, "this device is not in the round")
        if _STEPS.index(step) > _STEPS.index(self.step):
            # A large cohort asks less often, but in good time for the step that it waits for.
            wait = min(1 + len(self.gathering.keys) // 50, self._settings.deadlines[step] / 10)
            raise Refusal(HTTPStatus.TOO_EARLY, "waiting for other devices", wait)
        if step is not self.step:
            raise Refusal(HTTPStatus.GONE, f"the {step} step is over")
        return self._places[account]

    def has_answered(self, account: str, step: Step) -> bool:
        """If so, its request is a retry, which succeeds even after the step has closed."""
        group, seat = self._places.get(account, (None, 0))
        return group is not None and seat in _answers(group, step)

    def expel(self, account: str) -> None:
        """What it has already sent stays in the sum, as if it had dropped."""
        if self.step is Step.ADVERTISE and account in self.gathering.selected:
            self.gathering.expel(account)
        self.active.discard(account)

    def tick(self, now: float) -> Turn | None:
        """Close the open step if all have answered or time is up."""
        if not self._hurried and self._can_go_on():
            self._hurried = True
            self._deadline = min(self._deadline, now + GRACE * self._settings.deadlines[self.step])
        if now < self._deadline and not self._all_answered():
            return None
        if self.step is Step.UNMASK:
            return Turn.OVER
        if self.step is Step.ADVERTISE:
            if len(self.gathering.keys) < self._settings.quorum(self._cohort, self._floor):
                return Turn.STARVED
            self._form_groups()
        else:
            self._close_groups()
        if self.step is Step.SHARE and self._abandoned and len(self.stayed) >= self._floor:
            return Turn.REDRAW
        if not self.active:
            return Turn.OVER
        self.step, self._hurried = _STEPS[_STEPS.index(self.step) + 1], False
        self._deadline = now + self._settings.deadlines[self.step]
        return Turn.UNMASKING if self.step is Step.UNMASK else None

    def may_yet_reveal(self, account: str) -> bool:
        """Whether the account may come to be charged for this round."""
        return self.step is not Step.UNMASK and account in self.gathering.selected

    def contributors(self) -> list[str]:
        """The accounts whose uploads are in a live group's sum."""
        return [
            account
            for account, (group, seat) in self._places.items()
            if seat in group.survivors and group not in self._abandoned
        ]

    @property
    def abandoned(self) -> list[str]:
        """Why, for each group that was."""
        return list(self._abandoned.values())

    def finish(self, now: float) -> tuple[list[GroupSum], RoundRecord]:
        """Each finished group's sum. This is the slow part."""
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
        """Whether the stragglers can be left behind, with room for more to drop at later steps."""
        if self.step is Step.ADVERTISE:
            return len(self.gathering.keys) >= self._cohort
        least = 1 - SPARED[self.step]
        live = [(g, _answers(g, self.step)) for g in self._groups if g not in self._abandoned]
        return all(len(it) >= least * len(g.roster.keys) and g.enough(it) for g, it in live)

    def _form_groups(self) -> None:
        # Drawn when all are in, so that cheats choose no group by their names or their timing.
        keys, settings = self.gathering.keys, self._settings
        chance = Chance(self._hooks.seed, self.plan.task, self.plan.number)
        accounts = chance.shuffled("groups", sorted(keys))
        count = settings.groups_for(len(accounts))
        for members in (sorted(accounts[n::count]) for n in range(count)):
            encoding = UploadEncoding(self.plan.size, self._rule.largest, len(members))
            roster = Roster(keys=[keys[a] for a in members])
            group = self._hooks.summing(self.plan, roster, encoding, floor=self._floor)
            self._groups.append(group)
            self._places |= {account: (group, seat) for seat, account in enumerate(members)}
        self.active = set(accounts)

    def _close_groups(self) -> None:
        sharing = self.step is Step.SHARE
        self._in_live_groups(SecureSum.close_sharing if sharing else SecureSum.close_uploads)
        self.stayed = {account for account in self.active if self.has_answered(account, self.step)}
        self.active = {a for a in self.stayed if self._places[a][0] not in self._abandoned}

    def _in_live_groups(self, act: Callable[[SecureSum], None]) -> None:
        for group in (group for group in self._groups if group not in self._abandoned):
            try:
                act(group)
            except (Abandoned, PeerError) as reason:
                self._abandoned[group] = str(reason)


def _answers(group: SecureSum, step: Step) -> Collection[int]:
    if step is Step.SHARE:
        return group.shared
    return group.survivors if step is Step.SUBMIT else group.revealed
