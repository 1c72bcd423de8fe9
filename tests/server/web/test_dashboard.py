from itertools import product

import numpy as np
import pyotp
import pytest
from prometheus_client.parser import text_string_to_metric_families

from fedkey_common.errors import InputError
from fedkey_protocol.messages import Step
from fedkey_server.accounts.accounts import SESSION_SECONDS
from fedkey_server.clocks import DAY, HOUR
from fedkey_server.settings import TaskSettings
from fedkey_server.storage.tables import (
    Account,
    Decision,
    FoundWord,
    MeetingRecord,
    Role,
    RoundRecord,
)
from fedkey_server.web.dashboard.gains import paired_gain
from tests.server.service import PASSWORD, running
from tests.server.web.screens import fits_each_screen

HOSTILE = '<img src=x onerror="document.title=1"></td>{{7*7}}'


@pytest.fixture
def busy(start, database):
    """Three rounds with a dropout each, and then one that is abandoned."""
    service = start(word=TaskSettings(cohort=13, gate_rounds=1, guard_margin=1), database=database)
    devices = service.devices(13)
    for device in devices:
        device.text = device.text._replace(shown=10, picked=4)
    for dropped in (1, 1, 1, 5):
        service.run_round(devices, dropping={Step.SUBMIT: dropped})
    service.deadline()
    devices[0].client.check_in(["word"])
    return service


def log_in(page, name, code):
    for label, value in (("Name", name), ("Password", PASSWORD), ("Code", code)):
        page.get_by_label(label).fill(value)
    with page.expect_navigation():
        page.get_by_role("button", name="Log in").click()


def cells(page, table):
    rows = page.locator(f"#{table} tbody tr").all()
    return [row.locator("td").all_inner_texts() for row in rows]


@pytest.mark.slow
def test_an_operator_logs_in_and_sees_the_service(busy, page):
    now = int(busy.clock())
    user, totp = busy.register("ann"), pyotp.TOTP(busy.admin.add_operator("root", PASSWORD).secret)
    with busy.aggregator.storage.write() as db:  # the API would not take such a name
        db.add(Account(name=HOSTILE, role=Role.USER, created=now + 1, password=""))
        db.add(FoundWord(word=HOSTILE, typists=9, voters=30))
    page.goto(str(busy.http.base_url))
    for name, code in (("ann", user.at(now)), ("root", totp.at(0))):
        log_in(page, name, code)
        assert page.get_by_role("alert").inner_text() == "Wrong name, password or code."
    log_in(page, "root", totp.at(now))

    status = page.locator("#status-word").inner_text()
    assert "Too few devices online" in status
    assert "1; a round needs 12" in status
    assert "7.7% of 39" in status
    newest, *_, oldest = cells(page, "rounds-word")
    assert newest[2:] == ["13", "13", "13", "8", "0", "Abandoned: too few devices submitted"]
    assert oldest[2:] == ["13", "13", "13", "12", "12", "Summed"]
    assert [row[-1] for row in cells(page, "gate-word")] == ["Released"] * 2
    scored = busy.rows(RoundRecord, number=2)[0]
    accuracy = f"{scored.hits / scored.scored:.1%} of {scored.scored}"
    assert cells(page, "releases")[-1][3:] == ["the first release", accuracy, "–", "40.0% of 240"]
    first = busy.rows(Decision, round=1)[0]
    gain = 100 * (first.wins - first.losses) / scored.scored
    assert cells(page, "releases")[-2][1].startswith(f"{gain:+.1f} (")
    assert page.locator("svg .gain").count() == 2
    assert cells(page, "accounts")[0][0] == HOSTILE
    assert cells(page, "words") == [[HOSTILE, "about 9 of 30", "Waiting"]]
    assert (page.locator("img").count(), page.title()) == (0, "fedkey aggregator")
    with busy.aggregator.storage.write() as db:
        db.merge(first).refused = "worse than the last release on the devices' held-back text"
    page.reload()
    fits_each_screen(page, "dashboard")
    reason = page.locator("#gate-word .warn").bounding_box()
    assert reason["x"] + reason["width"] <= page.viewport_size["width"]

    (cookie,) = page.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Strict")
    with page.expect_navigation():
        page.get_by_role("button", name="Log out").click()
    page.context.add_cookies([cookie])
    page.reload()
    assert page.get_by_role("button").inner_text() == "Log in"


