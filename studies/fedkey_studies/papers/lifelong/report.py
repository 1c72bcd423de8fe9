"""The tables and plots of a replay."""

import numpy as np
from pydantic import BaseModel

from fedkey_device.store import MAX_DAYS
from fedkey_studies.output.result import Cell, Curves, Line, Result, Table
from fedkey_studies.output.tallies import Tally, gain, top3
from fedkey_studies.papers.lifelong.topics import TELLING

CHANGE = 1  # the index of the score at the change, among those at the start, change and end


class TopicScore(BaseModel):
    all: Tally
    own: Tally  # the topic's own words


class TopicScores(BaseModel):
    old: TopicScore
    new: TopicScore


def report(found: dict[str, list[TopicScores]], stops: dict[str, list[int]]) -> Result:
    tables, plots = [], []
    for side in "new", "old":
        scores = {name: [getattr(score, side) for score in run] for name, run in found.items()}
        whole = {name: [score.all for score in run] for name, run in scores.items()}
        own = {name: [score.own for score in run] for name, run in scores.items()}
        tables += [
            _table(f"The {side} topic: all", whole),
            _table(f"The {side} topic: its own", own),
        ]
        plots.append(_plot(f"The {side} topic's own words", own))
    rounds = "; ".join(f"{name}: {stop[0]} and {stop[1] - stop[0]}" for name, stop in stops.items())
    return Result(
        title="Lifelong learning through a change of topic",
        tables=tables,
        plots=[*plots],
        notes=[
            "Nothing is published to compare with. An interval holds 95% of resamples of the "
            "held-out users. A fall on the old topic is forgetting.",
            f"A topic's own words are {TELLING} times as common in that topic as in the other.",
            f"Rounds before and after the change. {rounds}. The keyboard keeps {MAX_DAYS} days.",
        ],
    )


def _table(title: str, runs: dict[str, list[Tally]]) -> Table:
    rows: list[list[Cell]] = [
        [name, top3(run[CHANGE]), top3(run[-1]), gain(run[-1], run[CHANGE])]
        for name, run in runs.items()
    ]
    return Table(
        title=f"{title} {np.sum(runs['Frozen'][0], axis=0)[0]:,} words, top-3, %",
        columns=["Method", "At the change", "At the end", "Since the change"],
        rows=rows,
    )


def _plot(title: str, runs: dict[str, list[Tally]]) -> Curves:
    lines = [
        Line(label=name, x=[0, 50, 100], y=[*map(top3, run)], dashed=name == "Frozen")
        for name, run in runs.items()
    ]
    x_label = "Progress through the replay, %; the topic changes at 50"
    return Curves(title=title, x_label=x_label, y_label="Top-3, %", lines=lines)
