import csv
import runpy
from dataclasses import replace
from itertools import count

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from torch import nn

from fedkey_common.errors import InputError
from fedkey_protocol.rule_name import RuleName
from fedkey_protocol.rules.clipped import Clipped
from fedkey_protocol.rules.floats import FedAvg
from fedkey_protocol.secure_sum.server import SecureSum
from fedkey_server.aggregator import open_aggregator
from fedkey_server.settings import Settings
from fedkey_sim.rule_file import RuleFile
from fedkey_studies.federation import Federation, alone, central
from fedkey_studies.learner import Learner, Training
from fedkey_studies.metrics import accuracy
from fedkey_studies.task import Examples, Task
from tests import ROOT
from tests.samples import write_log

FAST = Training(rate=0.5)


def points(count, seed):
    inputs = torch.randn(count, 4, generator=torch.Generator().manual_seed(seed))
    return Examples(inputs, (inputs[:, 0] > inputs[:, 1]).long())


TEST = points(200, 100)


def learner(sizes, model=lambda: nn.Linear(4, 2), public=True):
    users = [points(size, seed) for seed, size in enumerate(sizes)]
    stand_ins = [points(20, 99)] if public else []
    return Learner(Task(model, nn.functional.cross_entropy, accuracy, users, stand_ins))


def perfect():
    model = nn.Linear(4, 2, bias=False)
    model.weight.data = torch.tensor([[0, 0.1, 0, 0], [0.1, 0, 0, 0]])
    return model


class Backwards(Federation):
    def update(self, weights, user, rng):
        return super().update(weights, Examples(user.inputs, 1 - user.targets), rng)


@pytest.mark.parametrize(("sizes", "secure"), [([3, 9000, 5000], 0), ([5, 40] * 6, 12)])
def test_a_round_of_one_full_batch_is_a_central_step(sizes, secure, monkeypatch):
    uploads, take = [], SecureSum.take_upload
    monkeypatch.setattr(SecureSum, "take_upload", lambda *a: uploads.append(take(*a)))
    it, how = learner(sizes), Training(batch=20_000, max_gradient_norm=None)
    weights = Federation(it, rounds=1, training=how, gate=False).run()
    assert_allclose(weights, central(it, how), atol=3e-5)
    assert len(uploads) == secure


@pytest.mark.parametrize("rule", sorted(set(RuleName) - {RuleName.KEEPDROP}))
def test_each_rule_learns_through_the_gate(rule):
    it = learner([20] * 4)
    trained = Federation(it, rule, rounds=12, training=FAST, pace=5).train()
    assert it.score(trained.weights, TEST) > 85 > it.score(it.start, TEST)
    assert [decision.round for decision in trained.decisions] == [5, 10, 12]
    assert trained.rounds[11].loss < trained.rounds[0].loss


def test_the_secure_sum_gives_the_plain_weights_and_votes():
    secure = Federation(learner([20] * 12), RuleName.SIGNED, rounds=1, pace=50)
    over_http, plain = secure.train(), replace(secure, plain=True).train()
    assert not np.array_equal(plain.weights, secure.learner.start)
    assert_array_equal(over_http.weights, plain.weights)
    assert over_http.decisions == plain.decisions


@pytest.mark.parametrize(("size", "public", "reason"), [(40, 0, "held-back"), (9, 1, "guard")])
def test_the_gate_keeps_a_model_from_getting_worse(size, public, reason, caplog):
    it = learner([size] * 4, perfect, public)
    harmful = Backwards(it, rounds=2, training=FAST)
    trained = harmful.train()
    assert reason in trained.decisions[0].refused
    assert_array_equal(trained.weights, it.start)
    assert "released nothing" in caplog.text
    assert it.score(replace(harmful, gate=False).run(), TEST) < 50


def test_the_gate_judges_a_regression_by_its_loss():
    inputs = [points(30, seed).inputs for seed in range(4)]
    users = [Examples(each, each.sum(1, keepdim=True)) for each in inputs]
    it = Learner(Task(lambda: nn.Linear(4, 1), nn.functional.mse_loss, accuracy, users))
    (decision,) = Federation(it, rounds=4, training=FAST).train().decisions
    assert decision.wins > 3 * decision.losses


def test_no_device_trains_on_what_it_scores():
    seen = []

    class Watched(Federation):
        def update(self, weights, user, rng):
            seen.append(user.inputs)
            return super().update(weights, user, rng)

    it = learner([20])
    Watched(it, rounds=1).run()
    assert_array_equal(*seen, np.delete(it.task.users[0].inputs.numpy(), [9, 19], axis=0))


def test_groups_outvote_a_user_who_wrecks_the_mean():
    class Wrecked(Federation):
        def update(self, weights, user, rng):
            honest = super().update(weights, user, rng)
            is_cheat = user is self.learner.task.users[0]
            return honest._replace(delta=honest.delta * 0 + is_cheat)

    it = learner([4] * 48)
    grouped = Wrecked(it, rounds=1, cohort_size=48, gate=False, plain=True)
    assert_array_equal(grouped.run(), it.start)
    assert_allclose(replace(grouped, groups=1).run(), it.start + 1 / 48, atol=1e-5)


def test_a_privacy_budget_lasts_the_run_and_its_noise_is_real():
    private = Federation(learner([20] * 20), rounds=3, cohort_size=12, epsilon=4, plain=True)
    noisy = [], []
    for weights in noisy:
        trained = private.train(after_round=lambda _, after, seen=weights: seen.append(after))
        assert [row.submitted for row in trained.rounds] == [12] * 5
        assert trained.guarantee.epsilon == pytest.approx(4, abs=0.002)
    assert not np.array_equal(*noisy)


