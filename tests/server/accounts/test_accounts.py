import logging
from concurrent.futures import ThreadPoolExecutor

import pyotp
import pytest

from fedkey_common.errors import InputError
from fedkey_device.federated.client import LoggedOut, Refused
from fedkey_protocol.enrolment import Login
from fedkey_server.accounts.credentials import step_of_code
from fedkey_server.accounts.throttle import network_of
from fedkey_server.errors import Refusal
from fedkey_server.storage.tables import Account, InviteRecord, Role
from fedkey_server.web.statuses import status_of
from tests.server.service import PASSWORD

OPEN = {"/healthz", "/v1/accounts", "/v1/tokens", "/v1/status"}


def log_in(service, code, name="ann", password=PASSWORD):
    return service.http.post("/v1/tokens", json={"name": name, "password": password, "code": code})


def from_address(service, address, code="000000", name="ann", password=PASSWORD):
    try:
        service.aggregator.accounts.log_in(Login(name=name, password=password, code=code), address)
    except Refusal as refusal:
        return status_of(refusal)
    return 201


def test_codes_follow_rfc_6238():
    secret = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"  # the RFC's SHA-1 key
    assert step_of_code(secret, "081804", 1111111109) == 1111111109 // 30
    assert step_of_code(secret, "081804", 1111111109 + 60) is None


def test_a_wrong_or_reused_code_is_refused(stored):
    totp, now = stored.register("ann"), int(stored.clock())
    assert log_in(stored, totp.at(now - 300)).status_code == 401
    assert log_in(stored, totp.at(now)).status_code == 201
    assert log_in(stored, totp.at(now)).status_code == 401
    assert log_in(stored, totp.at(now - 30)).status_code == 401
    code = totp.at(now + 30)
    assert log_in(stored, f"{code[:3]} {code[3:]}", name="ANN").status_code == 201


def test_a_code_is_good_once_among_concurrent_requests(stored):
    found = stored.client().register(stored.invite(), "ann", PASSWORD)
    for code in (pyotp.TOTP(found.secret).at(int(stored.clock())), *found.recovery_codes[:3]):
        stored.clock.now += 0 if code.isdigit() else 1000
        with ThreadPoolExecutor(8) as pool:
            statuses = pool.map(from_address, [stored] * 8, "abcdefgh", [code] * 8)
        assert sorted(statuses) == [201] + [401] * 7


def test_a_recovery_code_stands_in_for_the_authenticator_but_activates_nothing(service):
    found = service.client().register(service.invite(), "ann", PASSWORD)
    code = found.recovery_codes[0]
    assert log_in(service, code).status_code == 401
    assert log_in(service, pyotp.TOTP(found.secret).at(int(service.clock()))).status_code == 201
    assert log_in(service, code, password="not the one").status_code == 401
    assert log_in(service, code.upper().replace("-", " ")).status_code == 201
    assert log_in(service, code).status_code == 401


def test_a_wrong_password_and_an_unknown_name_get_one_answer(service):
    code = service.register("ann").at(int(service.clock()))
    for status in [401] * 5 + [429]:
        wrong, unknown = log_in(service, code, password="not it"), log_in(service, code, name="bo")
        assert (wrong.status_code, wrong.text) == (unknown.status_code, unknown.text)
        assert wrong.status_code == status


def test_a_password_is_the_same_however_its_accents_are_composed(service):
    secret = service.client().register(service.invite(), "ann", "caf\u00e9 au lait").secret
    code = pyotp.TOTP(secret).at(int(service.clock()))
    assert log_in(service, code, password="cafe\u0301 au lait").status_code == 201


def test_an_invite_admits_one_account_until_it_expires(stored):
    client, invite, stale = stored.client(), stored.invite(), stored.invite(seconds=60)
    client.register(invite, "first-try", PASSWORD)
    secret = client.register(invite, "ann", PASSWORD).secret
    client.log_in("ann", PASSWORD, pyotp.TOTP(secret).at(int(stored.clock())))
    with pytest.raises(Refused, match="name is taken"):
        client.register(stale, "Ann", PASSWORD)
    client.register(stale, "bo", PASSWORD)
    stored.clock.now += 61
    for refused in (invite, stale, "made up\0"):
        with pytest.raises(Refused, match="403"):
            client.register(refused, "cy", PASSWORD)
    stored.enrol("bo")  # the name of an account that was never activated is free again
    assert [account.name for account in stored.admin.accounts()] == ["ann", "bo"]


def test_concurrent_registrations_with_one_invite_leave_one_account(stored):
    invite = stored.invite()
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda name: stored.client().register(invite, name, PASSWORD), "abcdef"))
    assert len(stored.rows(Account)) == 1


def test_guessing_is_throttled_for_a_while(service):
    totp = service.register("ann")
    assert [log_in(service, totp.at(0)).status_code for _ in range(6)] == [401] * 5 + [429]
    refused = log_in(service, totp.at(int(service.clock())))
    service.clock.now += int(refused.headers["retry-after"])
    assert log_in(service, totp.at(int(service.clock()))).status_code == 201


