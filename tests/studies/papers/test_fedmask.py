from functools import partial

import numpy as np
import pytest
import torch
from numpy.testing import assert_array_equal

from fedkey_common.errors import InputError
from fedkey_studies.bits.top_k import keep_largest
from fedkey_studies.models.recurrent import Lstm, in_rows
from fedkey_studies.papers.fedmask.fleet import MaskFleet, aggregate
from tests.studies.commands import study
from tests.studies.plays import write_play


def fleet():
    users = [in_rows([n * step % 7 for n in range(200)], 10) for step in (1, 2, 3)]
    return MaskFleet(partial(Lstm, 7, 4, 10, 10), users, seed=0)


def test_only_elements_that_two_devices_hold_are_aggregated():
    masks = np.array([[1, 1, 1, 0, 1], [1, 0, 1, 0, 0], [0, 0, 1, 1, 1]], bool)
    holds = np.array([[1, 1, 1, 1, 1], [1, 1, 0, 1, 1], [1, 1, 0, 0, 0]], bool)
    decided, bits = aggregate(masks, holds)
    assert decided.tolist() == [True, True, False, True, False]
    assert bits[decided].tolist() == [True, False, False]


def test_top_k_keeps_the_largest_tenth():
    delta = np.array([*range(18), -30, 19], np.float32)
    assert keep_largest(delta, 0.1).tolist() == [0] * 18 + [-30, 19]


def test_a_devices_small_model_is_its_mask_over_the_frozen_weights(tmp_path):
    it, symbols = fleet(), torch.arange(7)[None]
    it.run(rounds=2, cohort=3, folder=tmp_path)
    masked, untrained = it.model(1), fleet().model(1)
    small = masked.compact()
    assert small.upper.hidden_size == 8
    torch.testing.assert_close(small(symbols), masked(symbols))
    torch.testing.assert_close(masked.dense.state_dict(), untrained.dense.state_dict())
    assert len(it.message(1)) == -(-(7 * 4 + 40 * 14 + 32 * 18 + 7 * 8) // 8)


def test_an_interrupted_fleet_resumes_to_the_same_masks(tmp_path, tmp_path_factory):
    whole, resumed = fleet(), fleet()
    whole.run(4, 2, tmp_path_factory.mktemp("whole"))
    fleet().run(1, 2, tmp_path)
    resumed.run(4, 2, tmp_path)
    assert_array_equal(resumed.masks, whole.masks)
    assert_array_equal(resumed.units, whole.units)


def test_a_tiny_run(tmp_path, monkeypatch):
    monkeypatch.setattr("fedkey_studies.papers.fedmask.methods.TIMINGS", 3)
    command = "fedmask", "--data", write_play(tmp_path, "ABC", 70), "--out", tmp_path / "out"
    with pytest.raises(InputError, match="only 3 speakers"):
        study(*command)
    methods, beside = study(*command, "--rounds", 3, "--cohort", 3, "--units", 16).tables
    assert all(row[1] > 6 for row in methods.rows)  # chance is 2%
    assert methods.cell("FedAvg", "Bytes up") > 32 * methods.cell("FedMask", "Bytes up")
    assert methods.cell("FedMask", "Weights run") < methods.cell("FedAvg", "Weights run")
    assert beside.cell("Accuracy, %", "Ours") == methods.cell("FedMask", "Accuracy, %")
