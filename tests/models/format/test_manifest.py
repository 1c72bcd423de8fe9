import json
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkey_common.errors import InputError
from fedkey_models.bundle import BASE, Bundle
from fedkey_models.format.layout import Task
from fedkey_models.format.manifest import MAX_WEIGHTS, Guarantee, Manifest
from tests import ROOT


def in_format_2(manifest):
    described = {task: layout.description for task, layout in manifest.layouts.items()}
    return replace(manifest, width=0, units=0, tasks=described)


def edited(bundle, path, value):
    """Parse the bundle's manifest in format 2, with the value at a path of keys replaced."""
    stated = node = json.loads(in_format_2(bundle.manifest).encode())
    for key in path[:-1]:
        node = node[key]
    node[path[-1]] = value
    return Manifest.parse(json.dumps(stated).encode(), "manifest")


def paths_in(node):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    return [(key, *rest) for key in keys for rest in [(), *paths_in(node[key])]]


@pytest.mark.parametrize("folder", [BASE, ROOT / "tests/data/tiny"], ids=["base", "tiny"])
def test_a_stored_manifest_keeps_its_bytes_and_so_its_hash(folder):
    data = (folder / "manifest.json").read_bytes()
    manifest = Manifest.parse(data, "manifest")
    assert (manifest.encode(), manifest.language) == (data, "en")
    private = json.loads(data) | {"privacy": {"epsilon": 2.0, "delta": 1e-6}}
    claiming = replace(manifest, privacy=Guarantee(2.0, 1e-6))
    assert claiming.encode() == json.dumps(private, indent=1).encode() + b"\n"


def test_format_2_can_describe_exactly_the_models_of_format_1(tiny):
    manifest = edited(tiny, ["language"], "pt-BR")
    assert (tiny.manifest.format, manifest.format, manifest.language) == (1, 2, "pt-BR")
    assert Manifest.parse(manifest.encode(), "manifest") == manifest
    assert Bundle(manifest, tiny.files).cifg(Task.EMOJI) == tiny.layout(Task.EMOJI)
    assert manifest.with_graphs_of(tiny.manifest) == manifest


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("rare", 0),
        ("rare", 9e-5),
        ("rare", float("nan")),
        ("rate", 2),
        ("rows", 1),
        ("rows", 16.0),
        ("length", 64),
        ("sampled_tokens", 1),
        ("max_gradient_norm", 100),
    ],
)
def test_a_recipe_cannot_pass_the_devices_bounds(tiny, name, value):
    with pytest.raises(InputError, match=f"task word: .*{name}.* must be"):
        edited(tiny, ["tasks", "word", "recipe", name], value)


def test_the_context_is_stored_and_bounded(tiny):
    path = ["tasks", "word", "context_tokens"]
    assert tiny.cifg(Task.WORD).context_tokens == 0
    assert Bundle(edited(tiny, path, 48), tiny.files).cifg(Task.WORD).context_tokens == 48
    with pytest.raises(InputError, match="context_tokens must be"):
        edited(tiny, path, 257)


def test_a_release_cannot_hide_that_a_tensor_has_token_rows(tiny):
    release = edited(tiny, ["tasks", "word", "tensors", -1, "by_token"], False)
    with pytest.raises(InputError, match="another architecture"):
        release.with_graphs_of(tiny.manifest)


@given(st.data(), st.sampled_from([None, True, -1, 0, 2**40, 0.5, "", "../x", [], [[]], {}]))
def test_any_wrong_value_is_refused_with_an_input_error_or_is_harmless(tiny, data, value):
    stated = json.loads(in_format_2(tiny.manifest).encode()) | {"emoji_prior": [1]}
    with suppress(InputError):
        manifest = edited(tiny, data.draw(st.sampled_from(paths_in(stated))), value)
        assert json.loads(manifest.encode())["tasks"].keys() == stated["tasks"].keys()
        assert all(0 < layout.size <= MAX_WEIGHTS for layout in manifest.layouts.values())
