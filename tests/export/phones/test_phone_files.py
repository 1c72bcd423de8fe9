import json
import subprocess
import sys

import numpy as np
import onnx
import pytest
import torch

from fedkey_common.errors import InputError
from fedkey_export.phones import phone_files
from fedkey_export.phones.onnx_file import four_bits, onnx_file
from fedkey_export.phones.trial import float_step, onnx_step, trial
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_models.format.weights import quantize
from fedkey_models.pretraining.cifg import Cifg
from fedkey_models.scoring import hits
from tests.samples import SENTENCES, users, write_log

# ExecuTorch warns of itself.
pytestmark = pytest.mark.filterwarnings(
    "ignore:::executorch", "ignore:::torch", "ignore:::importlib"
)
TEXT = dict.fromkeys(Task, SENTENCES)


def logits(step, bundle, task, tokens):
    layout = bundle.layout(task)
    cell, state = (np.zeros((1, size), np.float32) for size in (layout.units, layout.width))
    for token in tokens:
        found, cell, state = step(np.array([token]), cell, state)
    return found[0]


def error(step, bundle, task):
    """Against the float model, after a second message, as a share of the logits' spread."""
    tokens = bundle.tokenizer.encode("good night") + bundle.tokenizer.encode("see you at the")
    found, exact = (logits(it, bundle, task, tokens) for it in (step, float_step(bundle, task)))
    return np.std(found - exact) / np.std(exact)


@pytest.mark.parametrize("task", Task)
def test_the_float_model_is_the_one_that_was_pretrained(tiny, task):
    model, tokens = Cifg(tiny.layout(task)), tiny.tokenizer.encode("hi") * 2
    model.load(model.layout.split(tiny.weights(task)))
    outputs, _ = model(torch.tensor(tokens)[:, None], model.start(1))
    expected = model.logits(outputs[-1, 0]).detach().numpy()
    assert np.allclose(logits(float_step(tiny, task), tiny, task, tokens), expected, atol=1e-4)


@pytest.mark.parametrize("task", Task)
def test_an_onnx_file_is_whole_small_and_the_bundles_own_model(base, task):
    eight, four = (onnx_file(base, task, bits) for bits in (8, 4))
    assert {it.domain for it in onnx.load_from_string(four).graph.node} == {""}
    assert len(four) < 0.6 * len(eight) < 0.6 * 1.6e6
    assert error(onnx_step(eight), base, task) < 0.02 < error(onnx_step(four), base, task) < 0.2
    found = trial(base, task, onnx_step(eight), SENTENCES).hits
    assert np.array_equal(found, hits(base, task, SENTENCES))


def test_four_bits_hold_any_matrix_to_half_a_step():
    matrix = np.random.default_rng(0).integers(-105, 106, (5, 33 * 32), np.int8)
    codes, multipliers = four_bits(matrix)
    assert (codes.min(), codes.max()) == (-8, 7)
    assert np.std(codes * multipliers.astype(int) - matrix.reshape(codes.shape)) < 15 / 12**0.5


@pytest.mark.parametrize(("bits", "size", "within"), [(8, 1.6e6, 0.03), (4, 1.1e6, 0.2)])
def test_a_pte_runs_on_xnnpack_and_holds_the_tied_table_once(base, bits, size, within):
    from fedkey_export.phones.executorch_file import executorch_file, executorch_step

    file = executorch_file(base, Task.WORD, bits)
    assert b"XnnpackBackend" in file
    assert len(file) <= size
    assert error(executorch_step(file), base, Task.WORD) < within


def test_a_federated_bundle_is_exported_and_each_file_scored(tiny, tmp_path):
    moved = {t.weights_file: quantize(tiny.layout(t), tiny.weights(t) * 1.2) for t in Task}
    result = phone_files.export(tiny.with_files(moved), tmp_path, 8, False, lambda: TEXT)
    names = [f"{task}.int8.{suffix}" for task in Task for suffix in ("onnx", "pte")]
    assert [it.file for it in result.files] == names
    for it in result.files:
        assert it.bytes == (tmp_path / it.file).stat().st_size
        assert it.agreement > 0.9
        assert it.top3 == pytest.approx(it.float_top3, abs=0.05)
    assert error(onnx_step((tmp_path / names[0]).read_bytes()), tiny, Task.WORD) > 0.1
    assert (tmp_path / "tokenizer.model").read_bytes() == tiny.tokenizer.model
    with pytest.raises(InputError, match="--overwrite"):
        phone_files.export(tiny, tmp_path, 8, False, lambda: TEXT)


def test_without_executorch_the_command_writes_onnx_and_says_so(tiny_folder, tmp_path):
    hidden = "import sys; sys.modules.update(executorch=None, torch=None); import fedkey.__main__"
    log, out = write_log(tmp_path / "log.jsonl", users(10)), tmp_path / "out"
    out.mkdir()
    for name in ("word.int8.pte", "notes.txt"):
        (out / name).touch()
    options = ["--model", tiny_folder, "--out", out, "--bits", "4", "--overwrite"]
    done = subprocess.run(
        [sys.executable, "-c", hidden, "export", log, *options], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "word.int4.onnx" in done.stdout
    assert "[export] extra" in done.stderr
    assert [(out / name).exists() for name in ("word.int8.pte", "notes.txt")] == [False, True]
    classes = [emoji for emoji, _ in json.loads((out / "emoji.json").read_bytes())]
    assert classes == Bundle.load(tiny_folder).tokenizer.emoji
