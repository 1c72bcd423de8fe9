import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fedkey_common.errors import InputError
from fedkey_common.fedmask import shared_mask
from fedkey_models.format.weights import quantize
from fedkey_models.inference.network import Network
from fedkey_protocol.rules.base import Total
from fedkey_sim.benchmark import is_held_out
from fedkey_sim.fedmask import masks
from fedkey_sim.fedmask.masks import TASK, LocalTraining, aggregate, first_download, unpack_scores
from fedkey_sim.fedmask.pruning import PRUNED_LOGIT, PrunedNetwork
from fedkey_sim.rule_file import rule_named
from fedkey_sim.settings import SimulationSettings
from fedkey_sim.simulation import simulate
from tests.samples import typed_by, users, write_log

SETTINGS = SimulationSettings(
    rounds=3, cohort=14, dropout=0.05, tasks=("word",), new_words=False, fedmask=True
)


def train(bundle, user, state=None, download=None, messages=None):
    training, rng = LocalTraining(bundle, SETTINGS), np.random.default_rng(0)
    stream, _ = training.choose_text(typed_by(user) if messages is None else messages, rng)
    state = {} if state is None else state
    return training.train_mask(state, download or first_download(bundle), stream, rng)


def test_only_weights_that_two_devices_hold_are_aggregated():
    keepers, holders = np.array([2, 1, 0, 1, 0]), np.array([3, 2, 2, 1, 0])
    assert_allclose(shared_mask(keepers, holders, np.full(5, 0.9)), [2 / 3, 0.5, 0, 0.9, 0.9])
    by_votes = shared_mask(np.array([3, 4]), np.array([2, 1]), np.full(2, 0.9), np.array([4, 4]))
    assert_allclose(by_votes, [0.75, 0.9])  # one device is too few, however many votes it has


def test_the_sums_of_the_uploads_give_what_comparing_the_single_masks_gives(tiny, monkeypatch):
    monkeypatch.setattr("fedkey_sim.fedmask.pruning.UNITS_KEPT", 0.7)  # so that the devices differ
    layout, uploaded = tiny.cifg(TASK), tiny.shared(TASK)
    devices = [train(tiny, user, messages=typed_by(user, 3)) for user in users(3)]
    held = np.array([structure.held(layout)[uploaded] for structure, _ in devices])
    bits = np.array([bits[uploaded] for _, bits in devices])
    groups = Total(bits[:2].sum(0), 2, 0), Total(bits[2:].sum(0), 1, 0)
    found = unpack_scores(aggregate(tiny, first_download(tiny), groups))
    expected = np.ma.array(bits, mask=~held).mean(0).filled(np.nan)
    expected[held.sum(0) < 2] = np.nan
    assert {1, 2, 3} <= set(held.sum(0))
    assert np.nanstd(expected) > 0
    assert_allclose(found, expected, atol=0.5 / masks.LEVELS)


def test_the_pruned_model_is_smaller_and_gives_what_the_masked_whole_model_gives(tiny):
    layout, (structure, bits) = tiny.cifg(TASK), train(tiny, "a")
    weights, tokens = tiny.weights(TASK) * bits, tiny.tokenizer.encode("see you at the")
    pruned = PrunedNetwork(tiny, weights, structure)
    whole = Network(layout, tiny.files[TASK.inference_graph], quantize(layout, weights))
    small, full = pruned.read_one(tokens), whole.read_one(tokens)
    assert small.state["cell"].shape[1] < layout.units
    assert pruned.weights_run < 0.6 * layout.size
    assert_allclose(
        small.logits[0, structure.outputs], full.logits[0, structure.outputs], atol=1e-4
    )
    assert (np.delete(small.logits[0], structure.outputs) == PRUNED_LOGIT).all()
    assert set(tiny.tokenizer.encode(typed_by("a")[0])) <= set(structure.outputs)


def test_a_device_prunes_once_and_keeps_its_mask_where_nothing_is_shared(tiny):
    state = {}
    first, bits = train(tiny, "a", state)
    again, kept = train(tiny, "a", state, messages=[])
    assert_array_equal(again.units, first.units)
    assert_array_equal(again.outputs, first.outputs)
    dropped = ~bits & first.held(tiny.cifg(TASK))
    assert dropped.sum() > 100
    assert (kept != bits).sum() < dropped.sum() / 20


def test_a_device_starts_from_the_shared_mask(tiny):
    layout, uploaded = tiny.cifg(TASK), tiny.shared(TASK)
    scores = np.random.default_rng(0).choice(np.float32([0.25, 1]), uploaded.sum())
    structure, bits = train(tiny, "a", download=masks.pack_scores(scores), messages=[])
    maskable = structure.held(layout) & (tiny.weights(TASK) != 0)
    for name in "gates_bias", "head_bias":
        layout.split(maskable)[name][:] = False
    assert_array_equal(bits[maskable & uploaded], scores[maskable[uploaded]] == 1)


@pytest.mark.parametrize(
    ("changes", "message"), [({"epsilon": 8}, "--epsilon"), ({"tasks": ("emoji",)}, "--task word")]
)
def test_options_that_fedmask_cannot_go_with_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        replace(SETTINGS, **changes).check()


def test_the_rules_earlier_name_points_to_both_things_that_it_could_mean():
    with pytest.raises(InputError, match=r"keepdrop.*--fedmask"):
        rule_named("fedmask")


@pytest.mark.slow
def test_the_secure_sum_gives_the_same_comparison_as_a_plain_one(tiny, tmp_path):
    # Nobody is held out of this log, so the scored devices are those that kept a mask in rounds.
    log = write_log(tmp_path / "log.jsonl", [u for u in users(20) if not is_held_out(u)])
    secure = simulate([log], tmp_path / "secure", tiny, SETTINGS, workers=1).fedmask
    plain = simulate([log], tmp_path / "plain", tiny, replace(SETTINGS, plain=True), 1).fedmask
    untimed = [
        [it.model_dump(exclude={"microseconds"}) for it in r.methods] for r in (secure, plain)
    ]
    assert untimed[0] == untimed[1]
    assert secure.rounds_summed == 3
    base, local, top_k, signed, fedmask = secure.methods
    assert (local.upload, signed.name) == (0, "signed")
    assert fedmask.bare_upload < signed.bare_upload < fedmask.upload == signed.upload < top_k.upload
    assert fedmask.weights_run < base.weights_run
    assert fedmask.accuracy.top3 > base.accuracy.top3 / 2
    assert 'id="fedmask"' in (tmp_path / "secure" / "report.html").read_text("utf-8")
    saved = json.loads((tmp_path / "secure" / "metrics.json").read_text("utf-8"))
    assert saved["fedmask"]["speed_up"] == base.microseconds / fedmask.microseconds
