import numpy as np
import pytest

from fedkey_device.federated.client import Refused
from fedkey_device.federated.round import Device
from fedkey_device.store import round_text
from fedkey_models.format.layout import Task
from fedkey_models.format.manifest import graph_files
from fedkey_models.inference.network import softmax
from fedkey_protocol.errors import PeerError
from fedkey_protocol.messages import Step
from fedkey_protocol.rule_name import RuleName
from fedkey_server.privacy.randomness import RandomSource
from fedkey_server.settings import TaskSettings
from fedkey_server.storage.tables import Decision, Progress, RoundRecord
from tests.server.service import running

PHRASE = "the dog is going to the beach"


def rows(service, table):
    return service.rows(table, task=Task.WORD)


@pytest.mark.slow
def test_a_fleet_learns_a_planted_phrase_that_no_request_shows(start, tiny):
    settings = TaskSettings(cohort=14, rounds=5, pace=5, guard_margin=1)
    service = start(word=settings, shortlist=tiny.manifest.vocabulary)
    bodies = []
    service.http.event_hooks["request"] = [
        lambda request: bodies.append(
            f"{request.url}{request.headers.raw}".encode() + request.read()
        )
    ]
    devices = service.devices(14, planted=PHRASE)
    while service.aggregator.plan(Task.WORD):
        service.run_round(devices, dropping={Step.SUBMIT: 1})
    devices[0].update()
    *context, last = tiny.tokenizer.encode(PHRASE)
    before, after = (
        softmax(bundle.network(Task.WORD).read_one(context).logits[0])[last]
        for bundle in (tiny, devices[0].bundle)
    )
    assert after > 2 * before
    sent = b"".join(bodies).lower()
    tokens = np.array(tiny.tokenizer.encode(PHRASE)[1:])
    assert len(sent) > 5e5
    assert not [
        x for x in (b"the beach", b"the beach".hex().encode(), tokens.tobytes()) if x in sent
    ]


@pytest.mark.slow
@pytest.mark.parametrize("rule", RuleName)
def test_every_rule_moves_the_model_through_the_secure_sum(start, tiny, rule):
    service = start(rule=rule, word=TaskSettings(cohort=16, rounds=1))
    service.run_round(service.devices(16), dropping=dict.fromkeys(Step, 1))
    (record,) = rows(service, RoundRecord)
    assert (record.advertised, record.shared, record.submitted, record.revealed) == (15, 14, 13, 12)
    assert service.aggregator.training_weights(Task.WORD) != tiny.files[Task.WORD.weights_file]


@pytest.mark.slow
@pytest.mark.parametrize("step", list(Step)[1:])
def test_an_abandoned_round_changes_nothing_and_the_next_one_runs(service, step):
    devices, before = service.devices(14), service.aggregator.training_weights(Task.WORD)
    service.run_round(devices, dropping={step: 5})
    assert service.aggregator.training_weights(Task.WORD) == before
    service.run_round(devices)
    assert [bool(row.abandoned) for row in rows(service, RoundRecord)] == [True, False]


@pytest.mark.slow
def test_a_large_cohort_is_summed_in_groups(start):
    service = start(group_size=13, word=TaskSettings(cohort=26), seed=0)
    drawn = RandomSource(0, Task.WORD, 1).shuffled("groups", service.devices(26))
    service.run_round(drawn, dropping={Step.SUBMIT: 3})
    (record,) = rows(service, RoundRecord)
    assert (record.abandoned, record.submitted, record.revealed) == (None, 23, 12)


def test_a_device_with_too_little_text_stays_out_whatever_the_plan_says(service):
    (device,) = service.devices(1)
    device.text = round_text(["hello there"])
    device.update()
    plan = device.client.check_in([Task.WORD])
    assert plan.min_lessons == 0
    assert not device.tasks(service.aggregator.status())
    with pytest.raises(PeerError, match="too little text"):
        device.join(plan)


def test_a_device_takes_a_releases_weights_and_never_its_graphs(tmp_path, tiny, base, monkeypatch):
    monkeypatch.setattr("fedkey_server.training.state.check", lambda bundle: None)
    with running(
        tmp_path,
        tiny.with_files(dict.fromkeys([task.training_graph for task in tiny.tasks], b"crafted")),
    ) as service:
        device = Device(service.enrol("ann"), round_text([]))
        device.update()
    assert device.bundle.files == tiny.files | {
        name: base.files[name] for name in graph_files(tiny.tasks)
    }


def test_the_master_weights_cannot_be_downloaded(service):
    with pytest.raises(Refused, match="404"):
        service.enrol("ann").file(rows(service, Progress)[0].master)


@pytest.mark.slow
def test_the_gate_refuses_harm_and_returns_to_the_last_release(start, tiny):
    settings = TaskSettings(cohort=12, gate_rounds=1, pace=-50, guard_margin=0.01)
    service = start(word=settings, shortlist=tiny.manifest.vocabulary)
    devices = service.devices(12)
    for device in devices:  # The same rounding in every run gives the same verdicts.
        device.rounding_key = lambda secure: bytes([secure.seat // 2]) * 32
    for _ in range(4):
        service.run_round(devices)
    assert [bool(decision.refused) for decision in rows(service, Decision)] == [True] * 3
    assert service.aggregator.release.manifest == tiny.manifest
    restored = tiny.with_files(
        {Task.WORD.weights_file: service.aggregator.training_weights(Task.WORD)}
    )
    assert np.allclose(restored.weights(Task.WORD), tiny.weights(Task.WORD), atol=1e-6)
