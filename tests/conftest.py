import os
import shutil
import signal

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import pytest
from hypothesis import settings

from fedkey_models.bundle import Bundle
from tests import ROOT
from tests.samples import SENTENCES

# A background job ignores Ctrl-C, and so would the programs that tests start and interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "text.txt"
    path.write_text("\n".join(SENTENCES * 4), "utf-8")
    return path


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    """A copy of the committed tiny bundle, which tests/data/README.md describes."""
    return shutil.copytree(ROOT / "tests/data/tiny", tmp_path_factory.mktemp("bundle") / "tiny")


@pytest.fixture(scope="session")
def tiny(tiny_folder):
    """A real bundle, small enough to train in a moment."""
    return Bundle.load(tiny_folder)


@pytest.fixture(scope="session")
def base():
    return Bundle.load()
