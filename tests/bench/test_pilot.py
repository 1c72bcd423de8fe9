import pytest

from fedkey_bench.pilot.nights import bench_pilot
from fedkey_bench.pilot.scenario import Scenario
from fedkey_sim.logs import by_user, read_logs


@pytest.fixture(scope="module")
def people():
    return by_user(read_logs([]))


@pytest.mark.slow
def test_thirty_phones_of_which_one_is_broken_have_a_release_within_three_nights(people, tiny):
    found = bench_pilot(people, tiny, Scenario(nights=3), seeds=1)
    (run,) = found.runs
    assert found.nights_to_first_release in (1, 2, 3)
    assert run.rounds["word"] >= 10
    assert run.failed_rounds > 0
    assert run.sound_left_out == 0


@pytest.mark.slow
def test_fewer_phones_than_a_sum_needs_never_finish_a_round(people, tiny):
    found = bench_pilot(people, tiny, Scenario(phones=11, charging=1, nights=1), seeds=1)
    assert found.nights_to_first_release is None
    assert set(found.runs[0].rounds.values()) == {0}
