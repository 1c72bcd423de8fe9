"""The tests of export use a tiny bundle that today's code has made, not the committed one."""

import os

import pytest
from filelock import FileLock

from fedkey_export.pretrain import pretrain_bundle
from fedkey_models.bundle import MANIFEST, Bundle
from tests.samples import TINY


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory, corpus):
    """Trained once, by whichever worker asks first."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "tiny"
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / MANIFEST).exists():
            pretrain_bundle([corpus], folder, TINY, threads=1, overwrite=False)
    return folder


@pytest.fixture(scope="session")
def tiny(tiny_folder):
    return Bundle.load(tiny_folder)
