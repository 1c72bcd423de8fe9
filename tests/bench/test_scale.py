import random
import tracemalloc
from collections import Counter
from datetime import datetime, timedelta
from tempfile import TemporaryFile

from fedkey_bench import scale
from fedkey_bench.check_ins import bench_check_ins
from fedkey_device.store import messages, round_text
from fedkey_models.format.layout import Task
from fedkey_server.settings import TaskSettings
from fedkey_sim.fleet import population
from fedkey_sim.fleet.population import open_population
from fedkey_sim.fleet.schedule import RANKED_UP_TO, TaskSchedule, draw
from fedkey_sim.logs import Entry, by_user, entries_by_user
from fedkey_sim.settings import SimulationSettings
from fedkey_sim.workers.disk_store import DiskStore
from tests.samples import SENTENCES, users


def schedule(devices, cohort=24):
    return TaskSchedule(Task.WORD, users(devices), TaskSettings(cohort), SimulationSettings())


def test_a_small_fleet_is_ranked_by_hash():
    ranked = sorted(users(1315), key=lambda user: draw(0, "word", "cohort", 3, user))
    assert schedule(1315).cohort(3) == ranked[:24]


def test_a_large_fleet_takes_one_draw_for_each_place(monkeypatch):
    large, drawn, usual = schedule(100_000), [], TaskSchedule.draw
    monkeypatch.setattr(TaskSchedule, "draw", lambda *given: drawn.append(1) or usual(*given))
    assert len(set(large.cohort(1))) == len(drawn) == 24


def test_a_large_fleet_is_drawn_evenly_and_to_its_end():
    size = RANKED_UP_TO + 1000
    assert sorted(schedule(size, size + 1).cohort(1)) == sorted(users(size))
    found = schedule(size, 100)
    tenths = Counter(int(u[4:]) * 10 // size for n in range(1, 101) for u in found.cohort(n))
    assert all(900 < tenths[n] < 1100 for n in range(10))


def test_a_log_on_disk_reads_back_unchanged(monkeypatch):
    monkeypatch.setattr(population, "AT_ONCE", 37)
    rng, start = random.Random(0), datetime(2024, 3, 1)
    times = [None, *(start + timedelta(hours=n) for n in range(9))]
    log = [Entry(*map(rng.choice, (users(12), times, SENTENCES))) for _ in range(400)]
    with open_population(log) as people:
        assert list(people.users.items()) == list(by_user(log).items())
        assert people.entries() == entries_by_user(log)
        assert 0 < len(people.texts) < 12
        assert all(text == round_text(by_user(log)[user]) for user, text in people.texts.items())


def test_a_skim_gives_the_training_messages_and_filters_only_those_that_are_read(monkeypatch):
    typed = [f"my password is word{n}" if n % 7 else "▁" for n in range(300)] + SENTENCES[:30]
    histories, scanned = {"long": typed, "short": typed[-40:]}, []
    expected = {user: sorted(round_text(own).training) for user, own in histories.items()}
    with TemporaryFile() as file:
        texts = population.DeviceTexts(histories, file)
        assert {user: sorted(texts.skim(user)) for user in histories} == expected
        monkeypatch.setattr(messages, "secret_spans", lambda text: scanned.append(text) or [])
        next(iter(texts.skim("long")))
        assert sorted(texts["short"].training) == expected["short"]
    assert scanned == SENTENCES[29:30]


def test_a_shelf_holds_text_neither_in_memory_nor_in_clear(tmp_path):
    with (tmp_path / "shelf").open("w+b") as file:
        shelf = DiskStore(file)
        tracemalloc.start()
        for user in users(100):
            shelf.extend(user, [f"xylophone {user} " * 1000])
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        assert shelf["user7"] == ["xylophone user7 " * 1000]
    written = (tmp_path / "shelf").read_bytes()
    assert held < len(written) / 10
    assert b"xylophone" not in written


def test_the_benchmark_runs_both_fleets(tiny):
    log = (Entry("someone", None, f"we will see you at the park at {n} or so") for n in range(4000))
    settings = SimulationSettings(rounds=1, cohort=12, dropout=0, plain=True)
    found = scale.bench_scale(log, tiny, 1100, 4, settings)
    assert (found.small.devices, found.large.devices) == (1000, 1100)
    assert found.small.eligible < found.large.eligible
    assert found.ratio == found.large.round_seconds[0] / found.small.round_seconds[0]


def test_the_check_in_benchmark_has_all_its_devices_online(tiny):
    found = bench_check_ins(tiny, online=100, check_ins=20)
    assert (found.online, found.check_ins) == (100, 20)
