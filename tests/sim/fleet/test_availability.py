from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkey_common.errors import InputError
from fedkey_models.format.layout import Task
from fedkey_protocol.messages import Step
from fedkey_server.settings import TaskSettings
from fedkey_sim.fleet.availability import parse_hours, parse_zones
from fedkey_sim.fleet.schedule import TaskSchedule
from fedkey_sim.settings import SimulationSettings
from fedkey_sim.simulation import simulate
from tests.samples import users, write_log


def schedule(devices, **settings):
    server = TaskSettings(cohort=20, rounds=10)
    return TaskSchedule(Task.WORD, users(devices), server, SimulationSettings(**settings))


def test_hours_and_zones_are_read_as_people_type_them():
    night = (0.8,) * 6 + (0.1,) * 16 + (0.8,) * 2
    assert parse_hours("22-6=0.8,6-22=.1") == parse_hours("22:00 – 06:00 = 80%; 6-22=10 %") == night
    assert parse_hours("0-24") == (1,) * 24
    assert parse_hours("23-24") == parse_hours("23-0") == (0,) * 23 + (1,)
    assert parse_zones("-8, UTC, utc+5:30, 5.75,-3:30") == (-8, 0, 5.5, 5.75, -3.5)


@pytest.mark.parametrize("text", ["", "22", "3-3", "1-25", "1-5=80", "1-5,4-6", "1-2 3-4"])
def test_bad_hours_are_refused(text):
    with pytest.raises(InputError, match="--availability"):
        parse_hours(text)


@pytest.mark.parametrize("text", ["", "15", "1,,2", "1 2", "Europe/Paris", "5:75"])
def test_bad_zones_are_refused(text):
    with pytest.raises(InputError, match="--time-zones"):
        parse_zones(text)


@given(st.integers(0, 23), st.integers(1, 23))
def test_a_span_holds_its_hours_and_no_others(start, length):
    chances = parse_hours(f"{start}-{(start + length) % 24}")
    assert chances == tuple((hour - start) % 24 < length for hour in range(24))


def test_rounds_follow_the_night_round_the_world():
    found = schedule(200, availability=parse_hours("1-3"), time_zones=(0, -8)).at_meetings(4)
    assert found.hours[:10] == [1, 1.5, 2, 2.5, 9, 9.5, 10, 10.5, 25, 25.5]
    east, west = ({u for n in ns for u in found.cohort(n)} for ns in [(1, 2, 3, 4), (5, 6, 7, 8)])
    assert min(len(east), len(west)) > 40
    assert not east & west
    assert schedule(200, availability=parse_hours("0-24=0.01")).at_meetings() is None


def test_a_round_waits_for_devices_that_have_budget_left():
    found = schedule(200, availability=parse_hours("1-3"), time_zones=(0, -8)).at_meetings()
    assert len(found.cohort(1, willing=lambda user: not found.is_online(1, user))) == 20


def test_the_same_devices_are_slow_in_every_round():
    found = schedule(2000, slow=0.2, dropout=0)
    first, second = ([found.drops_before(n, user) for user in found.eligible] for n in (1, 2))
    assert first == second
    assert Counter(first) == {None: pytest.approx(1600, 0.03), Step.SUBMIT: pytest.approx(400, 0.1)}


@pytest.mark.slow
def test_a_run_goes_on_without_slow_devices_and_waits_for_the_night(tiny, tmp_path):
    log = write_log(tmp_path / "log.jsonl", users(40), 20, emoji=False)
    settings = SimulationSettings(1, 20, 0, plain=True, slow=0.1, availability=parse_hours("5-7"))
    word = simulate([log], tmp_path / "out", tiny, settings, workers=1).tasks[Task.WORD]
    assert word.hours == [5, 5, 5.5]
    assert all(12 <= it.submitted <= it.shared == 20 for it in word.rounds)
    assert any(it.submitted < 20 for it in word.rounds)
    assert "rounds took 6 hours" in (tmp_path / "out" / "report.html").read_text("utf-8")
    with pytest.raises(InputError, match="a week passes"):
        simulate([log], tmp_path / "no", tiny, replace(settings, availability=(0.01,) * 24), 1)
