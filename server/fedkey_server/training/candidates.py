"""What a finished round does to a task: the server step, then the gate."""

import secrets
from dataclasses import dataclass

from safetensors.numpy import load, save

from fedkey_models.bundle import WEIGHTS, Bundle
from fedkey_models.format.layout import Task
from fedkey_models.format.weights import quantize
from fedkey_protocol.messages import Plan
from fedkey_protocol.rules.base import Master
from fedkey_protocol.vectors import MAX_SCORED
from fedkey_server.hooks import SimulationHooks
from fedkey_server.rounds.group_sums import GroupSum, credible, pooled
from fedkey_server.settings import Settings, TaskSettings
from fedkey_server.storage.storage import Storage
from fedkey_server.storage.tables import Decision, Progress
from fedkey_server.training.gate import Guard, objection
from fedkey_server.training.server_step import server_step

REFUSALS_BEFORE_RETURN = 3
CLOSING_ROUNDS = 2  # after the last training round, devices only score the last candidate
CLOSING_ATTEMPTS = 10


def start_from(bundle: Bundle, progress: Progress, storage: Storage) -> None:
    """Train on from the bundle's weights, and forget whatever was learnt since."""
    _keep(progress, Master.start(bundle.weights(Task(progress.task))), bundle, storage)
    progress.candidate = None
    progress.refusals = progress.unjudged = 0


def _keep(progress: Progress, master: Master, like: Bundle, storage: Storage) -> None:
    progress.master = storage.masters.put(save(master._asdict()))
    progress.training = storage.files.put(
        quantize(like.layout(Task(progress.task)), master.weights)
    )


@dataclass(frozen=True)
class Learner:
    task: Task
    server: Settings
    hooks: SimulationHooks
    base: Bundle
    guard: Guard
    storage: Storage

    @property
    def settings(self) -> TaskSettings:
        return self.server.tasks[self.task]

    def next_plan(self, progress: Progress, release: Bundle) -> Plan | None:
        """None when a run with a last round is over."""
        past = self._past_the_end(progress.round + 1)
        if past > CLOSING_ATTEMPTS or (past and not progress.candidate):
            return None
        return Plan(
            id=secrets.token_hex(16),
            number=progress.round + 1,
            task=self.task,
            rule=self.server.rule,
            size=0 if past else self.base.update_size(self.task, self.hooks.rare),
            min_lessons=self.settings.min_lessons,
            training=progress.training,
            release=release.manifest.files[WEIGHTS[self.task]],
            candidate=progress.candidate,
        )

    def learn(
        self, progress: Progress, sums: list[GroupSum], release: Bundle
    ) -> tuple[Decision | None, Bundle]:
        """Advance `progress` by a round. The gate's decision, if one was due, and the release."""
        progress.round += 1
        closing, last = self._past_the_end(progress.round), progress.round == self.settings.rounds
        voting = credible(sums, self.server.combine)
        if sums and not closing:
            self._step(progress, sums)
        if sums and progress.candidate:
            counts = pooled(voting)
            progress.scored_rounds += 1
            progress.wins += counts.wins
            progress.losses += counts.losses
        decision = None
        enough = CLOSING_ROUNDS if closing else 1 if last else self.settings.gate_rounds
        if progress.candidate and progress.scored_rounds >= enough:
            decision, release = self._decide(progress, progress.candidate, release, len(voting))
        due = not progress.candidate and progress.unjudged >= self.settings.gate_rounds
        if due or (last and progress.unjudged):
            progress.candidate, progress.candidate_round = progress.training, progress.round
            progress.unjudged = progress.scored_rounds = progress.wins = progress.losses = 0
        return decision, release

    def _past_the_end(self, number: int) -> int:
        return 0 if self.settings.rounds is None else max(0, number - self.settings.rounds)

    def _step(self, progress: Progress, sums: list[GroupSum]) -> None:
        master = Master(**load(self.storage.masters.get(progress.master)))
        totals = [it.total for it in sums]
        master = server_step(
            master, totals, self.base, self.task, progress.round, self.server, self.hooks
        )
        _keep(progress, master, self.base, self.storage)
        progress.unjudged += 1

    def _decide(
        self, progress: Progress, weights: str, release: Bundle, groups: int
    ) -> tuple[Decision, Bundle]:
        candidate = release.with_files({WEIGHTS[self.task]: self.storage.files.get(weights)})
        change = self.guard.change(candidate, self.task)
        noise = self.server.privacy.count_deviation(MAX_SCORED) if self.server.privacy else 0
        variance = 2 * noise**2 * groups * progress.scored_rounds
        margin = self.settings.guard_margin
        refused = objection(progress.wins, progress.losses, change, margin, variance)
        progress.candidate = None
        progress.refusals = progress.refusals + 1 if refused else 0
        if progress.refusals >= REFUSALS_BEFORE_RETURN:
            start_from(release, progress, self.storage)
        decision = Decision(
            task=self.task,
            round=progress.candidate_round,
            wins=progress.wins,
            losses=progress.losses,
            guard_change=change,
            refused=refused,
        )
        return decision, release if refused else candidate
