"""The wheel for embedding the keyboard, installed into an environment of its own."""

import re
import subprocess
import sys
import tomllib

import pytest

from tests import ROOT

IMPORT_EVERYTHING = """
import importlib, importlib.util, pkgutil
for package in "fedkey_common", "fedkey_device", "fedkey_models":
    for module in pkgutil.walk_packages(importlib.import_module(package).__path__, package + "."):
        importlib.import_module(module.name)
for absent in "fastapi", "chitchat_dataset", "scipy", "pydantic", "fedkey_protocol":
    assert importlib.util.find_spec(absent) is None, absent
"""


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.slow
def test_it_runs_the_documented_example_without_the_rest_of_fedkey(tmp_path):
    run(
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "-t",
        "wheel",
        "-d",
        tmp_path,
        cwd=ROOT / "embed",
    )
    (wheel,), python = tmp_path.glob("*.whl"), tmp_path / "env/bin/python"
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=tmp_path)
    install = "pip", "install", "--system-certs", "-c", ROOT / "constraints.txt", "--python", python
    run(sys.executable, "-m", "uv", *install, wheel, cwd=tmp_path)
    page = (ROOT / "docs/keyboard.md").read_text("utf-8")
    example = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    run(python, "-I", "-c", example + IMPORT_EVERYTHING, cwd=tmp_path)


def test_it_asks_for_the_same_library_versions_as_fedkey():
    whole, embedded = (
        set(tomllib.loads((folder / "pyproject.toml").read_text())["project"]["dependencies"])
        for folder in (ROOT, ROOT / "embed")
    )
    assert embedded < whole
