"""How many nights a small fleet of phones needs for its first release.

A run plays nights on a simulated clock. The aggregator, on its default settings, and each phone's
loop, training and secure sum are the real code. `phone.py` models the owners and Android, and
`direct.py` stands in for HTTP.
"""

import heapq
import logging
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, islice
from pathlib import Path
from statistics import median_high
from tempfile import TemporaryDirectory

from pydantic import BaseModel

from fedkey_bench.pilot.phone import DAY, SimulatedPhone
from fedkey_bench.pilot.scenario import Scenario
from fedkey_common.errors import InputError
from fedkey_device.store import RoundText, round_text
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_models.training.local import count_examples
from fedkey_server.accounts.simulated import add_accounts
from fedkey_server.aggregator import Aggregator, open_aggregator
from fedkey_server.hooks import SimulationHooks
from fedkey_server.settings import Settings, default_tasks
from fedkey_sim.benchmark import is_held_out
from fedkey_sim.fleet.base import Clock

log = logging.getLogger(__name__)

EMOJI = "😂"
MESSAGES = 200  # of a person's log, from which a phone's text is taken


class Run(BaseModel):
    """One seed's pilot, up to the first release of the next-word model."""

    seed: int
    nights_to_first_release: int | None  # None if there was none
    rounds: dict[str, int]  # by task, those that gave a sum
    failed_rounds: int  # spoilt, or abandoned for their dropouts
    refused_candidates: int
    broken_left_out: int
    sound_left_out: int


class Pilot(BaseModel):
    scenario: Scenario
    nights_to_first_release: int | None  # the median; None if that run had no release
    runs: list[Run]


def bench_pilot(
    users: Mapping[str, list[str]], bundle: Bundle, scenario: Scenario, seeds: int
) -> Pilot:
    """Play the scenario once for each seed. The phones' text comes from `users`."""
    if scenario.broken > scenario.phones:
        raise InputError("--broken must not be more than --phones.")
    runs = []
    for seed in range(seeds):
        runs.append(_play(bundle, _texts(users, bundle, scenario, seed), scenario, seed))
        night = runs[-1].nights_to_first_release
        log.info(f"seed {seed}: " + (f"a release on night {night}" if night else "no release"))
    nights = median_high(run.nights_to_first_release or math.inf for run in runs)
    median = int(nights) if nights < math.inf else None
    return Pilot(scenario=scenario, nights_to_first_release=median, runs=runs)


def _texts(
    users: Mapping[str, list[str]], bundle: Bundle, scenario: Scenario, seed: int
) -> list[RoundText]:
    """Return each phone's text. The last phones are short of it, with none to half of enough."""
    rng, wanted = random.Random(seed), default_tasks()[Task.WORD].min_lessons

    def words(messages: Sequence[str]) -> int:
        return count_examples(Task.WORD, messages, bundle.tokenizer, wanted)

    def ample_texts() -> Iterator[RoundText]:
        names = [name for name in sorted(users) if not is_held_out(name)]
        for name in rng.sample(names, len(names)):
            if len(users[name]) >= MESSAGES:
                text = round_text(users[name][:MESSAGES])
                if words(text.training) == wanted:
                    yield text

    def cut(text: RoundText, amount: int) -> RoundText:
        kept = total = 0
        while total < amount:
            total += words(text.training[kept : kept + 1])
            kept += 1
        held_back = text.held_back[: len(text.held_back) * kept // len(text.training)]
        return RoundText(text.training[:kept], held_back)

    short = round(scenario.short_of_text * scenario.phones)
    amounts = [wanted] * (scenario.phones - short)
    amounts += [rng.randrange(wanted // 2) for _ in range(short)]
    texts = list(map(cut, islice(cycle(ample_texts()), scenario.phones), amounts))
    for text in rng.sample(texts, round(scenario.with_emoji * scenario.phones)):
        text.training.extend(f"{message} {EMOJI}" for message in text.training[:2])
    return texts


def _play(bundle: Bundle, texts: list[RoundText], scenario: Scenario, seed: int) -> Run:
    clock, hooks = Clock(), SimulationHooks(seed=seed)
    names = [f"phone-{n:04}" for n in range(len(texts))]
    broken = set(names[: scenario.broken])
    with (
        TemporaryDirectory(prefix="fedkey-pilot-") as data,
        open_aggregator(Settings(Path(data)), bundle, clock, clock, hooks) as aggregator,
    ):
        add_accounts(aggregator, names)
        phones = [
            SimulatedPhone(aggregator, name, text, name in broken, scenario, seed)
            for name, text in zip(names, texts, strict=True)
        ]
        night = _until_a_release(aggregator, clock, phones, scenario.nights)
        history, left_out = aggregator.history, set(aggregator.overview().left_out)
        rounds = {task: history.rounds(task) for task in aggregator.tasks}
        return Run(
            seed=seed,
            nights_to_first_release=night,
            rounds={task: sum(not row.abandoned for row in own) for task, own in rounds.items()},
            failed_rounds=sum(bool(row.abandoned) for own in rounds.values() for row in own),
            refused_candidates=sum(bool(row.refused) for row in history.decisions(Task.WORD)),
            broken_left_out=len(left_out & broken),
            sound_left_out=len(left_out - broken),
        )


def _until_a_release(
    aggregator: Aggregator, clock: Clock, phones: list[SimulatedPhone], nights: int
) -> int | None:
    """Run the phones and the aggregator in time order. Return the night of the release, or None."""
    began = next_tick = clock.now
    first_weights = aggregator.release.files[Task.WORD.weights_file]
    due = [(began, n, phone.life()) for n, phone in enumerate(phones)]
    while clock.now < began + nights * DAY:
        time, n, life = due[0]
        clock.now = min(time, next_tick)
        if time < next_tick:
            heapq.heapreplace(due, (time + next(life), n, life))
            next_tick = min(next_tick, time + phones[n].tick_seconds)
            continue
        aggregator.tick()
        if aggregator.release.files[Task.WORD.weights_file] != first_weights:
            return int((clock.now - began) // DAY) + 1
        next_tick += min(phone.tick_seconds for phone in phones)
    return None
