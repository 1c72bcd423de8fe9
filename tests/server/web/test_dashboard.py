import pyotp
import pytest
from prometheus_client.parser import text_string_to_metric_families

from fedkey_protocol.messages import Step
from fedkey_server.accounts.accounts import SESSION_SECONDS
from fedkey_server.settings import TaskSettings
from fedkey_server.storage.tables import Account, Decision, Role, RoundRecord
from tests.server.service import PASSWORD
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


def test_an_operator_logs_in_and_sees_the_service(busy, page):
    now = int(busy.clock())
    user, totp = busy.register("ann"), pyotp.TOTP(busy.admin.add_operator("root", PASSWORD).secret)
    with busy.aggregator.storage.write() as db:  # the API would not take such a name
        db.add(Account(name=HOSTILE, role=Role.USER, created=now + 1, password=""))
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
    assert cells(page, "releases")[-1][2:] == ["the first release", accuracy, "–", "40.0% of 240"]
    assert page.locator("svg circle").count() == 4
    assert cells(page, "accounts")[0][0] == HOSTILE
    assert (page.locator("img").count(), page.title()) == (0, "fedkey aggregator")
    fits_each_screen(page, "dashboard")

    (cookie,) = page.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Strict")
    with page.expect_navigation():
        page.get_by_role("button", name="Log out").click()
    page.context.add_cookies([cookie])
    page.reload()
    assert page.get_by_role("button").inner_text() == "Log in"


def test_a_session_expires_and_no_other_site_can_post(service):
    totp = pyotp.TOTP(service.admin.add_operator("root", PASSWORD).secret)
    form = {"name": "root", "password": PASSWORD, "code": totp.at(int(service.clock()))}
    elsewhere = {"sec-fetch-site": "cross-site"}
    assert service.http.post("/dashboard/login", data=form, headers=elsewhere).status_code == 403
    assert service.http.post("/dashboard/login", data=form).status_code == 303
    assert "No device has reported yet" in service.http.get("/dashboard").text
    service.clock.now += SESSION_SECONDS + 1
    assert "Releases" not in service.http.get("/dashboard").text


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
