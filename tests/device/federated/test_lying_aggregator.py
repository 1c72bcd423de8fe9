"""A whole device against an aggregator whose answers are changed on their way."""

import json
import logging
from contextlib import closing
from itertools import count

import httpx
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from fedkey_device.federated.client import MAX_MESSAGE, Client, LeftOut, Refused
from fedkey_device.federated.downloads import keep
from fedkey_device.federated.loop import Idle, KeptLastModel
from fedkey_device.federated.phone import Phone
from fedkey_device.store import Store
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_protocol.errors import PeerError
from fedkey_protocol.messages import Latest, Release, Step
from fedkey_protocol.signing import sign
from fedkey_server.storage.tables import RoundRecord
from tests.samples import typed_by
from tests.server.service import advance, running, taking_part

WORD = Task.WORD.weights_file


class Liar(httpx.HTTPTransport):
    def __init__(self):
        super().__init__()
        self.lies, self.asked = {}, []

    def handle_request(self, request):
        self.asked.append(request.url.path.rpartition("/")[2])
        response = super().handle_request(request)
        body = response.read()
        if response.is_success and (lie := self.lies.get(self.asked[-1])):
            body = lie(json.loads(body) if body.startswith(b'{"') else body)
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        return httpx.Response(response.status_code, stream=httpx.ByteStream(body))


@pytest.fixture
def service(tmp_path, tiny):
    with running(tmp_path / "server", tiny) as service:
        yield service


@pytest.fixture
def liar():
    return Liar()


@pytest.fixture
def phone(service, liar, tmp_path):
    known = service.enrol("ann")
    http = httpx.Client(base_url=service.http.base_url, transport=liar)
    with http, closing(Store(tmp_path / "phone")) as store:
        store.add(typed_by("ann"))
        client = Client(http, known.key, known.token, lambda _: None)
        phone = Phone(tmp_path / "phone", client, store)
        phone.update()
        phone.device.text, phone.store = store.for_round(), store
        yield phone


def announce(service, manifest, key=None):
    """Publish a release that the aggregator's own checks would not let out."""
    storage = service.aggregator.storage
    release = Release(number=2, manifest=storage.files.put(manifest))
    signature = sign(key or storage.keys.signing, release)
    service.aggregator.training.latest = Latest(release=release, signature=signature)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("a flipped bit", "download is damaged"),
        ("a newer format", "format 99, but this fedkey reads .* Upgrade"),
        ("another key", "another key than the invite names"),
        ("a changed number", "signature is false"),
        ("signed rubbish", "not in safetensors format"),
        ("no end", "longer than the limit"),
        ("a missing file", "no such file"),
    ],
)
def test_a_bad_release_leaves_the_last_good_model(service, liar, phone, tmp_path, fault, reason):
    good, files = phone.device.bundle, service.aggregator.storage.files
    weights = good.files[WORD][:-1] + b"\0" if fault != "signed rubbish" else b"rubbish"
    manifest = good.with_files({WORD: weights}).manifest.encode()
    name = files.put(weights) if fault != "a missing file" else ""
    if fault == "a newer format":
        manifest = json.dumps(json.loads(manifest) | {"format": 99}).encode()
    key = Ed25519PrivateKey.generate() if fault == "another key" else None
    announce(service, manifest, key)
    liar.lies = {
        "a flipped bit": {name: lambda data: data[:-1] + b"\1"},
        "a changed number": {
            "latest": lambda body: body | {"release": body["release"] | {"number": 9}}
        },
        "no end": {"latest": lambda body: bytes(MAX_MESSAGE + 1)},
    }.get(fault, {})
    with pytest.raises(KeptLastModel, match=f"keeping the last good model: .*{reason}"):
        phone.update()
    assert (
        Bundle.load(tmp_path / "phone" / "model").files == phone.device.bundle.files == good.files
    )


