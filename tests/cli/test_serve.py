"""`fedkey serve`, `admin` and `device` as an operator and a person run them."""

import json
import os
import re
import resource
import shutil
import socket
import ssl
import subprocess
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import numpy as np
import pyotp
import pytest

from fedkey.admin import admin as commands
from fedkey_bench.server import bench_server
from fedkey_bench.server.crowd import Crowd
from fedkey_bench.server.served import TASK, serving
from fedkey_common.errors import InputError
from fedkey_device.federated.client import Client, LoggedOut, Unavailable
from fedkey_device.federated.pinning import connect
from fedkey_device.federated.round import Device
from fedkey_device.store import Store, round_text
from fedkey_models.bundle import TOKENIZER, Bundle
from fedkey_protocol.enrolment import Invite
from fedkey_protocol.errors import PeerError
from fedkey_protocol.messages import State, Status
from fedkey_server.admin.commands import open_admin
from fedkey_server.configuration import Configuration
from fedkey_server.storage.keyring import create_keys
from fedkey_server.storage.storage import Storage
from fedkey_server.web.certificates import LIFETIME, Certificate, OwnCertificate
from fedkey_server.web.hosting import hosted
from tests.cli.test_commands import FEDKEY, ROOT, fedkey, read_until, started
from tests.samples import typed_by
from tests.server.service import PASSWORD, running

pytestmark = pytest.mark.slow


@contextmanager
def serve(data, model, settings=""):
    data.mkdir(exist_ok=True)
    (data / "settings.toml").write_text(f"port = 0\n{settings}")
    with started("serve", "--data", data, "--model", model) as process:
        process.url = json.loads(read_until(process, "listening on").splitlines()[-1])["listening"]
        yield process


def invite(data):
    with open_admin(data) as admin:
        return admin.invite(1, 60)[0]