def test_a_stopped_run_resumes_to_the_same_weights_and_rounds(tmp_path):
    def stop(number, weights):
        if number == 6:
            raise KeyboardInterrupt

    federation = Federation(learner([20] * 4), RuleName.SIGNED, 7, cohort_size=3, decay=True)
    with pytest.raises(KeyboardInterrupt):
        federation.train(tmp_path, stop)
    resumed, whole = federation.train(tmp_path), federation.train()
    assert_array_equal(resumed.weights, whole.weights)
    assert resumed[1:] == whole[1:]
    rows = list(csv.DictReader((tmp_path / "rounds.csv").read_text().splitlines()))
    assert [bool(row["loss"]) for row in rows] == [True] * 7 + [False] * 2
    with pytest.raises(ValueError, match="differs in: rounds, examples"):
        replace(federation, rounds=9, learner=learner([21] * 4)).run(tmp_path)
    real = open_aggregator(Settings(tmp_path / "aggregator"), None, count().__next__)
    with pytest.raises(InputError, match="researcher's own model"), real:
        pass


def test_a_run_without_a_last_round_can_be_made_longer(tmp_path):
    whole = Federation(learner([20] * 4), rounds=4, cohort_size=3, gate=False)
    replace(whole, rounds=2).run(tmp_path)
    assert_array_equal(whole.run(tmp_path), whole.run())


def test_a_rule_of_ones_own_keeps_state_on_each_device():
    turns = []

    class Counting(FedAvg):
        def encode(self, update, u):
            update.state["turns"] = update.state.get("turns", np.zeros(1)) + 1
            turns.append(update.state["turns"].item())
            return super().encode(update, u)

    Federation(learner([5, 5]), Counting(), rounds=3, gate=False).run()
    assert turns == [1, 1, 2, 2, 3, 3]


@pytest.mark.parametrize(
    ("options", "methods", "message"),
    [
        ({"epsilon": 4, "rule": RuleName.FEDAVG}, {}, "needs the rule clipped"),
        ({"epsilon": 4}, {"cohort": print}, "do not override"),
        ({}, {"mean": print}, "sees no single update"),
        ({"rounds": 0}, {}, "at least one round"),
        ({"rounds": 2.5}, {}, "are ints"),
        ({"pace": float("nan")}, {}, "`pace` must be"),
        ({"rule": FedAvg}, {}, "an instance of `Rule`"),
        ({"epsilon": 4}, {}, "at least 12 users"),
    ],
)
def test_what_cannot_work_is_refused_at_once(options, methods, message):
    with pytest.raises(ValueError, match=message):
        type("Own", (Federation,), methods)(learner([5]), **options)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Training(rate=float("nan")), "must be finite"),
        (lambda: Training(epochs=0), "at least 1"),
        (lambda: learner([5], nn.Linear(4, 2)), "must make the module"),
        (lambda: learner([5], lambda: nn.Linear(4, 2).double()), "in float32"),
        (lambda: learner([5], lambda: nn.Linear(4, 2).requires_grad_(False)), "require a gradient"),
        (lambda: Task(perfect, None, None, [(TEST.inputs, TEST.targets)]), "of two tensors"),
        (lambda: Task(perfect, None, None, [Examples(TEST.inputs, TEST.targets[:3])]), "3 targets"),
    ],
)
def test_a_mistake_in_a_task_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_a_rule_of_ones_own_is_checked_and_may_be_a_file_or_private():
    class Unrounded(FedAvg):
        def encode(self, update, u):
            return update.delta

    class Mine(Clipped): ...

    it = learner([20] * 12)
    once = Federation(it, rounds=1, gate=False, plain=True)
    with pytest.raises(InputError, match="Unrounded: `encode` must give an integer"):
        replace(once, rule=Unrounded()).run()
    top_k = replace(once, rule=RuleFile.read(ROOT / "examples/top_k.py")).run()
    assert 0 < np.count_nonzero(top_k != it.start) < it.size == sum(once.run() != it.start)
    with pytest.raises(InputError, match="needs a method `sensitivity"):
        replace(once, rule=FedAvg(), epsilon=4)
    private = replace(once, rule=Mine(), epsilon=4).train()
    assert private.guarantee.epsilon == pytest.approx(4, abs=0.002)
    assert not np.array_equal(private.weights, it.start)


def test_another_run_in_the_folder_is_kept(tmp_path):
    federation = Federation(learner([5], public=False), rounds=1, gate=False)
    (tmp_path / "rounds.csv").write_text("a simulation's")
    with pytest.raises(ValueError, match="no federation's"):
        federation.run(tmp_path)
    federation.run(str(tmp_path / "own"))
    with pytest.raises(ValueError, match="differs in: optimizer"):
        replace(federation, training=Training(optimizer=torch.optim.Adam)).run(tmp_path / "own")


def test_the_example_federates_a_language_model_on_a_log(tmp_path, tiny):
    example = runpy.run_path(str(ROOT / "examples/own_language_model.py"))
    log = write_log(tmp_path / "log.jsonl", list("abcde"))
    before, after = example["train"]([log], tmp_path / "out", tiny, rounds=4)
    assert after > before + 5


def test_the_pull_keeps_a_user_nearer_the_start():
    it, how = learner([64]), Training(epochs=3)
    [free] = alone(it, how)
    held = it.train(it.start, it.task.users[0], how, np.random.default_rng(0), pull=5)
    assert np.linalg.norm(held - it.start) < np.linalg.norm(free - it.start) / 2
