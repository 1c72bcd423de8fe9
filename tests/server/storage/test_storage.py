"""Restarts, failures, the operator's changes and backups, on SQLite and on PostgreSQL."""

import errno
import zipfile
from contextlib import closing

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import event
from sqlalchemy.exc import OperationalError

from fedkey_common.errors import InputError
from fedkey_device.federated.client import LeftOut, LoggedOut, Refused
from fedkey_models.format.layout import Task
from fedkey_protocol.messages import State, Step
from fedkey_server.admin.backup import back_up, restore
from fedkey_server.admin.release_stats import by_release
from fedkey_server.settings import TaskSettings
from fedkey_server.storage.storage import Storage
from fedkey_server.storage.tables import Account, Progress, ReleaseRecord, RoundRecord, TableBase
from tests.server.service import PASSWORD, advance, running, taking_part

EAGER = TaskSettings(cohort=12, gate_rounds=1, pace=1, guard_margin=1)  # releases from round 2


def progress(service):
    (row,) = service.rows(Progress, task="word")
    return row.round, row.master, row.sums


def trained(service, rounds):
    devices = service.devices(12)
    for _ in range(rounds):
        service.run_round(devices)
    return devices


def test_the_migrations_build_todays_tables(stored):
    with stored.aggregator.storage.reader.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), TableBase.metadata) == []


@pytest.mark.slow
def test_a_restart_goes_on_from_the_last_committed_round(tmp_path, database, tiny, base):
    with running(tmp_path, tiny, EAGER, database=database) as service:
        devices = trained(service, 2)
        taking = [taking_part(device) for device in devices]
        for _ in range(3):
            advance(taking)
            service.deadline()
        (number, master, _), latest = progress(service), devices[0].client.release()
        second = running(tmp_path, tiny, database=database)
        with pytest.raises(InputError, match="another fedkey"), second:
            pass
    with running(tmp_path, None, database=database) as service:
        # The third round had begun to unmask, so it counts as privacy spent.
        assert progress(service) == (number, master, 3)
        assert {account.sums for account in service.rows(Account)} == {3}
        client = service.client(devices[0].client.token)
        assert (client.release(), client.check_in(["word"]).number) == (latest, 3)
    with (
        pytest.raises(InputError, match="another model"),
        running(tmp_path, base, database=database),
    ):
        pass
    (tmp_path / "secrets.key").unlink()
    with pytest.raises(InputError, match="missing"), running(tmp_path, None, database=database):
        pass


