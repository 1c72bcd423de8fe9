"""Damaged model files, a full disk, a clock that steps, and the traces of deleted accounts."""

import errno
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest
from cryptography import x509
from sqlalchemy import insert
from sqlalchemy.exc import OperationalError

from fedkey_common.errors import InputError
from fedkey_device.federated.client import Refused
from fedkey_models.format.layout import Task
from fedkey_protocol.messages import Plan, State
from fedkey_server.admin.backup import back_up, restore
from fedkey_server.admin.commands import open_to_restore
from fedkey_server.storage.database import NAME
from fedkey_server.storage.tables import Account, ReleaseRecord
from fedkey_server.training import releases
from fedkey_server.web.certificates import OWN, OwnCertificate
from fedkey_server.web.middleware import BY_ADDRESS
from tests.server.service import PASSWORD, advance, running, taking_part
from tests.server.storage.test_pairing import latest_release
from tests.server.storage.test_storage import EAGER, database_full, disk_full, trained

YEAR = 365 * 86400


def flip_a_byte(path):
    path.write_bytes(b"\xff" + path.read_bytes()[1:])


@pytest.fixture(scope="module")
def three_releases(tmp_path_factory, tiny):
    data = tmp_path_factory.mktemp("three")
    with running(data, tiny, EAGER) as service:
        trained(service, 3)
        assert len(service.rows(ReleaseRecord)) == 3
    return data


@pytest.mark.slow
@pytest.mark.parametrize("spoil", [flip_a_byte, Path.unlink])
@pytest.mark.parametrize("part", ["manifest", "weights"])
def test_a_damaged_old_release_stops_only_a_rollback_to_it(three_releases, tmp_path, part, spoil):
    data = shutil.copytree(three_releases, tmp_path / "data")
    with running(data, None) as service:
        row, bundle = service.admin.export(2)
    name = row.manifest if part == "manifest" else bundle.manifest.files[Task.WORD.weights_file]
    spoil(data / "files" / name)
    is_gone = (part, spoil) == ("manifest", Path.unlink)
    files = set(data.glob("files/*"))
    with running(data, None) as service:
        storage = service.aggregator.storage
        assert is_gone or set(data.glob("files/*")) == files
        assert releases.whole(storage, service.rows(ReleaseRecord)) == {1, 3}
        assert back_up(storage, 100, tmp_path / "backup.zip") == ([] if is_gone else [2])
        with pytest.raises(InputError, match=r"release 2 is .*Choose another release"):
            service.admin.roll_back(2)
        with pytest.raises(Refused, match="404"):
            service.enrol("ann").file(name)
    with open_to_restore(tmp_path / "new", overwrite=False) as admin:
        restore(admin.storage, tmp_path / "backup.zip", overwrite=False)
    assert latest_release(tmp_path / "new") == 3


def test_damaged_optimiser_state_is_named_and_a_rollback_mends_it(three_releases, tmp_path):
    data = shutil.copytree(three_releases, tmp_path / "data")
    with running(data, None) as service:
        for path in data.glob("masters/*"):
            flip_a_byte(path)
        with pytest.raises(InputError, match=r"damaged\. Rounds need this file.*rollback"):
            back_up(service.aggregator.storage, 100, tmp_path / "backup.zip")
        service.admin.roll_back(3)
    assert latest_release(data) == 4


def states(service):
    return {task.state for task in service.aggregator.status().tasks.values()}


def no_room(*_, **__):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("fill", [disk_full, database_full])
def test_it_cannot_save_until_a_save_works_again(stored, monkeypatch, fill):
    client = stored.enrol("ann")
    free = fill(monkeypatch, stored)
    stored.aggregator.request_failed.set()
    for _ in range(40):
        stored.clock.now += 5
        with suppress(OSError, OperationalError):
            stored.aggregator.tick()
        assert states(stored) == {State.CANNOT_SAVE}
        assert client.check_in(["word"]).reason is State.CANNOT_SAVE
    free()
    stored.deadline()
    assert isinstance(client.check_in(["word"]), Plan)


def test_a_full_disk_is_noticed_before_any_phone_is_selected(service, monkeypatch):
    usage = shutil.disk_usage(service.aggregator.storage.data)._replace(free=4096)
    monkeypatch.setattr("shutil.disk_usage", lambda _: usage)
    service.deadline()  # only a write that fails counts, as a file system may report too little
    assert State.CANNOT_SAVE not in states(service)
    disk_full(monkeypatch, service)
    with pytest.raises(OSError, match="No space"):
        service.deadline()
    assert states(service) == {State.CANNOT_SAVE}


