from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from torch import nn

from fedkey_protocol.rule_name import RuleName
from fedkey_protocol.secure_sum.server import SecureSum
from fedkey_studies.federation import Federation, alone, central
from fedkey_studies.learner import Learner, Training
from fedkey_studies.metrics import accuracy
from fedkey_studies.task import Examples, Task


def points(count, seed):
    inputs = torch.randn(count, 4, generator=torch.Generator().manual_seed(seed))
    return Examples(inputs, (inputs[:, 0] > inputs[:, 1]).long())


def learner(sizes):
    users = [points(size, seed) for seed, size in enumerate(sizes)]
    loss = nn.functional.cross_entropy
    return Learner(Task(lambda: nn.Linear(4, 2), loss, accuracy, users, [points(20, 99)]))


@pytest.mark.parametrize(("sizes", "secure"), [([3, 9000, 5000], 0), ([5, 40] * 6, 12)])
def test_a_round_of_one_full_batch_is_a_central_step(sizes, secure, monkeypatch):
    uploads, take = [], SecureSum.take_upload
    monkeypatch.setattr(SecureSum, "take_upload", lambda *a: uploads.append(take(*a)))
    it, how = learner(sizes), Training(batch=20_000, max_gradient_norm=None)
    assert_allclose(Federation(it, rounds=1, training=how).run(), central(it, how), atol=3e-5)
    assert len(uploads) == secure


@pytest.mark.parametrize("rule", sorted(set(RuleName) - {RuleName.FEDMASK, RuleName.CLIPPED}))
def test_each_rule_learns(rule):
    it, test = learner([20] * 4), points(200, 100)
    whole = Federation(it, rule, rounds=12, training=Training(rate=0.5), pace=5)
    assert it.score(whole.run(), test) > 85 > it.score(it.start, test)


def test_a_run_resumes_to_the_same_weights(tmp_path):
    whole = Federation(learner([20] * 4), RuleName.SIGNED, rounds=4, cohort_size=3)
    replace(whole, rounds=2).run(tmp_path)
    assert_array_equal(whole.run(tmp_path), whole.run())


def test_the_pull_keeps_a_user_nearer_the_start():
    it, how = learner([64]), Training(epochs=3)
    [free] = alone(it, how)
    held = it.train(it.start, it.task.users[0], how, np.random.default_rng(0), pull=5)
    assert np.linalg.norm(held - it.start) < np.linalg.norm(free - it.start) / 2
