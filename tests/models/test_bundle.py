import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkey_common.errors import InputError
from fedkey_models.bundle import DICTIONARY, Bundle
from fedkey_models.format.layout import Task
from fedkey_models.format.weights import dequantize, quantize


@pytest.fixture
def copy(tiny_folder, tmp_path):
    return shutil.copytree(tiny_folder, tmp_path / "model")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("words.txt", b"other", "words.txt: damaged"),
        ("word.onnx", None, "word.onnx: No such file"),
        ("manifest.json", None, "not a bundle"),
        ("manifest.json", b"[" * 100_000, "not a bundle's manifest"),
        ("manifest.json", b'{"format": 3}', "format 3.*Upgrade"),
        ("manifest.json", b'{"format": 1}', "vocabulary must be a whole number"),
    ],
    ids=range(6),
)
def test_a_broken_bundle_is_refused_with_its_cause(copy, name, content, message):
    (copy / name).unlink()
    if content:
        (copy / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        Bundle.load(copy)


def test_a_manifest_cannot_name_a_file_elsewhere(copy):
    manifest = json.loads((copy / "manifest.json").read_text())
    manifest["files"]["../other"] = "0" * 64
    (copy / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match="files must be"):
        Bundle.load(copy)


def test_a_run_folder_points_to_its_model(copy):
    with pytest.raises(InputError, match=r"Did you mean .*model"):
        Bundle.load(copy.parent)


def test_weights_of_another_shape_are_refused(tiny):
    mixed = tiny.with_files({Task.WORD.weights_file: tiny.files[Task.EMOJI.weights_file]})
    with pytest.raises(InputError, match="shapes"):
        mixed.network(Task.WORD)


def test_int8_rounds_to_half_a_step_of_its_row(tiny):
    layout = tiny.layout(Task.EMOJI)
    weights = np.random.default_rng(0).normal(size=layout.size).astype(np.float32)
    layout.split(weights)["embedding"][5] = 0
    rounded = layout.split(dequantize(layout, quantize(layout, weights)))
    for name, tensor in layout.split(weights).items():
        allowed = np.abs(tensor).max(axis=1, keepdims=True) / 253.9 if tensor.ndim == 2 else 0
        assert (np.abs(rounded[name] - tensor) <= allowed).all()


@given(st.sets(st.text("abé中", min_size=1, max_size=3)), st.text("abé中", min_size=1, max_size=3))
def test_the_dictionary_holds_exactly_its_words(tiny, words, other):
    bundle = tiny.with_files({DICTIONARY: "\n".join(["", *sorted(words), ""]).encode()})
    assert all(map(bundle.in_dictionary, words))
    assert bundle.in_dictionary(other) == (other in words)
