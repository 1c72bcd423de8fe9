import os
import secrets
import shutil
from contextlib import ExitStack

import pytest
from sqlalchemy import create_engine, make_url

from tests.server.service import running


@pytest.fixture
def start(tmp_path, tiny):
    with ExitStack() as stack:

        def started(first=tiny, folder="data", **options):
            return stack.enter_context(running(tmp_path / folder, first, **options))

        yield started


@pytest.fixture
def service(start):
    return start()


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    """The setting that chooses an empty database of each kind."""
    if request.param == "sqlite":
        yield None
        return
    if not (given := os.environ.get("TEST_POSTGRESQL")):
        pytest.skip("TEST_POSTGRESQL names no server; .ci/run starts one")
    url, name = make_url(given), f"fedkey_{secrets.token_hex(6)}"
    engine = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with engine.connect() as server:
        server.exec_driver_sql(f"CREATE DATABASE {name}")
        yield url.set(database=name).render_as_string(hide_password=False)
        server.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


@pytest.fixture
def stored(database, start):
    """A service on each kind of database."""
    return start(database=database)


@pytest.fixture
def page():
    """A page in Chromium. Any complaint about the content security policy fails the test."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium; .ci/run installs it")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as driver:
        browser, said = driver.chromium.launch(executable_path=chromium, args=quiet), []
        opened = browser.new_page(ignore_https_errors=True)
        opened.on("console", lambda message: said.append(message.text))
        yield opened
    assert not [text for text in said if "Content Security Policy" in text]