def disk_full(monkeypatch, service):
    def fsync(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", fsync)
    return monkeypatch.undo


def database_full(monkeypatch, service):
    def commit(connection):
        raise OperationalError("COMMIT", None, Exception("database or disk is full"))

    event.listen(service.aggregator.storage.engine, "commit", commit)
    return lambda: event.remove(service.aggregator.storage.engine, "commit", commit)


@pytest.mark.slow
@pytest.mark.parametrize("fill", [disk_full, database_full])
def test_a_round_that_cannot_be_saved_changes_nothing(stored, monkeypatch, fill):
    devices, data = trained(stored, 1), stored.aggregator.settings.data
    (number, master, _), files = progress(stored), set(data.glob("*/*"))
    taking = [taking_part(device) for device in devices]
    for step in Step:
        advance(taking)
        if step is not Step.UNMASK:
            stored.deadline()
    free = fill(monkeypatch, stored)
    with pytest.raises((OSError, OperationalError)):
        stored.deadline()
    assert (progress(stored), set(data.glob("*/*"))) == ((number, master, 2), files)
    assert devices[0].client.check_in(["word"]).reason is State.CANNOT_SAVE
    devices[0].update()
    free()
    stored.deadline()
    stored.run_round(devices)
    assert progress(stored)[0] == 2


def test_nothing_is_unmasked_unless_its_spending_is_saved(stored, monkeypatch):
    devices = stored.devices(12)
    taking = [taking_part(device) for device in devices]
    for _ in range(2):
        advance(taking)
        stored.deadline()
    advance(taking)
    database_full(monkeypatch, stored)
    with pytest.raises(OperationalError):
        stored.deadline()
    assert advance(taking) == [None] * 12
    with pytest.raises(Refused, match=r"cannot save \(503\)"):
        devices[0].client.delete_account()


def test_a_paused_task_drops_its_round_until_it_is_resumed(stored):
    client = stored.enrol("ann")
    plan, emoji = client.check_in(["word"]), stored.aggregator.plan(Task.EMOJI)
    stored.admin.pause([Task.WORD], True)
    stored.aggregator.tick()
    assert client.check_in(["word"]).reason is State.PAUSED
    assert client.check_in(["word", "emoji"]) == emoji
    with pytest.raises(LeftOut):
        client.put(f"rounds/{plan.id}/upload", b"")
    stored.admin.pause([Task.WORD], False)
    stored.aggregator.tick()
    assert client.check_in(["word"]).number == 1


def test_a_rollback_reaches_devices_and_training_but_returns_no_privacy(start, database, tiny):
    service = start(word=EAGER, database=database)
    device, *_ = trained(service, 3)
    device.update()
    assert device.bundle.files[Task.WORD.weights_file] != tiny.files[Task.WORD.weights_file]
    latest = device.client.release().number
    assert service.admin.roll_back(1).number == latest + 1
    service.aggregator.tick()
    device.update()
    assert device.bundle.files[Task.WORD.weights_file] == tiny.files[Task.WORD.weights_file]
    plan = device.client.check_in(["word"])
    training = tiny.with_files({Task.WORD.weights_file: device.client.file(plan.training)})
    assert np.allclose(training.weights(Task.WORD), tiny.weights(Task.WORD), atol=1e-6)
    assert (plan.number, plan.candidate, progress(service)[2]) == (4, None, 3)
    with pytest.raises(InputError, match="no release 99"):
        service.admin.roll_back(99)


def test_a_round_that_ends_during_a_rollback_does_not_undo_it(start, monkeypatch):
    service = start(word=EAGER)
    devices, commit = trained(service, 1), service.aggregator.training.commit
    monkeypatch.setattr(
        service.aggregator.training,
        "commit",
        lambda *given: service.admin.roll_back(1) and commit(*given),
    )
    service.run_round(devices)
    assert [row.origin for row in service.rows(ReleaseRecord)][-1] == "rolled back to 1"
    assert len(service.rows(RoundRecord)) == 1


def test_an_imported_bundle_of_another_shape_is_trained_on(start, base, tiny):
    service = start(first=base)
    with pytest.raises(InputError, match="shapes"):
        service.admin.import_(
            base.with_files({Task.WORD.weights_file: tiny.files[Task.WORD.weights_file]})
        )
    service.admin.import_(tiny)
    service.aggregator.tick()
    trained(service, 1)
    assert service.rows(RoundRecord)[0].revealed == 12
    assert [service.admin.export(n)[1].files for n in (1, None)] == [base.files, tiny.files]


@pytest.mark.slow
def test_old_releases_lose_their_files_and_keep_their_figures(start, database):
    service = start(word=EAGER, keep_releases=2, database=database)
    trained(service, 6)
    with service.aggregator.storage.read() as db:
        figures = by_release(db, None)
    assert len(figures) >= 4
    assert figures[-2].accuracy[Task.WORD].value > 0
    assert sum(it.accuracy[Task.WORD].whole for it in figures) == sum(
        r.scored for r in service.rows(RoundRecord)
    )
    with pytest.raises(InputError, match="older than those kept"):
        service.admin.roll_back(2)
    assert len(list(service.aggregator.storage.masters.folder.iterdir())) == 2
    service.admin.roll_back(1)  # a base stays


@pytest.fixture
def backed_up(start, tmp_path):
    service = start(word=EAGER, folder="source")
    devices, totp = trained(service, 2), service.register("ann")
    back_up(service.aggregator.storage, 100, tmp_path / "backup.zip")
    return service, devices, totp, tmp_path / "backup.zip"


@pytest.mark.slow
def test_a_backup_restores_into_another_running_aggregator(backed_up, stored):
    source, devices, totp, path = backed_up
    assert not path.stat().st_mode & 0o077
    stranger = stored.enrol("stranger")
    with pytest.raises(InputError, match="--overwrite"):
        restore(stored.aggregator.storage, path, overwrite=False)
    with closing(
        Storage(stored.aggregator.settings.data, stored.aggregator.settings.database)
    ) as it:
        restore(it, path, overwrite=True)
    stored.aggregator.tick()
    assert progress(stored) == progress(source)
    assert stored.client(devices[0].client.token).release() == devices[0].client.release()
    assert stored.client().key == devices[0].client.key
    stored.client().log_in("ann", PASSWORD, totp.at(int(stored.clock())))
    with pytest.raises(LoggedOut):
        stranger.release()


def test_a_restore_takes_back_neither_spent_privacy_nor_a_spent_code(backed_up):
    service, devices, totp, path = backed_up
    number, master, _ = progress(service)
    service.run_round(devices)
    service.client().log_in("ann", PASSWORD, code := totp.at(int(service.clock())))
    restore(service.aggregator.storage, path, overwrite=True)
    service.aggregator.tick()
    assert progress(service) == (number, master, 3)
    assert service.rows(Account, name="d00")[0].sums == 3
    with pytest.raises(LoggedOut):
        service.client().log_in("ann", PASSWORD, code)
    with pytest.raises(InputError, match="exists already"):
        back_up(service.aggregator.storage, 100, path)


def test_a_damaged_backup_is_refused_and_replaces_nothing(backed_up, service, tmp_path):
    path, client = backed_up[3], service.enrol("ann")
    whole, damaged = path.read_bytes(), tmp_path / "damaged.zip"
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}

    def zipped(changes):
        with zipfile.ZipFile(damaged, "w") as archive:
            for name, data in (members | changes).items():
                if data is not None:
                    archive.writestr(name, data)
        return damaged.read_bytes()

    cases = [b"", whole[: len(whole) // 2], whole[:9000] + b"x" * 500 + whole[9500:]]
    cases += [zipped({"database.json": text}) for text in (b"[]", b"[" * 100_000, b"{}")]
    for kind in ("signing.key", "files/", "masters/"):
        cases += [zipped({n: it for n in members if kind in n}) for it in (None, b"x")]
    for case in cases:
        damaged.write_bytes(case)
        with pytest.raises(InputError, match=r"damaged\.zip: not a whole fedkey backup"):
            restore(service.aggregator.storage, damaged, overwrite=True)
    service.aggregator.training.distrust()
    service.aggregator.tick()
    assert client.release().number == 1


@pytest.mark.slow  # it needs the postgresql extra
def test_an_unreachable_database_is_named_without_its_password(tmp_path):
    with pytest.raises(InputError, match=r"postgresql.*me:\*\*\*@") as caught:
        Storage(tmp_path, f"postgresql://me:hunter2@/fedkey?host={tmp_path}")
    assert "hunter2" not in str(caught.value)
    with pytest.raises(InputError, match="must be like"):
        Storage(tmp_path, "mysql://localhost/fedkey")
