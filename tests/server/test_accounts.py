from concurrent.futures import ThreadPoolExecutor

import pyotp
import pytest

from fedkey_device.client import Client, Refused
from fedkey_server.accounts import INVITE_SECONDS, revoke_token
from fedkey_server.credentials import step_of_code
from tests.server.service import PASSWORD


def log_in(service, code, name="ann", password=PASSWORD):
    return service.http.post("/v1/tokens", json={"name": name, "password": password, "code": code})


def test_codes_follow_rfc_6238():
    secret = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"  # the RFC's SHA-1 key
    assert step_of_code(secret, "081804", 1111111109) == 1111111109 // 30
    assert step_of_code(secret, "081804", 1111111109 + 60) is None


def test_a_wrong_or_reused_code_is_refused(service):
    totp, now = service.register("ann"), int(service.clock())
    assert log_in(service, totp.at(now - 300)).status_code == 401
    assert log_in(service, totp.at(now)).status_code == 201
    assert log_in(service, totp.at(now)).status_code == 401
    assert log_in(service, totp.at(now - 30)).status_code == 401
    assert log_in(service, totp.at(now + 30), name="ANN").status_code == 201


def test_a_code_is_good_once_among_concurrent_requests(service):
    code = service.register("ann").at(int(service.clock()))
    with ThreadPoolExecutor(4) as pool:
        statuses = sorted(pool.map(lambda _: log_in(service, code).status_code, range(4)))
    assert statuses == [201, 401, 401, 401]


def test_a_wrong_password_and_an_unknown_name_get_one_answer(service):
    code = service.register("ann").at(int(service.clock()))
    wrong, unknown = log_in(service, code, password="not the one"), log_in(service, code, name="bo")
    assert (wrong.status_code, wrong.text) == (unknown.status_code, unknown.text)
    assert wrong.status_code == 401


def test_an_invite_admits_one_account_until_it_expires(service):
    client, invite, stale = Client(service.http), service.invite(), service.invite()
    client.register(invite, "first-try", PASSWORD)
    secret = client.register(invite, "ann", PASSWORD).secret
    client.log_in("ann", PASSWORD, pyotp.TOTP(secret).at(int(service.clock())))
    with pytest.raises(Refused, match="name is taken"):
        client.register(stale, "Ann", PASSWORD)
    with pytest.raises(Refused, match="403"):
        client.register(invite, "bo", PASSWORD)
    service.clock.now += INVITE_SECONDS + 1
    for refused in (stale, "made up"):
        with pytest.raises(Refused, match="403"):
            client.register(refused, "bo", PASSWORD)
    assert not revoke_token(service.aggregator.engine, "first-try")


def test_guessing_codes_is_throttled_for_a_while(service):
    totp = service.register("ann")
    wrong = totp.at(0)
    assert [log_in(service, wrong).status_code for _ in range(6)] == [401] * 5 + [429]
    refused = log_in(service, totp.at(int(service.clock())))
    service.clock.now += int(refused.headers["retry-after"])
    assert log_in(service, totp.at(int(service.clock()))).status_code == 201


def test_guessing_passwords_is_throttled_by_address(service):
    statuses = [log_in(service, "000000", name=f"n{n}").status_code for n in range(21)]
    assert statuses == [401] * 20 + [429]


def test_every_other_route_needs_a_live_token(service):
    client = service.enrol("ann")
    assert client.manifest() == service.aggregator.release.manifest
    revoke_token(service.aggregator.engine, "ann")
    paths = service.http.get("/openapi.json").json()["paths"]
    guarded = paths.keys() - {"/healthz", "/v1/accounts", "/v1/tokens"}
    assert len(guarded) == 10
    for path in guarded:
        url = path.format(plan_id="0" * 32, sha256="0" * 64, task="word")
        for headers in ({}, {"authorization": f"Bearer {client.token}"}):
            assert service.http.request(*paths[path], url, headers=headers).status_code == 401


def test_no_secret_is_stored_in_clear(service):
    invite, client = service.invite(), Client(service.http)
    secret = client.register(invite, "ann", PASSWORD).secret
    client.log_in("ann", PASSWORD, pyotp.TOTP(secret).at(int(service.clock())))
    data = service.aggregator.settings.data
    stored = b"".join(path.read_bytes() for path in data.glob("aggregator.sqlite*"))
    assert b"$argon2id$" in stored
    assert not [s for s in (invite, secret, PASSWORD, client.token) if s.encode() in stored]
    assert not [p for p in (data, data / "secrets.key") if p.stat().st_mode & 0o077]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b'{"name": "ann", "password": "hunter2"}', 422),
        (b'{"name": "ann", "password": "hunter2 \\ud800 long", "invite": "x"}', 422),
        (b'{"\\ud800": "hunter2"}', 422),
        (b"[" * 50_000, 400),
        (b"\xff", 400),
        (b" " * 200_000, 413),
    ],
    ids=range(6),
)
def test_a_malformed_request_is_refused_and_not_repeated(service, body, status):
    headers = {"content-type": "application/json"}
    response = service.http.post("/v1/accounts", content=body, headers=headers)
    assert response.status_code == status
    assert "hunter2" not in response.text