def test_a_release_replaces_the_model_whole_or_not_at_all(tmp_path, tiny, monkeypatch):
    tiny.save(tmp_path / "model")  # the person's own copy
    newer = tiny.with_files({WORD: b"newer"})
    keep(tiny, tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", lambda _: (_ for _ in ()).throw(OSError("full")))
        with pytest.raises(OSError, match="full"):
            keep(newer, tmp_path)
    assert Bundle.load(tmp_path / "model").files == tiny.files
    keep(newer, tmp_path)
    assert Bundle.load(tmp_path / "model").files == newer.files
    assert sorted(path.name[:7] for path in tmp_path.iterdir()) == [".model-", "model", "model.r"]


def test_a_damaged_model_on_disk_is_downloaded_again(phone, tmp_path, caplog):
    model = tmp_path / "phone" / "model"
    (model / WORD).write_bytes(b"")
    Phone(tmp_path / "phone", phone.device.client, phone.store).update()
    assert Bundle.load(model).files == phone.device.bundle.files
    assert "damaged" in caplog.text


def fewer(field, count):
    return lambda body: body | {field: dict(list(body[field].items())[:count])}


def another_plan(it):
    it["selected"]["plan"]["rule"] = "fedavg"
    return it


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "lie", "reason"),
    [
        ("check-ins", another_plan, "signature is false"),
        ("roster", lambda body: {"keys": body["keys"][:11]}, "below the floor"),
        ("roster", lambda body: body | {"threshold": 2}, "malformed Roster"),
        ("roster", lambda body: body | {"graph": [[0, 1]]}, "malformed Roster"),
        ("inbox", fewer("sealed", 10), "only 11"),
        ("survivors", lambda body: body | {"dropped": [3]}, "both dropped and surviving"),
        ("survivors", lambda body: {"survivors": [0], "dropped": [*range(1, 14)]}, "only 1 "),
    ],
)
def test_after_a_lie_the_device_sends_nothing_more(service, liar, phone, path, lie, reason):
    liar.lies = {path: lie}
    others, victim = list(map(taking_part, service.devices(13))), taking_part(phone.device)
    refusals = []
    for _ in Step:
        try:
            next(victim, None)
        except PeerError as refusal:
            refusals.append(str(refusal))
        advance(others)
        service.deadline()
    assert [reason in refusal for refusal in refusals] == [True]
    assert liar.asked[-1] == path
    assert service.rows(RoundRecord)[0].revealed == 13


@pytest.mark.parametrize("change", [{"size": 5}, {"task": "other"}])
def test_a_signed_plan_that_does_not_fit_is_refused(phone, change):
    plan = phone.device.client.check_in(["word"]).model_copy(update=change)
    with pytest.raises(PeerError, match="does not fit"):
        phone.device.join(plan)


def test_a_step_that_never_opens_is_given_up(phone, monkeypatch):
    monkeypatch.setattr("fedkey_device.federated.round.PATIENCE_SECONDS", 3)
    with pytest.raises(LeftOut, match="never opened"):
        phone.device.join(phone.device.client.check_in(["word"]))


def test_the_aggregators_words_cannot_drive_a_terminal():
    body = httpx.ByteStream(json.dumps({"detail": "\x1b]0;owned\x07"}).encode())
    answer = httpx.MockTransport(lambda _: httpx.Response(403, stream=body))
    with pytest.raises(Refused, match=r"^\?\]0;owned\? \(403\)$"):
        Client(httpx.Client(base_url="http://localhost", transport=answer), "").release()


def test_no_password_goes_in_clear_beyond_loopback():
    nowhere = httpx.MockTransport(lambda _: pytest.fail("a request was sent"))
    for url in ("http://keys.example.org", "http://127.0.0.1.example.org", "http://192.0.2.1"):
        with pytest.raises(ValueError, match="must be https"):
            Client(httpx.Client(base_url=url, transport=nowhere), "")


def drive(service, phone, during=lambda: None):
    """Twelve others and the clock move whenever the phone waits."""
    devices = service.devices(12)
    for device in devices:  # A visiting phone is selected only once enough devices are online.
        device.client.check_in([Task.WORD])
    others, waits = list(map(taking_part, devices)), count()

    def sleep(_):
        advance(others)
        service.deadline()
        assert next(waits) < 10, "the round never ends"
        during()

    phone.device.client.sleep = sleep
    phone.device.tasks = lambda status: [Task.WORD]


def test_a_finished_round_takes_off_the_counts_that_it_reported(service, liar, phone, caplog):
    caplog.set_level(logging.INFO, "fedkey_device")
    phone.store.count(50, 20)
    drive(service, phone, lambda: liar.asked[-2] == "upload" and phone.store.count(5, 2))
    phone.run(rounds=1)
    assert phone.store.for_round()[2:] == (5, 2)
    assert "word round 1: finished" in caplog.text


def test_switching_rounds_off_stops_even_a_round_that_has_begun(service, liar, phone):
    drive(service, phone, lambda: setattr(phone.store, "joins_rounds", False))
    with pytest.raises(Idle, match="switched off"):
        phone.run(rounds=1)
    assert (liar.asked.count("check-ins"), liar.asked.count("upload")) == (1, 0)
    assert "shares" in liar.asked


def test_a_log_given_again_adds_only_what_is_new():
    store, log = Store(), ["ok", "my password is hunter22", "ok", "see Wilhelmina", "a " * 1500]
    assert store.add_new(log) == 5
    store.forget("wilhelmina")
    assert store.add_new(log) == 0
    assert store.add_new([*log, "ok", "bye"]) == 2
    assert [typed.text for typed, _ in store.messages()].count("ok") == 3
    assert "hunter22" not in str(store.messages())
