import numpy as np
import pytest
from safetensors.numpy import load, save

from fedkey_common.errors import InputError
from fedkey_models.format.layout import Task
from fedkey_models.format.manifest import bundle_files, graph_files
from fedkey_models.format.validation import check


def assert_refused(bundle, name, data):
    with pytest.raises(InputError, match=f"would not work on a device: .*{name}"):
        check(bundle.with_files({name: data}))


def test_the_base_bundle_and_a_pretrained_one_are_sound(base, tiny):
    assert (check(base), check(tiny)) == (None, None)


@pytest.mark.parametrize("name", bundle_files(list(Task)))
def test_an_empty_or_garbled_file_is_named(tiny, name):
    for data in (b"", b"\xff" * 100):
        assert_refused(tiny, name, data)


@pytest.mark.parametrize("name", graph_files(list(Task)))
def test_a_cut_or_misplaced_graph_is_named(tiny, name):
    whole = tiny.files[name]
    for data in (
        whole[: len(whole) // 2],
        whole[:-1],
        *(tiny.files[it] for it in graph_files(list(Task))),
    ):
        if data != whole:
            assert_refused(tiny, name, data)


@pytest.mark.parametrize(
    "name", [*(task.weights_file for task in Task), *(task.steps_file for task in Task)]
)
@pytest.mark.parametrize("number", [np.nan, np.inf, 3e38, 1e20])
def test_one_huge_number_in_any_tensor_is_refused(tiny, name, number):
    tensors = load(tiny.files[name])
    for key in (key for key, tensor in tensors.items() if tensor.dtype.kind == "f"):
        spoilt = tensors[key].copy()
        spoilt[-1] = number
        assert_refused(tiny, name, save(tensors | {key: spoilt}))


def test_files_that_can_be_read_but_not_used_are_refused(tiny, base):
    name = Task.WORD.weights_file
    assert_refused(tiny, name, save({key: 0 * it for key, it in load(tiny.files[name]).items()}))
    assert_refused(tiny, "tokenizer.model", base.files["tokenizer.model"])
    assert_refused(tiny, "dictionary.txt", b"\nzebra\napple\n")
    for words in (b" \n", b"fuck\n", b"hello\n" + b"a" * 100_000):
        assert_refused(tiny, "words.txt", words)