@pytest.mark.slow
def test_the_dashboard_shows_past_nights_and_what_holds_training_back(tmp_path, tiny, start, page):
    with running(tmp_path / "data", tiny) as earlier:
        midnight = int(earlier.clock() // DAY) * DAY
        for name in ("ann", "bo"):
            earlier.enrol(name)
        with earlier.aggregator.storage.write() as db:
            db.get_one(Account, "bo").left_out = True
            for night, slot in product(range(3), range(-6, 13)):  # from 21:00 to 06:00
                most = 8 + 3 * night - abs(slot - 3) // 2
                began, rounds = midnight + (night - 2) * DAY + slot * HOUR // 2, max(0, most - 12)
                db.add(MeetingRecord(start=began, came=most + 4, most=most, rounds=rounds))
    service = start()
    totp = pyotp.TOTP(service.admin.add_operator("root", PASSWORD).secret)
    page.goto(str(service.http.base_url))
    log_in(page, "root", totp.at(int(service.clock())))

    assert "fedkey admin invite" in page.locator("#obstacles code").all_inner_texts()
    assert [row[1:4] for row in cells(page, "nights")] == [
        ["19", "14", "10"],
        ["19", "11", "0"],
        ["19", "8", "0"],
    ]
    assert (page.locator(".meeting").count(), page.locator(".trained").count()) == (57, 7)
    assert page.locator("#left-out b").inner_text() == "bo"
    fits_each_screen(page, "attendance")

    with pytest.raises(InputError, match="not left out"):
        service.admin.readmit("ann")
    service.admin.readmit("Bo")
    page.reload()
    assert not page.locator("#left-out").count()


@pytest.mark.parametrize(("scored", "noise"), [(60, 0), (3000, 0), (3000, 40)])
def test_the_interval_of_a_gain_covers_the_truth_19_times_in_20(scored, noise):
    rng = np.random.default_rng(0)
    outcomes = rng.multinomial(scored, [0.06, 0.04, 0.9], 2000)  # a true gain of two points
    blurred = np.rint(outcomes[:, :2] + rng.normal(0, noise, (2000, 2))).astype(int)
    gains = [paired_gain(wins, losses, scored, 2 * noise**2) for wins, losses in blurred]
    assert 0.93 < np.mean([gain.low < 2 < gain.high for gain in gains]) < 0.98


def test_a_session_expires_and_no_other_site_can_post(service):
    totp = pyotp.TOTP(service.admin.add_operator("root", PASSWORD).secret)
    form = {"name": "root", "password": PASSWORD, "code": totp.at(int(service.clock()))}
    elsewhere = {"sec-fetch-site": "cross-site"}
    assert service.http.post("/dashboard/login", data=form, headers=elsewhere).status_code == 403
    assert service.http.post("/dashboard/login", data=form).status_code == 303
    assert "No trained model has been released yet" in service.http.get("/dashboard").text
    service.clock.now += SESSION_SECONDS + 1
    assert "Releases" not in service.http.get("/dashboard").text


@pytest.mark.slow
def test_metrics_need_their_token_and_agree_with_the_database(busy):
    old, token = busy.admin.metrics_token(), busy.admin.metrics_token()
    busy.http.get("/no/such/wilhelmina")
    for wrong in (old, busy.enrol("wilhelmina").token, "none"):
        refused = busy.http.get("/metrics", headers={"authorization": f"Bearer {wrong}"})
        assert refused.status_code == 401
    text = busy.http.get("/metrics", headers={"authorization": f"Bearer {token}"}).text
    found = {
        (sample.name.removeprefix("fedkey_"), *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    expected = {
        ("rounds_total", "summed", "word"): 3,
        ("rounds_total", "abandoned", "word"): 1,
        ("round_devices_total", "submitted", "word"): 44,
        ("sums_unmasked_total", "word"): 3,
        ("gate_decisions_total", "released", "word"): len(busy.rows(Decision)),
        ("devices_online", "word"): 1,
        ("task_state", "too_few_devices", "word"): 1,
        ("requests_total", "204", "submit"): 44,
        ("accounts",): 14,
        ("release",): 3,
    }
    assert {name: found[name] for name in expected} == expected
    assert "wilhelmina" not in text
