from functools import partial

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

from fedkey_common.errors import InputError
from fedkey_sim.top_k import keep_largest
from fedkey_studies.data.shakespeare import read_speakers
from fedkey_studies.models.recurrent import Lstm, in_rows
from fedkey_studies.papers.fedmask import FedMaskStudy
from fedkey_studies.papers.fedmask.fleet import FedMask, FedPm
from tests.studies.commands import study
from tests.studies.plays import write_play


def fleet(kind):
    users = [in_rows([n * step % 7 for n in range(200)], 10) for step in (1, 2, 3)]
    return kind(partial(Lstm, 7, 4, 10, 10), users, seed=0)


def test_top_k_keeps_the_largest_tenth():
    delta = np.array([*range(18), -30, 19], np.float32)
    assert keep_largest(delta, 0.1).tolist() == [0] * 18 + [-30, 19]


def test_a_devices_small_model_is_its_mask_over_the_frozen_weights():
    it, symbols = fleet(FedMask), torch.arange(7)[None]
    it.run(rounds=2, cohort=3)
    small, masked = it.model(1), it._model
    assert small.upper.hidden_size == 8
    torch.testing.assert_close(small(symbols), masked(symbols))
    torch.testing.assert_close(masked.dense.state_dict(), fleet(FedMask)._model.dense.state_dict())
    assert (
        (small.lower.weight_hh_l0 / masked.dense.lower.weight_hh_l0).unique()
        == torch.tensor([0, 1])
    ).all()
    assert it.upload_bytes == -(-(7 * 4 + 40 * 14 + 32 * 18 + 7 * 8) // 8)


def test_the_server_averages_what_two_devices_hold_and_gives_more_text_more_votes():
    units = torch.tensor([[True, True, False], [True, False, False]])

    class OnlyTheFirstKeeps(FedPm):
        def _train(self, device, pace, rng):
            self._model.hold(units[device])
            return np.full(self.download_bytes, device == 0)

    users = [in_rows([0] * (2 * rows + 1), 2) for rows in (9, 1)]
    it = OnlyTheFirstKeeps(partial(Lstm, 7, 4, 3, 3), users, seed=0)
    expected = it.arrays["shared"][-21:].reshape(7, 3).copy()  # the output layer, by unit
    expected[:, 0] = 3 / (3 + 1)
    it.run(rounds=1, cohort=2)
    assert_allclose(it.arrays["shared"][-21:].reshape(7, 3), expected, atol=1 / 255)


@pytest.mark.parametrize("kind", [FedMask, FedPm])
def test_an_interrupted_fleet_resumes_to_the_same_masks(kind, tmp_path):
    whole, resumed = fleet(kind), fleet(kind)
    whole.run(7, 2, tmp_path)  # This leaves the checkpoint of round 5.
    resumed.run(7, 2, tmp_path)
    for name, array in whole.arrays.items():
        assert_array_equal(resumed.arrays[name], array)


def test_validation_reads_only_the_training_text(tmp_path):
    make = partial(FedMaskStudy, read_speakers(write_play(tmp_path, "AB", 70)), 1, 2, 8, 0)
    test, validation = make().contest(), make(validate=True).contest()
    parts = validation.users[0].inputs, validation.held_out[0].inputs
    assert torch.equal(torch.cat(parts), test.users[0].inputs)
    assert len(parts[1])


def test_a_tiny_run(tmp_path, monkeypatch):
    monkeypatch.setattr("fedkey_studies.papers.fedmask.methods.TIMINGS", 3)
    command = "fedmask", "--data", write_play(tmp_path, "ABC", 70), "--out", tmp_path / "out"
    with pytest.raises(InputError, match="only 3 speakers"):
        study(*command)
    with pytest.raises(InputError, match="no method is named"):
        study(*command, "--method", "signed")
    methods, beside = study(*command, "--rounds", 3, "--cohort", 3, "--units", 16).tables
    assert all(row[1] > 6 for row in methods.rows)  # chance is 2%
    assert methods.cell("FedAvg", "Bytes up") > 32 * methods.cell("FedMask", "Bytes up")
    assert methods.cell("FedMask", "Weights run") < methods.cell("FedAvg", "Weights run")
    assert beside.cell("Accuracy, %", "Ours") == methods.cell("FedMask", "Accuracy, %")
