from contextlib import ExitStack

import pytest

from tests.server.service import running


@pytest.fixture
def start(tmp_path, tiny):
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(running(tmp_path / "data", tiny, **options))


@pytest.fixture
def service(start):
    return start()
