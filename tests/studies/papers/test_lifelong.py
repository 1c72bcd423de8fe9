import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from fedkey_common.errors import InputError
from fedkey_models.format.layout import Task
from fedkey_server.settings import TASKS
from fedkey_sim.benchmark import is_held_out
from fedkey_sim.fleet.training import open_training
from fedkey_sim.logs import Entry
from fedkey_studies.papers.lifelong.topics import change_of_topic
from tests.samples import users
from tests.studies.commands import in_process_pool, study

START = datetime(2024, 1, 1, tzinfo=UTC)
DOG, CAR = "the dog is going to the beach", "my car was at work today"
# Ten days on one topic, then ten on the other.
LOG = {
    user: [Entry(user, START + timedelta(n), CAR if n // 10 % 2 else DOG) for n in range(40)]
    for user in users(24)
}


def test_the_topic_changes_once_and_no_held_out_user_trains():
    replay = change_of_topic(LOG, {"dog"}, {"car"})
    assert replay.change == START + timedelta(19)
    assert set(replay.typing) == {user for user in LOG if not is_held_out(user)}
    for own in replay.typing.values():
        assert [entry.text for entry in own] == [DOG] * 10 + [CAR] * 10
    assert replay.new.scored == [[CAR] * 20] * sum(map(is_held_out, LOG))
    assert replay.new.own_words == set(CAR.split())


def test_a_topic_that_nobody_types_on_is_refused():
    with pytest.raises(InputError, match="no training user types on the topic of --new"):
        change_of_topic(LOG, {"dog"}, {"zebra"})


def test_a_tiny_run(tmp_path, tiny_folder, monkeypatch):
    monkeypatch.setattr("fedkey_sim.fleet.launch.Pool", in_process_pool)
    monkeypatch.setattr(
        "fedkey_studies.keyboard_training.open_training",
        lambda *given, **named: open_training(*given, **named | {"plain": True}),
    )
    monkeypatch.setitem(TASKS, Task.WORD, replace(TASKS[Task.WORD], pace=80))  # so one round shows
    rows = (e._asdict() for own in LOG.values() for e in own)
    (log := tmp_path / "log.jsonl").write_text("\n".join(json.dumps(r, default=str) for r in rows))
    options = "--model", tiny_folder, "--old", "Dog", "--new", "car, bus", "--window", 15
    new, _, old, _ = study(
        "lifelong", log, *options, "--rounds", 2, "--out", tmp_path / "out"
    ).tables
    assert [row[0] for row in new.rows] == [
        "Frozen",
        "Single pass",
        "15-day window",
        "365-day window",
    ]
    assert new.cell("Frozen", "At the change") == new.cell("Frozen", "At the end")
    assert old.cell("Single pass", "At the change") > old.cell("Frozen", "At the change")
