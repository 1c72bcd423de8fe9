from fedkey_bench.decay import bench_decay
from fedkey_server.settings import TaskSettings
from fedkey_sim.benchmark import is_held_out
from tests.samples import typed_by, users

PHRASE = "the dog is going to the beach"


def typing(count):
    return {user: typed_by(user, planted=PHRASE) for user in users(count)}


def test_the_curve_follows_training_and_the_gate_at_a_constant_rate(tiny, monkeypatch):
    monkeypatch.setattr("fedkey_bench.decay.POINTS", 2)
    found = bench_decay(typing(40), tiny, rounds=12, workers=2)
    start, frozen, end = found.curve
    assert [point.round for point in found.curve] == [0, 6, 12]
    assert frozen.release == start.release
    assert end.training.top3 > start.training.top3
    assert (found.released, found.pace) == (1, TaskSettings().pace_at(1))


def test_the_benchmarks_held_out_users_change_nothing(tiny):
    everyone = typing(40)
    others = {user: typed for user, typed in everyone.items() if not is_held_out(user)}
    assert len(others) < len(everyone)
    assert bench_decay(everyone, tiny, 1, 1) == bench_decay(others, tiny, 1, 2)
