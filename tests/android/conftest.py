import os
import shutil

import pytest
from filelock import FileLock

from tests.android.running import make


@pytest.fixture(scope="session")
def built():
    """The build folder, with the APK and everything that the tests run up to date."""
    return make("tests")


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """`once(name, fill)` returns a folder that `fill` has filled, once for all the workers.

    If `fill` raises, this worker raises the same error for that name from then on.
    """
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    errors = {}

    def filled(name, fill):
        if name in errors:
            raise errors[name]
        folder = shared / f"java-{name}"
        with FileLock(folder.with_suffix(".lock")):
            if not folder.with_suffix(".done").exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                try:
                    fill(folder)
                except Exception as error:
                    errors[name] = error
                    raise
                folder.with_suffix(".done").touch()
        return folder

    return filled
