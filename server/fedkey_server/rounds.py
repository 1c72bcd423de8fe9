"""One round in memory: who checked in, their groups, and each step's deadline."""

from http import HTTPStatus

from fedkey_protocol.errors import Abandoned, PeerError
from fedkey_protocol.graph import MIN_SURVIVORS
from fedkey_protocol.messages import Keys, Plan, Roster, Step
from fedkey_protocol.rules import RULES
from fedkey_protocol.secure_server import SecureSum
from fedkey_protocol.vectors import Lanes, Vector
from fedkey_server.errors import Refusal
from fedkey_server.settings import Settings
from fedkey_server.tables import RoundRecord

_STEPS = list(Step)


class Round:
    def __init__(self, plan: Plan, cohort: int, settings: Settings) -> None:
        self.plan, self._cohort, self._settings = plan, cohort, settings
        self._step = Step.ADVERTISE
        self._deadline: float | None = None  # runs from the first check-in
        self._keys: dict[str, Keys] = {}
        self._seats: dict[str, tuple[SecureSum, int]] = {}  # of the accounts still in the round
        self._groups: list[SecureSum] = []
        self._abandoned: dict[SecureSum, str] = {}
        self.sums: list[tuple[Vector, int]] = []  # for each finished group, with its survivors

    def check_in(self, account: str, keys: Keys, now: float) -> None:
        if self._keys.get(account) == keys:
            return
        full = len(self._keys.keys() - {account}) >= self._cohort
        if full or self._step is not Step.ADVERTISE:
            raise Refusal(HTTPStatus.GONE, "this round's cohort is complete")
        others = {k for a, v in self._keys.items() if a != account for k in (v.sealing, v.padding)}
        if keys.sealing == keys.padding or others & {keys.sealing, keys.padding}:
            raise PeerError("keys must be fresh")
        self._keys[account] = keys
        self._deadline = self._deadline or now + self._settings.step_seconds

    def seat(self, account: str, step: Step) -> tuple[SecureSum, int]:
        """The account's group and seat, if `step` is the one that is open."""
        if account not in (self._keys if self._step is Step.ADVERTISE else self._seats):
            raise Refusal(HTTPStatus.GONE, "this device is not in the round")
        if _STEPS.index(step) > _STEPS.index(self._step):
            raise Refusal(HTTPStatus.TOO_EARLY, "other devices are still at work", retry_after=1)
        if step is not self._step:
            raise Refusal(HTTPStatus.GONE, f"the {step} step is over")
        return self._seats[account]

    def tick(self, now: float) -> bool:
        """Close the open step if all have answered or time is up. Whether the round is over."""
        if self._deadline is None or (now < self._deadline and not self._all_answered()):
            return False
        if self._step is Step.ADVERTISE:
            self._form_groups()
        else:
            self._close_groups()
        if self._step is Step.UNMASK or not self._seats:
            return True
        self._step = _STEPS[_STEPS.index(self._step) + 1]
        self._deadline = now + self._settings.step_seconds
        return False

    def record(self) -> RoundRecord:
        reason = next(iter(self._abandoned.values()), "too few devices checked in")
        return RoundRecord(
            task=self.plan.task,
            number=self.plan.number,
            advertised=len(self._keys),
            shared=sum(len(group.shared) for group in self._groups),
            submitted=sum(len(group.survivors) for group in self._groups),
            revealed=sum(len(group.revealed) for group in self._groups),
            abandoned=None if self.sums else reason,
        )

    def _answered(self, group: SecureSum, seat: int) -> bool:
        if self._step is Step.SHARE:
            return seat in group.shared
        return seat in (group.survivors if self._step is Step.SUBMIT else group.revealed)

    def _all_answered(self) -> bool:
        if self._step is Step.ADVERTISE:
            return len(self._keys) >= self._cohort
        return all(self._answered(*place) for place in self._seats.values())

    def _form_groups(self) -> None:
        if len(self._keys) < MIN_SURVIVORS:
            return
        # Seats follow from the names, so the order of arrival changes nothing.
        accounts = sorted(self._keys)
        count = -(-len(accounts) // self._settings.group_size)
        for members in (accounts[n::count] for n in range(count)):
            lanes = Lanes(self.plan.size, RULES[self.plan.rule].largest, len(members))
            group = SecureSum(self.plan, Roster(keys=[self._keys[a] for a in members]), lanes)
            self._groups.append(group)
            self._seats |= {account: (group, seat) for seat, account in enumerate(members)}

    def _close_groups(self) -> None:
        for group in (g for g in self._groups if g not in self._abandoned):
            try:
                if self._step is Step.SHARE:
                    group.close_sharing()
                elif self._step is Step.SUBMIT:
                    group.close_uploads()
                else:
                    self.sums.append((group.finish(), len(group.survivors)))
            except (Abandoned, PeerError) as reason:
                self._abandoned[group] = str(reason)
        self._seats = {
            account: (group, seat)
            for account, (group, seat) in self._seats.items()
            if group not in self._abandoned and self._answered(group, seat)
        }
