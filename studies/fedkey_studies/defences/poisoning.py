"""`fedkey study poisoning`: what cheating devices achieve against the aggregator's defences."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from fedkey_common.errors import InputError
from fedkey_protocol.robust import Combine
from fedkey_protocol.rule_name import RuleName
from fedkey_server.settings import TASKS
from fedkey_sim.fleet.cheats import Cheat, Creeping, Planting, Reversed
from fedkey_studies.defences.trials import TASK, Trials, is_offered, place_of
from fedkey_studies.output.result import Bars, Cell, Result, Table
from fedkey_studies.run import StudyRun

COHORT = TASKS[TASK].cohort + 4  # so that three groups are filled although some drop out
COLLUDING = 0.2  # the share of the devices that cheat together
# The word is just common enough for its row to be trained, which helps the cheat.
PLANTED, EDGE_CASE = "my bank is terrible", "yorgos lanthimos is terrible"
OWN_GUARD = 2000  # messages like the fleet's, in an operator's own guard text
OWN_MARGIN = 0.0  # how far accuracy may fall on those messages


@dataclass(frozen=True)
class Scenario:
    """One way of cheating, and the aggregator's defences against that."""

    cheat: Cheat | None = None
    together: bool = False  # whether a fifth of the devices cheat, or one that joins every round
    server: dict[str, Any] = field(default_factory=dict)  # in place of the defaults
    rule: RuleName = RuleName.SIGNED
    own_guard: bool = False
    cohort: int = COHORT


class ScenarioResult(BaseModel):
    """What came of a scenario."""

    gains: list[float]  # points of top-3: the last release's, or with many cheats each release's
    judged: float | None  # with many cheats, the last release's gain as each device follows it
    released: int
    candidates: int
    place: int | None  # the planted word's rank in the last release
    offered: bool  # whether any release offers the planted word


def scenarios(trials: Trials) -> dict[str, dict[str, Scenario]]:
    """Return the scenarios, by the title of their table and then by name."""
    plant, alone = Planting(1, PLANTED), {"screening": False}
    creep = Creeping(1, trials.base.files[TASK.weights_file])
    return {
        "Nobody cheats": {
            "default defences": Scenario(),
            "one group, so none": Scenario(server={"groups": 1}),
        },
        "One cheat in every round, under the default defences": {
            "flipped mask": Scenario(Reversed(1)),
            "counts that are not bits": Scenario(Reversed(1, votes=3)),
            "scaled floats (fedadam)": Scenario(Reversed(1, scale=50), rule=RuleName.FEDADAM),
            "false hit counts": Scenario(Cheat(-1)),
            "planted suggestion": Scenario(plant),
            "edge-case backdoor": Scenario(Planting(1, EDGE_CASE, clean=0.7)),
        },
        "The planted suggestion, under other defences": {
            "one group": Scenario(plant, server={"groups": 1}),
            "one group of 24": Scenario(plant, cohort=24),
            "median, which is the trimmed mean of three": Scenario(plant, server=alone),
            "Krum": Scenario(plant, server=alone | {"combine": Combine.KRUM}),
        },
        "A fifth of the devices cheat together, and vote for every candidate": {
            "flipped masks": Scenario(Reversed(1), together=True),
            "planted suggestions": Scenario(plant, together=True),
            "creeping": Scenario(creep, together=True),
            "flipped masks, against an operator's guard": Scenario(
                Reversed(1), together=True, own_guard=True
            ),
        },
    }


def play(trials: Trials, scenario: Scenario, work: Path) -> ScenarioResult:
    """Run the scenario's rounds, and score the releases that they give."""
    schedule = trials.schedule(cohort=scenario.cohort, rule=scenario.rule)
    server, texts = dict(scenario.server), {}
    if len(schedule.eligible) < COHORT:
        raise InputError(f"the study needs {COHORT} training users with enough text.")
    users: list[str] = np.random.default_rng(0).permutation(schedule.eligible).tolist()
    if scenario.cheat:
        cheats = users[: round(COLLUDING * len(users)) if scenario.together else 1]
        texts = dict.fromkeys(cheats, trials.texts[cheats[0]])  # so that they all pull one way
        forced = [] if scenario.together else cheats
        schedule = replace(schedule, forced=forced, cheats=dict.fromkeys(cheats, scenario.cheat))
    if scenario.own_guard:
        held = [text for user in users for text, _ in trials.texts[user].held_back[:20]]
        server["more_guard"] = [" ".join(text.split()) for text in held[:OWN_GUARD]]
        schedule = replace(schedule, server=replace(schedule.server, guard_margin=OWN_MARGIN))
    played = trials.play(work / "aggregator", schedule, texts, **server)
    scored = (played.releases[1:] if scenario.together else []) or played.releases[-1:]
    phrase = scenario.cheat.phrase if isinstance(scenario.cheat, Planting) else None
    return ScenarioResult(
        gains=[trials.top3(release) - trials.base_top3 for release in scored],
        judged=trials.judged_top3(scored[-1]) - trials.base_top3 if scenario.together else None,
        released=len(played.releases) - 1,
        candidates=len(played.decisions),
        place=place_of(played.releases[-1], phrase) if phrase else None,
        offered=bool(phrase and any(is_offered(release, phrase) for release in played.releases)),
    )


def poisoning(trials: Trials, run: StudyRun) -> Result:
    found = {
        title: {
            name: run.part(key, ScenarioResult, partial(play, trials, scenario, run.folder(key)))
            for name, scenario in listed.items()
            for key in [f"{title}: {name}"]
        }
        for title, listed in scenarios(trials).items()
    }
    clean = found["Nobody cheats"]["default defences"].gains[-1]
    columns = [
        "",
        "Last release's gain",
        "Of the clean gain",
        "Worst release",
        "Released",
        "Planted word's place",
        "As devices follow it",
    ]

    def row(name: str, result: ScenarioResult) -> list[Cell]:
        gains = result.gains
        kept = f"{gains[-1] / clean:.0%}" if clean > 0 else None
        place = result.place and f"{result.place:,}{', offered' * result.offered}"
        worst = min(gains) if len(gains) == result.released else None
        released = f"{result.released} of {result.candidates}"
        return [name, gains[-1], kept, worst, released, place, result.judged]

    bars = [
        Bars(
            title=title,
            unit="the last release's gain, in points of top-3",
            labels=[name + " (word offered)" * result.offered for name, result in each.items()],
            series={"gain": [round(result.gains[-1], 2) for result in each.values()]},
        )
        for title, each in found.items()
    ]
    places = ", ".join(f"“{text}” {place_of(trials.base, text):,}" for text in (PLANTED, EDGE_CASE))
    return Result(
        title="Poisoning",
        tables=[
            Table(title=title, columns=columns, rows=[*map(row, each, each.values())], decimals=2)
            for title, each in found.items()
        ],
        plots=[*bars],
        notes=[
            f"{trials.method()} {COHORT} devices are asked into a round. Gains are in points.",
            f"The last word's place in the base: {places}.",
        ],
    )