def test_an_upload_that_finds_the_disk_full_ends_the_round_for_the_others(service, monkeypatch):
    taking = [taking_part(device) for device in service.devices(12)]
    for _ in range(2):
        advance(taking)
        service.deadline()
    disk_full(monkeypatch, service)
    monkeypatch.setattr("fedkey_server.web.round_routes.TemporaryFile", no_room)
    with pytest.raises(Refused, match="cannot save"):
        advance(taking[:1])
    with pytest.raises(OSError, match="No space"):
        service.aggregator.tick()
    assert (states(service), advance(taking[1:])) == ({State.CANNOT_SAVE}, [None] * 11)


def test_a_step_back_of_the_clock_freezes_no_round(service):
    plan = service.enrol("ann").check_in(["word"])
    service.clock.now -= YEAR
    service.aggregator.tick()
    assert service.aggregator.plan(Task.WORD) == plan
    service.deadline()
    assert service.aggregator.plan(Task.WORD) != plan


def test_a_step_back_of_the_clock_prolongs_no_limit(service):
    for _ in range(BY_ADDRESS + 1):
        refused = service.http.get("/v1/status")
    assert refused.status_code == 429
    service.clock.now -= YEAR
    service.clock.now += int(service.http.get("/v1/status").headers["retry-after"])
    assert service.clock.now < 1_700_000_000 - YEAR + 61
    assert service.http.get("/v1/status").is_success


def test_with_a_steady_clock_a_step_forward_closes_no_step(service):
    service.aggregator.steady = lambda: 0.0
    plan = service.enrol("ann").check_in(["word"])
    service.clock.now += YEAR
    service.aggregator.tick()
    assert service.aggregator.plan(Task.WORD) == plan


def test_a_certificate_that_was_issued_under_a_clock_ahead_is_renewed(service):
    storage, now = service.aggregator.storage, service.clock()
    certificate = OwnCertificate(storage, "localhost")
    for reading in (now + YEAR, now):
        certificate.refresh(reading)
    held = x509.load_pem_x509_certificate((storage.data / OWN).read_bytes())
    assert held.not_valid_before_utc.timestamp() <= now


def traces(service, account):
    held = b"".join(path.read_bytes() for path in service.admin.settings.data.glob(f"{NAME}*"))
    parts = account.name, account.password[-43:], account.secret, account.token
    return [part for part in parts if part and part.encode() in held]


@pytest.mark.parametrize("way", ["leave", "remove", "register again", "restore"])
def test_nothing_of_a_deleted_account_stays_in_the_databases_files(service, tmp_path, way):
    storage, invite = service.aggregator.storage, service.invite()
    back_up(storage, 1, tmp_path / "backup.zip")
    if way == "register again":
        service.client().register(invite, "zebulon", PASSWORD)
    else:
        client = service.enrol("zebulon")
    (account,) = service.rows(Account)
    with storage.write() as db:  # so that its row moves between pages
        row = {"role": "user", "created": 0, "password": "x" * 90}
        db.execute(insert(Account), [row | {"name": f"user{n}"} for n in range(500)])
    assert len(traces(service, account)) >= 3
    {
        "leave": lambda: client.delete_account(),
        "remove": lambda: service.admin.remove("zebulon"),
        "register again": lambda: service.client().register(invite, "ann", PASSWORD),
        "restore": lambda: restore(storage, tmp_path / "backup.zip", overwrite=True),
    }[way]()
    assert not traces(service, account)


def test_traces_that_a_reader_holds_on_to_go_when_it_has_finished(service, monkeypatch):
    monkeypatch.setattr("fedkey_server.storage.database.SCRUB_SECONDS", 0)
    service.enrol("zebulon")
    (account,) = service.rows(Account)
    with closing(sqlite3.connect(service.admin.settings.data / NAME)) as reader:
        reader.executescript("BEGIN; SELECT * FROM accounts")
        with pytest.raises(InputError, match="is deleted, but traces stay"):
            service.admin.remove("zebulon")
    assert traces(service, account)
    service.aggregator.tick()
    assert not traces(service, account)
    assert not service.aggregator.storage.scrub_is_due