def admin(data, *arguments, **options):
    result = fedkey("admin", *arguments, "--data", data, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def eventually(look):
    deadline = time.monotonic() + 60
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def test_a_person_enrols_over_tls_joins_a_round_logs_in_again_and_leaves(
    tmp_path, tiny_folder, tiny
):
    data, phone, log = tmp_path / "data", tmp_path / "phone", tmp_path / "typed.jsonl"
    log.write_text("\n".join(json.dumps({"user": "me", "text": t}) for t in typed_by(1, 200)))
    with serve(data, tiny_folder, "tls = true\ncohort = 12\nover_selection = 1") as server:
        link = admin(data, "invite", "--qr", tmp_path / "qr.png").strip()
        assert (tmp_path / "qr.png").read_bytes().startswith(b"\x89PNG")
        command = ["device", log, "--data", phone, "--invite", link, "--name", "Ann", "--rounds", 1]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        with subprocess.Popen([*FEDKEY, *map(str, command)], text=True, **pipes) as ann:
            try:
                print(PASSWORD, file=ann.stdin, flush=True)
                totp = pyotp.parse_uri(ann.stdout.readline().strip())
                recovery = ann.stdout.readline()
                print(f"12345\n{totp.at(0)}\n{totp.now()}", file=ann.stdin, flush=True)
                said = read_until(ann, "too few devices online")
                others_join(data, 11)
                said += ann.stderr.read()
                assert ann.wait() == 0, said
            finally:
                ann.kill()
        assert "word round 1: finished" in said
        assert Bundle.load(phone / "model").files[TOKENIZER] == tiny.files[TOKENIZER]
        logged = read_until(server, "word round 1: a sum of 12 devices")
        assert all(json.loads(line)["level"] for line in logged.splitlines())

        again = fedkey(*command[:-1], 0)
        assert (again.returncode, len(Store(phone).messages())) == (0, 200)
        admin(data, "revoke", "ann")
        assert "logged out. Pass --log-in" in fedkey("device", "--data", phone).stderr
        typed = f"{PASSWORD}\n{recovery}"
        fedkey("device", "--data", phone, "--log-in", "--rounds", 0, input=typed, check=True)
        found = json.loads(admin(data, "users", "--json"))[0]
        assert (found["name"], found["state"], found["sums"]) == ("ann", "logged in", 1)
        assert not (phone / "account.json").stat().st_mode & 0o077
        fedkey("device", "--data", phone, "--leave", check=True)
        assert "ann" not in admin(data, "users")
        server.terminate()
        assert server.wait() == 0
    assert b"$argon2id$v=19$m=65536,t=3" in (data / "aggregator.sqlite").read_bytes()


def others_join(data, count):
    def join(n, it):
        with connect(it) as http:
            client = Client(http, it.key, sleep=lambda _: time.sleep(0.3))
            client.enrol(it.invite, f"d{n}")
            device = Device(client, round_text(typed_by(n, count=200)))
            device.update()
            device.join(client.check_in(["word"]))

    with open_admin(data) as operator, ThreadPoolExecutor(count) as pool:
        list(pool.map(join, range(count), operator.invite(count, 600)))


def test_the_operators_commands_reach_a_running_aggregator(tmp_path, tiny_folder):
    data, copy = tmp_path / "data", tmp_path / "copy"
    with serve(data, tiny_folder) as server, httpx.Client(trust_env=False) as http:
        assert server.url.startswith("http://127.0.0.1:")
        uri, *codes = admin(data, "operator", "root", input=PASSWORD).split()
        form = {"name": "root", "password": PASSWORD, "code": pyotp.parse_uri(uri).now()}
        assert (http.post(f"{server.url}/dashboard/login", data=form).status_code, len(codes)) == (
            303,
            8,
        )
        admin(data, "pause", "emoji")
        eventually(lambda: '"paused"' in http.get(f"{server.url}/v1/status").text)
        admin(data, "export", "--out", tmp_path / "out")
        admin(data, "import", tmp_path / "out")
        admin(data, "rollback", 1)
        admin(data, "backup", tmp_path / "backup.zip")
        eventually(lambda: "rolled back to 1" in http.get(f"{server.url}/dashboard").text)
    admin(copy, "restore", tmp_path / "backup.zip")
    origins = [row["origin"] for row in json.loads(admin(copy, "releases", "--json"))]
    assert origins == ["rolled back to 1", "imported", "the first release"]
    assert invite(copy).key == invite(data).key


def test_beyond_loopback_there_is_only_tls_with_the_key_that_the_invite_names(
    tmp_path, tiny_folder
):
    with serve(tmp_path, tiny_folder, 'host = "0.0.0.0"') as server:
        local = server.url.replace("0.0.0.0", "127.0.0.1")
        named = invite(tmp_path)
        assert named.server.startswith(f"https://{socket.gethostname()}:")
        with connect(named.model_copy(update={"server": local})) as http:
            assert http.get("/healthz").json() == {"status": "ok"}
        with pytest.raises(httpx.TransportError):
            httpx.get(f"{local.replace('https', 'http')}/healthz", trust_env=False)


def keyed(folder):
    storage = Storage(folder)
    create_keys(folder)
    return storage


def test_a_pin_outlasts_a_renewal_and_fits_no_other_key(tmp_path, tiny):
    ours, theirs = keyed(tmp_path / "ours"), keyed(tmp_path / "theirs")
    certificate, issued = OwnCertificate(ours, "keys.example.org"), set()
    with (
        running(tmp_path / "data", tiny) as service,
        hosted(service.app, tls=certificate.context) as url,
    ):
        link = Invite(server=url, key="0" * 64, pin=ours.keys.pin, invite=service.invite())
        for later in (0, 1, 0.95 * LIFETIME.total_seconds()):
            certificate.refresh(time.time() + later)
            issued.add(ssl.get_server_certificate(("127.0.0.1", httpx.URL(url).port)))
            with connect(link) as http:
                assert http.get("/healthz").is_success
        assert len(issued) == 2
        for pin, error in ((theirs.keys.pin, PeerError), (None, Unavailable)):
            with connect(link.model_copy(update={"pin": pin})) as http:
                client = Client(http, link.key, sleep=lambda _: None)
                with pytest.raises(error, match=r"not the one that the invite names|CERTIFICATE"):
                    client.register(link.invite, "ann", PASSWORD)
        assert not service.admin.accounts()


def test_a_half_renewed_certificate_leaves_the_old_one_in_use(tmp_path, tiny):
    old, new = keyed(tmp_path / "old"), keyed(tmp_path / "new")
    for storage in (old, new):
        OwnCertificate(storage, "localhost").refresh(time.time())
    certificate = Certificate(old.data / "tls.crt", old.data / "tls.key")
    certificate.refresh(0)
    pins = old.keys.pin, new.keys.pin
    with (
        running(tmp_path / "data", tiny) as service,
        hosted(service.app, tls=certificate.context) as url,
    ):

        def serves(pin):
            with connect(Invite(server=url, key="0" * 64, pin=pin, invite="0" * 32)) as http:
                return http.get("/healthz").is_success

        shutil.copy(new.data / "tls.crt", old.data)
        with pytest.raises(InputError, match="not a certificate and its key"):
            certificate.refresh(0)
        assert serves(pins[0])
        shutil.copy(new.data / "tls.key", old.data)
        certificate.refresh(0)
        assert serves(pins[1])


@contextmanager
def nginx(folder, port, upstream):
    """With the file in deploy/, at other ports and paths."""
    if not (program := shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")):
        pytest.skip("needs nginx; .ci/run installs it")
    site = (ROOT / "deploy/nginx.conf").read_text().replace("http://127.0.0.1:8000", upstream)
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}")
    site = re.sub(
        r"/etc/\S+/privkey.pem", "tls.key", re.sub(r"/etc/\S+/fullchain.pem", "tls.crt", site)
    )
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    paths = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    whole = f"daemon off; master_process off; pid pid; events {{}} http {{ {paths}\n{site} }}"
    (folder / "nginx.conf").write_text(whole)
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            eventually((folder / "pid").exists)
            yield
        finally:
            process.terminate()


def test_behind_nginx_with_a_certificate_from_an_authority(tmp_path, tiny_folder, monkeypatch):
    proxy, data = keyed(tmp_path / "proxy"), tmp_path / "data"
    OwnCertificate(proxy, "127.0.0.1").refresh(time.time())
    monkeypatch.setenv("SSL_CERT_FILE", str(proxy.data / "tls.crt"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        url = f"https://127.0.0.1:{(port := free.getsockname()[1])}"
    settings = f'url = "{url}"\nproxies = ["127.0.0.1"]'
    with serve(data, tiny_folder, settings) as server, nginx(proxy.data, port, server.url):
        link = invite(data)
        assert (link.server, link.pin) == (url, None)
        with connect(link) as http:
            client = Client(http, link.key)
            totp = pyotp.TOTP(client.register(link.invite, "ann", PASSWORD).secret)
            client.log_in("ann", PASSWORD, totp.now())
            assert client.file(client.release().manifest)
            # The aggregator's own refusal, so the proxy lets an upload of this size through.
            assert "token" in http.put("/v1/rounds/x/upload", content=bytes(2_000_000)).text
            with open_admin(data) as operator:
                code = pyotp.TOTP(operator.add_operator("root", PASSWORD).secret).now()
            form = {"name": "root", "password": PASSWORD, "code": code}
            assert "Secure" in http.post("/dashboard/login", data=form).headers["set-cookie"]
        other = httpx.HTTPTransport(verify=ssl.create_default_context(), local_address="127.0.0.2")
        forged = {"x-forwarded-for": "192.0.2.1"}
        http = httpx.Client(base_url=url, transport=other, headers=forged)
        with http, pytest.raises(LoggedOut):
            Client(http, link.key).log_in("ann", "a wrong guess", "000000")
        assert json.loads(read_until(server, "refused").splitlines()[-1])["address"] == "127.0.0.2"


def test_a_proxy_in_another_container_gets_plain_http_and_nobody_else_does(tmp_path, tiny_folder):
    def sent_from(address):
        transport = httpx.HTTPTransport(local_address=address)
        with httpx.Client(transport=transport, headers={"x-forwarded-for": "192.0.2.1"}) as http:
            login = {"name": "ann", "password": PASSWORD, "code": "000000"}
            return http.post(f"{server.url.replace('0.0.0.0', '127.0.0.1')}/v1/tokens", json=login)

    settings = 'host = "0.0.0.0"\nurl = "https://keys.example.org"\nproxies = ["127.0.0.2"]'
    with serve(tmp_path, tiny_folder, f"{settings}\ntls = false") as server:
        assert invite(tmp_path).link.startswith("https://keys.example.org/join#key=")
        assert invite(tmp_path).pin is None
        for sender, believed in (("127.0.0.2", "192.0.2.1"), ("127.0.0.1", "127.0.0.1")):
            assert sent_from(sender).status_code == 401
            assert json.loads(read_until(server, "refused").splitlines()[-1])["address"] == believed
        with pytest.raises(httpx.TransportError):
            sent_from("127.0.0.3")


def test_the_image_is_built_from_every_package():
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["hatch"]["build"]
    copied = (ROOT / ".dockerignore").read_text("utf-8").split()
    assert not [it for it in wheel["targets"]["wheel"]["packages"] if f"!{it}" not in copied]


def test_rounds_go_on_after_no_file_could_be_written(tmp_path, tiny):
    """A limit on file size fails writes in the real process, as a full disk does."""
    quick = {"cohort": 12, "over_selection": 1, "retry_seconds": 0.2, "submit_seconds": 10}
    with (
        serving(tmp_path, tiny, 12, **quick) as served,
        httpx.Client(base_url=served.url, trust_env=False) as http,
    ):
        limit = resource.RLIMIT_FSIZE
        usual = resource.prlimit(served.pid, limit)
        with Crowd(
            served, lambda device, size: np.full(size, device % 2, "u1"), longest_wait=0.2
        ).running():
            served.wait_for(1)
            resource.prlimit(served.pid, limit, (100_000, usual[1]))
            client = Client(http, "", served.tokens[0])
            eventually(
                lambda: client.get("status", Status).tasks["word"].state is State.CANNOT_SAVE
            )
            for _ in range(30):  # longer than two pauses between its attempts to save
                time.sleep(0.1)
                assert client.get("status", Status).tasks["word"].state is State.CANNOT_SAVE
            saved = served.history.server_state(TASK)[0]
            assert saved == served.committed
            resource.prlimit(served.pid, limit, usual)
            served.wait_for(saved + 1)


def test_the_benchmark_finds_exact_sums_and_loses_nothing_to_kills(tiny, monkeypatch):
    monkeypatch.setattr("fedkey_bench.server.load.DROPOUT", 0)
    found = bench_server(tiny, devices=30, cohort=12, load_rounds=1, kill_count=2, rounds=2)
    assert (found.load.devices_checked_in, found.load.devices_in_sum) == (30, [16])
    assert (found.kills.lost_rounds, found.kills.wrong_states) == (0, 0)
    assert found.kills.rounds >= 2
    assert found.memory.late_mb > 50


def test_settings_come_from_options_then_variables_then_the_file(tmp_path, monkeypatch):
    text = '\ufeffport = 1\r\nCohort = 30\r\nkeep-releases = 5\r\nguard = "my.txt"'
    (tmp_path / "settings.toml").write_text(text, "utf-8")
    for name, value in {"PORT": "2", "COHORT": "40", "PROXIES": "::1, 10.0.0.0/8"}.items():
        monkeypatch.setenv(f"FEDKEY_{name}", value)
    told = Configuration.load(tmp_path, port=3, host=None, url="https://keys.example.org/")
    assert (told.port, told.cohort, told.keep_releases, told.host) == (3, 40, 5, "127.0.0.1")
    assert (told.guard, len(told.proxies)) == (tmp_path / "my.txt", 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("prot = 80", "no setting 'prot'"),
        ("password_cost = [8, 1]", "no setting"),
        ("throttle = false", "no setting"),
        ("port: 80", "not TOML.*line 1"),
        ("cohort = 11", "cohort: .* 12"),
        ("submit_seconds = nan", "submit_seconds"),
        ('key = "k.pem"', "go together"),
        ('proxies = ["*"]', "proxies"),
        ('proxies = ["127.0.0.1"]', "url must say"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, message):
    (tmp_path / "settings.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        Configuration.load(tmp_path)


def test_the_guide_lists_every_setting_and_command():
    guide = (ROOT / "docs/aggregator.md").read_text("utf-8")
    names = [
        it.name or it.callback.__name__.replace("_", "-") for it in commands.registered_commands
    ]
    assert not [name for name in [*Configuration.model_fields, *names] if f"`{name}" not in guide]


def test_systemd_accepts_the_unit(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("needs systemd")
    unit = (ROOT / "deploy/fedkey.service").read_text()
    (tmp_path / "fedkey.service").write_text(unit.replace("/opt/fedkey/bin/fedkey", "/bin/true"))
    command = ["systemd-analyze", "verify", "--recursive-errors=no", tmp_path / "fedkey.service"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, "fedkey.service" in result.stderr) == (0, False)
