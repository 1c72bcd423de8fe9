"""`fedkey study privacy`: accuracy against ε, for this fleet and for larger fleets.

A larger fleet is simulated. The log's own devices train, and their mean update gets the smaller
noise that the mean of a larger cohort would get.
"""

import math
from typing import NamedTuple

import numpy as np

from fedkey_protocol.rule_name import RuleName
from fedkey_protocol.rules.base import Floats, Total
from fedkey_protocol.rules.signed import SPREAD, Signed
from fedkey_server.privacy.mechanism import COUNTS_SHARE, Privacy
from fedkey_sim.fleet.launch import noise_on_mean
from fedkey_sim.fleet.schedule import TaskSchedule
from fedkey_studies.defences.trials import DROPPING, TASK, Top3, Trials
from fedkey_studies.output.result import Cell, Curves, Line, Result, Table
from fedkey_studies.run import StudyRun

EPSILONS = 1.0, 4.0, 14.0  # the span of Gboard's published guarantees, at the same δ
COHORTS = 250, 5000  # the larger cohorts whose noise is simulated
SUBMITTING = 1 - DROPPING


class NoisyVotes(Signed):
    """The signed rule, with noise on the mean update, in units of each weight's step size."""

    def __init__(self, deviation: float) -> None:
        self._deviation, self._rng = deviation, np.random.default_rng(0)

    def decode(self, total: Total, steps: Floats) -> Floats:
        noise = self._rng.standard_normal(len(steps), np.float32)
        return super().decode(total, steps) + self._deviation * steps * noise


class Series(NamedTuple):
    """One rule and cohort, with its accuracy at each ε that was tried."""

    label: str
    cohort: int
    scores: dict[float, Top3]


def privacy(trials: Trials, run: StudyRun, epsilons: tuple[float, ...] = EPSILONS) -> Result:
    def measured(name: str, schedule: TaskSchedule, **server: object) -> Top3:
        def play() -> Top3:
            return trials.both(trials.play(run.folder(name), schedule, None, **server))

        return run.part(name, Top3, play)

    def clipped(label: str, cohort: int, tried: tuple[float, ...]) -> Series:
        scores = {}
        for epsilon in tried:
            noisy = trials.schedule(epsilon=epsilon, noise_cohort=cohort)
            scores[epsilon] = measured(f"cohort {cohort}, ε {epsilon:g}", noisy)
        return Series(f"clipped, {label}", cohort, scores)

    def signed(cohort: int, tried: tuple[float, ...]) -> Series:
        scores = {}
        for epsilon in tried:
            rule = NoisyVotes(_vote_noise(trials.base.update_size(TASK), cohort, epsilon))
            scores[epsilon] = measured(f"signed, ε {epsilon:g}", trials.schedule(), own_rule=rule)
        return Series(f"signed, simulated cohort of {cohort:,}", cohort, scores)

    own = trials.schedule().server.cohort
    no_noise = measured("no noise", trials.schedule(rule=RuleName.CLIPPED))
    series = [
        clipped(f"this fleet's cohort of {own}", own, epsilons[-1:]),
        *(clipped(f"simulated cohort of {cohort:,}", cohort, epsilons) for cohort in COHORTS),
        signed(COHORTS[-1], epsilons[1:]),
    ]
    return _result(trials, no_noise, series, epsilons)


def _vote_noise(size: int, cohort: int, epsilon: float) -> float:
    """Return the deviation, in step sizes, that a cohort's mean of `size` votes would need."""
    cost = (1 - COUNTS_SHARE) * Privacy(epsilon).cost
    return 2 * SPREAD * math.sqrt(size / cost) * noise_on_mean(cohort) / SUBMITTING


def _result(
    trials: Trials, no_noise: Top3, series: list[Series], epsilons: tuple[float, ...]
) -> Result:
    own = series[0].cohort
    rows: list[list[Cell]] = [
        ["clipped, no noise", None, None, no_noise.trained, no_noise.released]
    ]
    rows += [
        [label, f"{epsilon:g}", cohort * trials.rounds, score.trained, score.released]
        for label, cohort, scores in series
        for epsilon, score in scores.items()
    ]
    lines = [
        Line(label=label, x=list(scores), y=[score.trained for score in scores.values()])
        for label, _, scores in series
    ]
    lines.append(Line.level("no noise", no_noise.trained, epsilons))
    lines.append(Line.level("the base", trials.base_top3, epsilons))
    columns = ["Rule and noise", "ε", "Accounts needed", "Top-3, trained", "Top-3, released"]
    return Result(
        title="Accuracy under differential privacy",
        tables=[Table(title=f"δ = {Privacy.delta:g}, one turn each", columns=columns, rows=rows)],
        plots=[
            Curves(
                title="Next-word accuracy against ε",
                x_label="ε",
                y_label="top-3 of the trained model, %",
                lines=lines,
                log_x=True,
            )
        ],
        notes=[
            trials.method(),
            f"Simulated: {own} real devices train in each round, and their mean gets the noise "
            "that the larger cohort's would. The noise is seeded, and users return more often "
            "than once, so none of these models has a guarantee.",
            "The signed rows are hypothetical: real vote counts are too narrow to carry their "
            "noise. They get no noise filter.",
        ],
    )
