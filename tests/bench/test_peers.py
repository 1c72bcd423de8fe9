import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from safetensors.numpy import load_file

from fedkey_bench.peers import environments
from fedkey_bench.peers.environments import PINS, Environment, PeerUnavailableError
from fedkey_bench.peers.fleet import bench_fleet, write_rounds
from fedkey_bench.peers.one_token import bench_token
from fedkey_bench.peers.pairing import Side, compare, in_turn
from fedkey_bench.peers.secagg import bench_secagg
from fedkey_bench.peers.timed_sum import TimedSum
from fedkey_bench.peers.train import bench_train
from fedkey_bench.peers.work import write_job
from fedkey_device.federated.contribution import Work, train
from fedkey_device.store import round_text
from fedkey_models.format.layout import Task
from fedkey_models.training.withholding import update_weight
from fedkey_peers import torch_token, torch_train
from fedkey_peers.turns import update_file
from fedkey_protocol.rule_name import RuleName
from fedkey_sim.fleet.plain import PlainFleet
from fedkey_sim.fleet.schedule import plan_tasks
from fedkey_sim.settings import SimulationSettings
from tests.samples import SENTENCES, typed_by, users


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)
    monkeypatch.setenv("FLWR_TELEMETRY_ENABLED", "1")
    return lambda entry: Side(entry, "stand_in", entry)


def test_ratios_are_taken_pair_by_pair():
    drifting = compare("", "", "", ours=[1, 10, 100], theirs=[4, 20, 300])
    assert (drifting.median, drifting.lowest, drifting.highest) == (3, 2, 4)
    between = compare("", "", "", ours=[1, 2], theirs=[8])
    assert (between.lowest, between.highest, between.pairs) == (4, 8, 2)


def test_sides_alternate_after_warming_up_with_telemetry_off(stand_in, tmp_path):
    first, second = stand_in("first"), stand_in("second")
    found = in_turn(tmp_path, {first: 3, second: 2})
    assert (tmp_path / "order").read_text() == "abababa"
    assert [it["turns_so_far"] for it in found[first]] == [3, 5, 7]
    assert [it["on"] for it in found[second]] == [0, 0]


def test_a_sides_children_count_towards_its_processor_time(stand_in, tmp_path):
    ((figures,),) = in_turn(tmp_path, {stand_in("with_a_child"): 1}, warm_up=0).values()
    assert figures["processor"] >= 0.08


def test_a_side_that_fails_is_named_with_its_last_words(stand_in, tmp_path):
    with pytest.raises(ChildProcessError, match=r"(?s)failing stopped.*ZeroDivisionError"):
        in_turn(tmp_path, {stand_in("first"): 1, stand_in("failing"): 1})


def test_the_secure_sums_benchmark_pairs_each_cost(stand_in, monkeypatch):
    monkeypatch.setattr("fedkey_bench.peers.secagg.GROWTH", stand_in("secure_sum"))
    found = bench_secagg(80_000, 20, repeats=1, peer=stand_in("secure_sum")._replace(name="Peer"))
    ratios = {it.cost: it for it in found.ratios if it.peer == "Peer"}
    assert (found.dropping, found.neighbours) == (2, 19)
    assert [it.theirs for it in ratios.values()] == [2000, 30, 8] * 2
    for name, bits in ("Masks", 5), ("Floats", 27):  # and about 5 kB of keys and shares
        assert 0.004 < ratios[f"{name}: upload"].ours - bits / 100 < 0.006


def test_a_few_devices_send_what_all_would():
    whole, few = (TimedSum(RuleName.SIGNED, 1000, 20) for _ in range(2))
    assert few.few_devices()["upload"] == pytest.approx(whole.whole_round(2)["upload"], abs=5)


def test_peers_learn_what_the_simulators_devices_learn(tiny, tmp_path):
    texts = {user: round_text(typed_by(user)) for user in users(12)}
    settings = SimulationSettings(rounds=1, cohort=12, dropout=0)
    (tokens,) = write_rounds(tmp_path, tiny, texts, settings)
    assert torch_train.train(tmp_path, "float32")["tokens"] == tokens
    schedule = plan_tasks(texts, 12, tiny.tokenizer, settings)[Task.WORD]
    plan = SimpleNamespace(task="word", rule=RuleName.SIGNED, training="model")
    layout = tiny.layout(Task.WORD)
    aggregator = SimpleNamespace(release=tiny, settings=SimpleNamespace(data=tmp_path))
    fleet = PlainFleet(aggregator, None, None, texts)
    for seat, user in enumerate(schedule.cohort(1)):
        given = fleet._assign(schedule, 1, user)
        ours = train(Work(plan, {"model": tiny}, given.text, given.rng(), seat, 12, b""))
        theirs = layout.flatten(load_file(tmp_path / update_file("float32", seat)))
        assert_allclose(update_weight(Task.WORD, ours.lessons) * theirs, ours.delta, atol=1e-4)


def test_a_fleet_is_not_compared_with_a_peer_that_trained_on_less(tiny, stand_in):
    texts = {user: round_text(typed_by(user, 10)) for user in users(12)}
    with pytest.raises(ChildProcessError, match="idle_fleet did not train on every"):
        bench_fleet(
            tiny, texts, rounds=1, cohort=12, pairs=[(stand_in("first"), stand_in("idle_fleet"))]
        )


def test_our_side_learns_and_guesses(tiny):
    trained = bench_train(tiny, [SENTENCES[:100] * 2], 1, peers=())
    assert trained.sides["fedkey"].top3 > trained.top3_before
    assert bench_token(tiny, SENTENCES[:9], 1, peers=()).guessed["fedkey"] > 0


@torch.inference_mode()
def test_the_eager_peer_scores_a_token_as_the_keyboard_does(base, tmp_path):
    tokens = [token for text in SENTENCES[:2] for token in base.tokenizer.encode(text)][:-2]
    write_job(tmp_path, base)
    step, state = torch_token.eager_step(tmp_path, False), (torch.ones(1, 672), torch.ones(1, 96))
    for token in tokens:
        logits, *state = step(torch.tensor([token]), *state)
    ours = base.network(Task.WORD).read_one(tokens).logits
    assert np.abs(logits.numpy() - ours).mean() < 0.1


def test_an_environment_is_kept_only_when_its_installation_succeeds(tmp_path, monkeypatch):
    environment, commands, statuses = Environment(("peer==1",)), [], iter([0, 1, 0, 0])

    def run(command, **_):
        commands.append(command)
        environment.folder.mkdir(exist_ok=True)
        return subprocess.CompletedProcess(command, next(statuses), "", "no route")

    monkeypatch.setattr(environments, "user_cache_path", lambda name: tmp_path)
    monkeypatch.setattr(subprocess, "run", run)
    with pytest.raises(PeerUnavailableError, match="peer==1:\nno route"):
        environment.install()
    environment.install()
    environment.install()
    assert [command[2] for command in commands] == ["venv", "pip", "venv", "pip"]


def test_the_pins_hold_every_peer_at_its_version():
    pinned = [line.split()[0] for line in PINS.read_text().splitlines()]
    for it in environments.ALL:
        assert f"{it.requirements[0].split('==')[0].split('[')[0]}=={it.version}" in pinned
