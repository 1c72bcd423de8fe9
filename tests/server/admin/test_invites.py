import csv
import re

import pytest

from fedkey_common.errors import InputError
from fedkey_device.federated.client import Refused
from fedkey_protocol.enrolment import Invite
from fedkey_server.accounts.invites import KEPT_SECONDS
from fedkey_server.admin.handouts import hand_out
from fedkey_server.admin.people import People
from tests.server.service import PASSWORD


def enrol(service, invite, name):
    client = service.client()
    client.enrol(invite.invite, name, now=service.clock(), password=PASSWORD)
    return client


def listed(service):
    return [(it.label, it.state, it.account) for it in service.admin.invite_statuses()]


def test_the_list_shows_who_has_joined_and_who_has_not(stored):
    ann, bo, _ = stored.admin.invite_each(["Ann", "Bo", "Cy"], 600)
    stored.admin.invite_each(["Di"], 10)
    stored.clock.now += 11
    enrol(stored, ann, "ann")
    stored.client().register(bo.invite, "bo", PASSWORD)
    unused = [("Bo", "open", "bo"), ("Cy", "open", None), ("Di", "expired", None)]
    assert listed(stored) == [*unused, ("Ann", "used", "ann")]
    stored.clock.now += KEPT_SECONDS + 600
    stored.admin.invite_each(["Ed"], 10)
    assert listed(stored) == [("Ed", "open", None), ("Ann", "used", "ann")]


def test_one_invite_is_withdrawn_by_its_label_id_or_link(stored):
    ann, bo, cy, *_ = stored.admin.invite_each(["Ann", "Bo Lee", "Cy", "Di", "Di", ""], 600)
    enrol(stored, ann, "ann")
    stored.client().register(bo.invite, "bo", PASSWORD)
    for name, why in {"Di": "2 invites", "Ann": "remove ann", "Ed": "no inv", "": "no inv"}.items():
        with pytest.raises(InputError, match=why):
            stored.admin.withdraw_invites(["Cy", name])
    di = next(it.id for it in stored.admin.invite_statuses() if it.label == "Di")
    assert stored.admin.withdraw_invites(["bo lee", cy.link, di]) == 3
    assert listed(stored) == [("", "open", None), ("Di", "open", None), ("Ann", "used", "ann")]
    assert [account.name for account in stored.admin.accounts()] == ["ann"]
    with pytest.raises(Refused, match="403"):
        enrol(stored, cy, "cy")
    assert stored.admin.withdraw_invites() == 2


def test_a_deleted_account_leaves_no_label_in_any_file(service):
    labels = ["Wilhelmina Leaves", "Wilhelmina Removed", "Wilhelmina Unfinished"]
    service.admin.invite_each(labels, 10)  # the first invites, which lapse
    service.clock.now += 11
    leaves, removed, unfinished, _ = service.admin.invite_each([*labels, "Bartholomew"], 600)
    enrol(service, removed, "removed")
    service.client().register(unfinished.invite, "unfinished", PASSWORD)
    enrol(service, leaves, "leaves").delete_account()
    for name in ("removed", "unfinished"):
        service.admin.reset(name, 60)
        service.admin.remove(name)
    data = service.aggregator.settings.data
    kept = b"".join(path.read_bytes() for path in data.glob("aggregator.sqlite*"))
    assert (b"Wilhelmina" in kept, b"Bartholomew" in kept) == (False, True)


def test_the_csv_and_the_sheet_hold_working_links_and_labels_stay_text(service, tmp_path):
    table, sheet = tmp_path / "out.csv", tmp_path / "out.html"
    saved = {"Lee, José": "Lee, José", "=1+1": "'=1+1", "a;@b": "a;'@b", "007": "'007"}
    saved["<script>"] = "<script>"
    people = People([*saved], ["Link"], [["+44 20"]] * 5)
    made = hand_out(service.admin, people, 600, table=table, sheet=sheet)
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    assert [row["label"] for row in rows] == [*saved.values()]
    assert {row["listed Link"] for row in rows} == {"'+44 20"}
    assert [row["link"] for row in rows] == made.links
    page = sheet.read_text("utf-8")
    assert (page.count("<svg"), "<script>" in page) == (5, False)
    assert re.findall('"link">(.*)</p>', page.replace("&amp;", "&")) == made.links
    assert not (table.stat().st_mode | sheet.stat().st_mode) & 0o077
    enrol(service, Invite.parse(rows[0]["link"]), "jose")
    assert listed(service)[-1] == ("Lee, José", "used", "jose")


def test_no_invite_is_left_without_its_file(service, tmp_path, monkeypatch):
    table, sheet, people = tmp_path / "out.csv", tmp_path / "out.html", People(["Ann"])
    sheet.write_text("earlier links")
    with pytest.raises(InputError, match="exists already"):
        hand_out(service.admin, people, 600, table=table, sheet=sheet)
    assert (sheet.read_text(), table.exists()) == ("earlier links", False)

    def disk_full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr("fedkey_server.admin.handouts._table", disk_full)
    with pytest.raises(OSError, match="No space"):
        hand_out(service.admin, people, 600, table=table)
    assert (listed(service), table.exists()) == ([], False)
