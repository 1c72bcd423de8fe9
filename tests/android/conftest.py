import subprocess
import sys

import pytest
from filelock import FileLock

from fedkey_android.jvm import HARNESS
from tests.android.running import needs, tools


@pytest.fixture(scope="session")
def built():
    """The build folder, up to date."""
    needs(tools("missing"))
    (HARNESS / "build").mkdir(exist_ok=True)
    with FileLock(HARNESS / "build" / "lock"):
        subprocess.run(["make", "-C", HARNESS, "tests", f"PYTHON={sys.executable}"], check=True)
    return HARNESS / "build"
