"""A third task and another architecture need new files only, and no edit to the engine."""

import pickle

import numpy as np
import pytest

from fedkey_common.errors import InputError
from fedkey_device.store import round_text
from fedkey_models.bundle import Bundle, Manifest
from fedkey_models.format.layout import Task
from fedkey_models.format.validation import check
from fedkey_models.format.weights import quantize
from fedkey_models.scoring import hits
from fedkey_models.training.local import choose_text
from fedkey_server.settings import TaskSettings
from fedkey_server.storage.tables import Decision
from tests.server.service import running
from tests.toy_model import WIDTH, question_task, toy_bundle

MESSAGES = ["what time is it?", "see you soon", "where are you?", "that is good"]


@pytest.fixture
def question():
    with question_task() as task:
        yield task


@pytest.fixture
def toy(tiny, question, tmp_path):
    toy_bundle(tiny).save(tmp_path / "toy")
    return Bundle.load(tmp_path / "toy")


def test_the_toy_bundle_loads_and_passes_the_checks(toy, question):
    assert toy.tasks == (Task.WORD, Task.EMOJI, question)
    assert pickle.loads(pickle.dumps(question)) is question
    check(toy)
    with pytest.raises(InputError, match="needs a CIFG"):
        toy.cifg(Task.WORD)


@pytest.mark.parametrize("name", ["word", "emoji", "question"])
def test_local_training_teaches_every_task(toy, name):
    task, rng = Task(name), np.random.default_rng(0)
    messages = [*MESSAGES, f"good {toy.tokenizer.emoji[-1]}"]
    weights = toy.weights(task)
    for _ in range(60):
        stream, _ = choose_text(task, messages * 20, toy.tokenizer, rng)
        weights += toy.trainer(task).train(weights, stream, rng)
    trained = toy.with_files({task.weights_file: quantize(toy.layout(task), weights)})
    # Three suggestions cannot hold all five first words, so the word model must miss some.
    assert hits(trained, task, messages).mean() > max(0.7, hits(toy, task, messages).mean())


def test_rare_rows_are_withheld_wherever_the_layout_puts_them(toy):
    shared = toy.layout(Task.WORD).split(toy.shared(Task.WORD))
    common = toy.tokenizer.frequency >= 3e-4
    assert 0 < common.sum() < len(common)
    assert shared["offset"].tolist() == common.tolist()
    assert (shared["table"].sum(axis=1) == WIDTH * common).all()
    assert (shared["readout"] == shared["table"]).all()


@pytest.mark.slow
def test_the_aggregator_trains_scores_and_releases_the_third_task(toy, question, tmp_path):
    settings = TaskSettings(cohort=12, rounds=1, gate_rounds=1, pace=30, guard_margin=1)
    # Every message is different, so that each device holds some back for the gate.
    typed = [f"{message[:-1]} {n}{message[-1]}" for n in range(20) for message in MESSAGES]
    with running(tmp_path / "data", toy, tasks={question: settings}) as service:
        devices = service.devices(12)
        for device in devices:
            device.text = round_text(typed)
            assert question in device.tasks(service.aggregator.status())
        while service.aggregator.plan(question):
            service.run_round(devices, question)
        devices[0].update()
        (decision,) = service.rows(Decision, task=question)
    assert decision.wins > decision.losses
    before, after = (hits(bundle, question, MESSAGES) for bundle in (toy, devices[0].bundle))
    assert after.sum() > before.sum()


def test_a_program_without_the_task_refuses_the_bundle_but_can_follow_its_releases(tiny):
    with question_task():
        data = toy_bundle(tiny).manifest.encode()
    with pytest.raises(InputError, match="does not know the task 'question'"):
        Manifest.parse(data, "toy")
    followed = Manifest.parse(data, "toy", only=tiny.tasks)
    assert tuple(followed.layouts) == tiny.tasks
    assert followed.files.keys() == tiny.files.keys()
