from contextlib import contextmanager
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

from fedkey_common.errors import InputError
from fedkey_protocol.errors import PeerError
from fedkey_protocol.messages import Step
from fedkey_protocol.secure_sum.device import SecureDevice
from fedkey_server.admin.commands import Admin
from fedkey_server.hooks import CHEAP_PASSWORDS, SimulationHooks
from fedkey_studies.learner import Learner, Training
from fedkey_studies.metrics import accuracy
from fedkey_studies.models.recurrent import Lstm, in_rows, next_symbol_loss
from fedkey_studies.papers.lstm import TASK, weights_in
from fedkey_studies.papers.lstm.aggregator import serving
from fedkey_studies.papers.lstm.client import Participant
from fedkey_studies.task import Task
from tests.studies.commands import study
from tests.studies.plays import write_play

MODEL = partial(Lstm, 7, 4, 4, 4)
TEXTS = [in_rows([n * step % 7 for n in range(41)], 10) for step in (1, 2, 3)]


@pytest.fixture(autouse=True)
def cheap_passwords(monkeypatch):
    cheap = partial(SimulationHooks, password_cost=CHEAP_PASSWORDS)
    monkeypatch.setattr("fedkey_studies.papers.lstm.aggregator.SimulationHooks", cheap)


@pytest.fixture
def learner():
    return Learner(Task(MODEL, next_symbol_loss, accuracy, TEXTS))


@contextmanager
def three_clients(folder, start):
    """Yields the aggregator, and a function that takes them all through a step."""
    with serving(folder, start) as server:
        clients = [Participant(MODEL) for _ in TEXTS]
        invites = Admin.of(server).invite(3, 60)
        for client, invite, text in zip(clients, invites, TEXTS, strict=True):
            assert invite.server.startswith("https://127.0.0.1")
            client.sign_in(invite, text)
            client.check_in(Training(), np.random.default_rng(0))

        def step():
            for client in clients:
                client.step()
            server.tick()

        yield server, step


def test_a_round_averages_the_three_models_and_outlives_a_restart(tmp_path, learner):
    with three_clients(tmp_path, learner.start) as (_, step):
        for _ in Step:
            step()
    own = [learner.train(learner.start, it, Training(), np.random.default_rng(0)) for it in TEXTS]
    with serving(tmp_path, learner.start) as server:
        assert server.plan(TASK).number == 2
        assert_allclose(weights_in(server.training_weights(TASK)), np.mean(own, 0), atol=1e-6)


def test_a_device_that_has_not_consented_refuses(tmp_path, learner, monkeypatch):
    monkeypatch.setattr(
        "fedkey_studies.papers.lstm.client.SecureDevice", lambda plan, floor: SecureDevice(plan)
    )
    with three_clients(tmp_path, learner.start) as (_, step):
        step()
        with pytest.raises(PeerError, match="a group of 3 is below the floor of 12"):
            step()


def test_an_aggregator_that_has_not_consented_forms_no_group(tmp_path, learner, monkeypatch):
    monkeypatch.setattr(
        "fedkey_studies.papers.lstm.aggregator.SimulationHooks",
        lambda min_survivors, **rest: SimulationHooks(password_cost=CHEAP_PASSWORDS, **rest),
    )
    with three_clients(tmp_path, learner.start) as (server, step):
        begun = server.plan(TASK)
        step()
        assert (server.plan(TASK).number, server.status().tasks[TASK].needed) == (1, 12)
        assert server.plan(TASK).id != begun.id


def test_a_tiny_run(tmp_path):
    command = "lstm", "--data", write_play(tmp_path, "ABC", 30), "--out", tmp_path / "out"
    with pytest.raises(InputError, match="needs 3 speakers"):
        study(*command)
    with pytest.raises(InputError, match="downloads at most"):
        study(*command, "--words", 80, "--units", 2000)
    (table,) = study(*command, "--words", 80, "--units", 64, "--rounds", 6).tables
    assert table.cell("Training", "Ours") > table.cell("Training", "Always the commonest word")
    assert table.cell("Training", "Ours") > table.cell("Held out", "Ours")
