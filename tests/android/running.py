"""Runs the harness's build and its tools."""

import os
import subprocess
import sys

import pytest
from filelock import FileLock

from fedkey_android.jvm import HARNESS


def needs(missing):
    """Skip the test if a tool is missing, or fail it in CI."""
    if missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"the Android tests need {missing}")


def output(*command):
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", cwd=HARNESS)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def tools(question):
    return output(HARNESS / "tools.sh", question).strip()


def make(target):
    """Bring a target of the harness's Makefile up to date, and return the build folder."""
    needs(tools("missing"))
    (HARNESS / "build").mkdir(exist_ok=True)
    with FileLock(HARNESS / "build" / "lock"):
        output("make", "--jobs=2", target, f"PYTHON={sys.executable}")
    return HARNESS / "build"
