"""A folder opens only with its own database, and opens again after a kill at any moment."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from sqlalchemy import delete, event, update
from sqlalchemy.engine import Engine

from fedkey_common.errors import InputError
from fedkey_server.admin.backup import back_up, restore
from fedkey_server.admin.commands import open_admin, open_to_restore
from fedkey_server.aggregator import open_aggregator
from fedkey_server.hooks import CHEAP_PASSWORDS, SimulationHooks
from fedkey_server.settings import Settings
from fedkey_server.storage import pairing
from fedkey_server.storage.database import NAME
from fedkey_server.storage.tables import Progress, ReleaseRecord, Service
from fedkey_sim.fleet.base import Clock
from tests.server.service import running
from tests.server.storage.test_storage import EAGER, trained


def latest_release(data, first=None, database=None):
    settings = Settings(data, database=database)
    with open_aggregator(
        settings, first, Clock(), hooks=SimulationHooks(CHEAP_PASSWORDS)
    ) as aggregator:
        aggregator.training.rehearse()
        return aggregator.training.latest.release.number


def contents(data):
    paths = [*data.glob("*/*"), *data.glob("*.key"), *data.glob(pairing.BOOKMARK)]
    return {path: path.read_bytes() for path in paths}


def assert_refused(data, message):
    before = contents(data)
    with pytest.raises(InputError, match=message):
        latest_release(data)
    with pytest.raises(InputError, match=message), open_admin(data):
        pass
    assert contents(data) == before


@pytest.fixture(scope="module")
def history(tmp_path_factory, tiny):
    """A folder at release 2, a copy of it from release 1, and another aggregator's folder."""
    root = tmp_path_factory.mktemp("history")
    for name in ("data", "foreign"):
        latest_release(root / name, tiny)
    shutil.copytree(root / "data", root / "older")
    with running(root / "data", None, EAGER) as service:
        trained(service, 2)
        back_up(service.aggregator.storage, 100, root / "backup.zip")
    return root


@pytest.fixture
def data(history, tmp_path):
    return shutil.copytree(history / "data", tmp_path / "data")


@pytest.mark.parametrize("has_bookmark", [True, False])
def test_no_other_database_is_accepted_and_nothing_is_deleted(history, data, has_bookmark):
    if not has_bookmark:
        (data / pairing.BOOKMARK).unlink()
    own = (data / NAME).rename(data / "aside")
    assert_refused(data, "missing or empty")
    assert not (data / NAME).exists()
    (data / NAME).touch()
    assert_refused(data, "missing or empty")
    for other, message in ("foreign", "another database"), ("older", "belong together"):
        shutil.copy(history / other / NAME, data)
        assert_refused(data, message)
    own.replace(data / NAME)
    assert latest_release(data) == 2


def test_an_empty_database_of_either_kind_is_refused(data, database):
    (data / NAME).unlink()
    with pytest.raises(InputError, match="missing or empty"):
        latest_release(data, database=database)


def test_an_older_database_is_noticed_even_if_all_its_files_are_there(history, tmp_path):
    data = shutil.copytree(history / "older", tmp_path / "data")
    with open_admin(data) as admin:
        admin.roll_back(1)
    shutil.copy(history / "older" / NAME, data)
    assert_refused(data, "older than this folder")


def test_a_database_without_its_folder_is_refused(history, data):
    shutil.copy(data / NAME, older := shutil.copytree(history / "older", data.parent / "older"))
    assert_refused(older, "models that this folder lacks")
    for folder in ("files", "masters"):
        shutil.rmtree(data / folder)
    with pytest.raises(InputError, match="Rounds need this file"):
        latest_release(data)
    for key in data.glob("*.key"):
        key.unlink()
    assert_refused(data, "database's own folder")


def test_a_database_that_is_emptied_under_a_running_aggregator_costs_no_file(stored):
    storage = stored.aggregator.storage
    before = contents(storage.data)
    with storage.write() as db:
        for table in (Progress, ReleaseRecord, Service):
            db.execute(delete(table))
    for _ in range(2):
        with pytest.raises((KeyError, InputError)):
            stored.deadline()
    assert contents(storage.data) == before


def test_a_restore_beside_a_lost_database_needs_overwrite(history, data):
    (data / NAME).unlink()
    with pytest.raises(InputError, match="--overwrite"), open_to_restore(data, overwrite=False):
        pass
    with open_to_restore(data, overwrite=True) as admin:
        restore(admin.storage, history / "backup.zip", overwrite=True)
    assert latest_release(data) == 2


def test_an_operator_can_go_on_from_an_older_database_unless_it_hides_spending(history, data):
    shutil.copy(history / "older" / NAME, data)
    with open_admin(data, trust_database=True) as admin:
        admin.roll_back(1)
    assert latest_release(data) == 2
    with open_admin(data) as admin, admin.storage.write() as db:
        db.execute(update(Service).values(budget=1))
    with pytest.raises(InputError, match="spent budgets"), open_admin(data, trust_database=True):
        pass


@contextmanager
def killed_copies(data):
    """Copy the folder as a kill would leave it: before each commit, renaming and deletion."""
    copies = []

    def copy(*_):
        copies.append(shutil.copytree(data, data.with_name(f"killed-{len(copies)}")))

    def after_a_copy(act):
        return lambda *given, **options: (copy(), act(*given, **options))[1]

    with pytest.MonkeyPatch.context() as patch:
        for name in ("replace", "unlink"):
            patch.setattr(Path, name, after_a_copy(getattr(Path, name)))
        event.listen(Engine, "commit", copy)
        try:
            yield copies
        finally:
            event.remove(Engine, "commit", copy)


def test_a_first_start_that_is_killed_at_any_point_recovers(tmp_path, tiny):
    with killed_copies(tmp_path / "data") as copies:
        latest_release(tmp_path / "data", tiny)
    assert len(copies) > 15
    assert {latest_release(copy, tiny) for copy in copies} == {1}


def test_a_save_that_is_killed_at_any_point_recovers(start, tmp_path):
    service = start(word=EAGER)
    devices = trained(service, 1)
    with killed_copies(tmp_path / "data") as copies:
        service.run_round(devices)
        service.admin.roll_back(1)
    assert {latest_release(copy) for copy in copies} == {1, 2, 3}


def test_a_restore_of_an_older_state_that_is_killed_at_any_point_recovers(history, data):
    with open_admin(data) as admin:
        admin.roll_back(1)
        with killed_copies(data) as copies:
            restore(admin.storage, history / "backup.zip", overwrite=True)
    assert {latest_release(copy) for copy in copies} == {2, 3}
