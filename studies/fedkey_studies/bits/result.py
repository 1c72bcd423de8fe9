"""The tables and plots of accuracy against bytes."""

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np
from pydantic import BaseModel

from fedkey_protocol.rule_name import RuleName
from fedkey_sim.benchmark import Accuracy, accuracy
from fedkey_studies.output.result import Cell, Curves, Line, Result, Table
from fedkey_studies.output.tallies import Tally

CENTRAL, REFERENCE = "central", RuleName.FEDADAM
SHARE = f"% of {REFERENCE}"


class RuleTrial(BaseModel):
    """One run of one rule. Its sizes are the bytes that one device uploads in one round."""

    bare: float  # without a secure sum
    secure: float | None  # in the secure sum, or None for central training
    tallies: dict[int, Tally]  # by round

    @property
    def last(self) -> Tally:
        return self.tallies[max(self.tallies)]


def bits_result(
    first: Tally, trials: Mapping[str, Sequence[RuleTrial]], rounds: int, cohort: int
) -> Result:
    """Return the study's result. `first` is the base's tally, and `trials` has a run per seed."""
    base = _pooled([first], first)
    columns = ["Rule", "Seeds", "Bare kB", "Secure kB", "Top-3", "Gain", "95% interval", SHARE]
    rows = [_row(name, own, first, trials[REFERENCE]) for name, own in trials.items()]
    by_seed: list[list[Cell]] = [
        [name, *(_gain([trial], first) for trial in own)] for name, own in trials.items() if own[1:]
    ]
    seeds = [f"Seed {n}" for n in range(len(trials[REFERENCE]))]
    tables = [
        Table(title=f"After {rounds} rounds of {cohort}", columns=columns, rows=rows, decimals=2),
        Table(title="Gain by seed", columns=["Rule", *seeds], rows=by_seed, decimals=2),
    ]
    return Result(
        title="Accuracy per bit",
        tables=[table for table in tables if table.rows],
        plots=[_plot(trials, first, secure) for secure in (True, False)],
        notes=[
            f"Next-word top-3 on {base.questions:,} words of {base.users:,} users who do not train "
            f"here and are not the benchmark's held-out users. The base gets {base.top3:.2%}.",
            "Kilobytes are one device's upload in one round: bare, or in the secure sum. "
            "Central training uploads the text itself, as tokens.",
            f"Gains are in points. Each is compared with {REFERENCE}'s over the same seeds. "
            "Intervals come from resampling users.",
        ],
    )


def _row(
    name: str, own: Sequence[RuleTrial], first: Tally, reference: Sequence[RuleTrial]
) -> list[Cell]:
    found, best = _pooled([trial.last for trial in own], first), _gain(reference[: len(own)], first)
    return [
        name,
        len(own),
        round(own[0].bare / 1e3),
        own[0].secure and round(own[0].secure / 1e3),
        100 * found.top3,
        _gain(own, first),
        found.gain_interval and " to ".join(f"{100 * end:.1f}" for end in found.gain_interval),
        round(100 * _gain(own, first) / best) if best > 0 else None,
    ]


def _plot(trials: Mapping[str, Sequence[RuleTrial]], first: Tally, secure: bool) -> Curves:
    lines = [
        Line(
            label=name,
            x=[number * size / 1e6 for number in trial.tallies],
            y=[100 * _pooled([counts], first).top3 for counts in trial.tallies.values()],
        )
        for name, (trial, *_) in trials.items()
        if (size := trial.secure if secure else trial.bare)
    ]
    xs = [x for line in lines for x in line.x]
    levels = ({CENTRAL: trials[CENTRAL][0].last} if secure else {}) | {"base": first}
    lines += [
        Line.level(name, 100 * _pooled([counts], first).top3, xs) for name, counts in levels.items()
    ]
    return Curves(
        title=f"{'In the' if secure else 'Without a'} secure sum, seed 0",
        x_label="MB uploaded so far, for each place in the cohort",
        y_label="Top-3, %",
        lines=lines,
        log_x=not secure,
    )


def _pooled(tallies: Sequence[Tally], first: Tally) -> Accuracy:
    return cast(Accuracy, accuracy(np.sum(tallies, axis=0), len(tallies) * np.array(first)))


def _gain(trials: Sequence[RuleTrial], first: Tally) -> float:
    return 100 * (_pooled([trial.last for trial in trials], first).gain or 0.0)