def test_guessing_at_many_names_is_throttled_by_address(service):
    statuses = [log_in(service, "000000", name=f"n{n}").status_code for n in range(21)]
    assert statuses == [401] * 20 + [429]
    assert network_of("2001:db8::1") == network_of("2001:db8::2:3") != network_of("2001:db8:1::1")
    assert network_of("::ffff:192.0.2.1") == "192.0.2.1"


def test_strangers_at_many_addresses_get_one_guess_each_and_never_lock_the_owner_out(service):
    code = service.register("ann").at(int(service.clock()))
    tries = [
        [from_address(service, f"stranger {n}", password="a guess") for _ in range(5)].count(401)
        for n in range(30)
    ]
    assert tries == [5, 5] + [1] * 28
    assert from_address(service, "home", code) == 201


def test_someone_with_the_password_runs_out_of_codes_without_learning_that_it_is_right(service):
    totp = service.register("ann")
    assert {from_address(service, str(n), totp.at(0)) for n in range(10)} == {401}
    assert from_address(service, "another", totp.at(int(service.clock()))) == 401
    service.clock.now += 601
    assert from_address(service, "home", totp.at(int(service.clock()))) == 201


def test_every_other_route_needs_a_live_token(service):
    client = service.enrol("ann")
    assert client.release().number == 1
    service.admin.revoke("Ann")
    paths = service.http.get("/openapi.json").json()["paths"]
    assert len(paths.keys() - OPEN) == 11
    for path in paths.keys() - OPEN:
        url = path.format(plan_id="0" * 32, sha256="0" * 64)
        for headers in ({}, {"authorization": f"Bearer {client.token}"}):
            assert service.http.request(*paths[path], url, headers=headers).status_code == 401


def test_a_login_ends_the_device_before(service):
    totp, old, new = service.register("ann"), service.client(), service.client()
    old.log_in("ann", PASSWORD, totp.at(int(service.clock())))
    new.log_in("ann", PASSWORD, totp.at(int(service.clock()) + 30))
    assert new.release().number == 1
    with pytest.raises(LoggedOut):
        old.release()


def test_an_operator_is_no_device_and_a_user_no_operator(service):
    totp = pyotp.TOTP(service.admin.add_operator("root", PASSWORD).secret)
    login = Login(name="root", password=PASSWORD, code=totp.at(int(service.clock())))
    assert log_in(service, login.code, name="root").status_code == 401
    session = service.aggregator.accounts.log_in(login, "home", Role.OPERATOR).token
    with pytest.raises(LoggedOut):
        service.client(session).release()
    assert not service.aggregator.accounts.owner(service.enrol("ann").token, Role.OPERATOR)
    with pytest.raises(InputError, match="user's name"):
        service.admin.add_operator("ann", PASSWORD)


def test_a_reset_ends_the_lost_phone_and_still_asks_for_the_password(stored):
    lost, client = stored.client(), stored.client()
    old = lost.register(stored.invite(), "ann", PASSWORD)
    lost.log_in("ann", PASSWORD, pyotp.TOTP(old.secret).at(int(stored.clock())))
    stored.enrol("bo")
    invite = stored.admin.reset("ann", 60).invite
    with pytest.raises(LoggedOut):
        lost.release()
    for code in (old.recovery_codes[0], pyotp.TOTP(old.secret).at(int(stored.clock()) + 30)):
        assert log_in(stored, code).status_code == 401
    for name, password in (("ann", "a new password"), ("bo", PASSWORD), ("new", PASSWORD)):
        with pytest.raises(LoggedOut):
            client.register(invite, name, password)
    secret = client.register(invite, "ann", PASSWORD).secret
    client.log_in("ann", PASSWORD, pyotp.TOTP(secret).at(int(stored.clock())))
    assert not stored.rows(InviteRecord)


def test_a_person_can_delete_their_account(stored):
    client = stored.enrol("wilhelmina")
    client.delete_account()
    assert not stored.rows(Account)
    with pytest.raises(LoggedOut):
        client.release()


def test_no_secret_is_stored_or_logged_in_clear(service, caplog):
    caplog.set_level(logging.DEBUG, "fedkey_server")
    invite, client = service.invite(), service.client()
    found = client.register(invite, "ann", PASSWORD)
    log_in(service, "000000", name="hunter2")
    client.log_in("ann", PASSWORD, pyotp.TOTP(found.secret).at(int(service.clock())))
    codes = [*found.recovery_codes, *(code.replace("-", "") for code in found.recovery_codes)]
    hidden = [invite, found.secret, PASSWORD, client.token, service.admin.metrics_token(), *codes]
    data = service.aggregator.settings.data
    stored = b"".join(path.read_bytes() for path in data.glob("aggregator.sqlite*"))
    stored += repr([vars(record) for record in caplog.records]).encode()
    assert b"$argon2id$" in stored
    assert b"refused: wrong name" in stored
    assert not [secret for secret in [*hidden, "hunter2"] if secret.encode() in stored]
    assert not [path for path in (data, *data.glob("*.key")) if path.stat().st_mode & 0o077]
