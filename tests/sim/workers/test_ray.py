import os
import socket
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from ipaddress import ip_address
from tempfile import TemporaryDirectory

import psutil
import pytest

from fedkey_common.errors import InputError
from fedkey_models.bundle import Bundle
from fedkey_sim.cluster import check_cluster, joined
from fedkey_sim.rule_file import RuleFile
from fedkey_sim.settings import SimulationSettings
from fedkey_sim.simulation import simulate
from tests import ROOT
from tests.samples import users, write_log

CLUSTER = ROOT / "examples" / "ray_cluster.py"
needs_ray = pytest.mark.skipif(not (find_spec("ray") or os.getenv("CI")), reason="needs Ray")

# The signed rule. It notes its node and its connections, and once kills the actor that it runs in.
RULE = """
import os, psutil
from fedkey_protocol.rules.signed import Signed

class Fatal(Signed):
    def encode(self, update, u):
        worker = psutil.Process()
        with open({notes!r}, "a") as notes:
            print(worker.parent().ppid(), len(worker.net_connections()), file=notes)
        try:
            os.remove({fuse!r})
        except FileNotFoundError:
            return super().encode(update, u)
        worker.parent().kill()
        worker.kill()
"""
pytestmark = pytest.mark.slow


@pytest.fixture
def cluster(monkeypatch):
    with TemporaryDirectory() as home:  # short enough for the path of a socket
        for name, value in {"HOME": home, "RAY_TMPDIR": home, "RAY_AUTH_MODE": "token"}.items():
            monkeypatch.setenv(name, value)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, CLUSTER], text=True, **pipes) as process:
            yield process


@needs_ray
def test_two_nodes_give_the_local_model_though_a_worker_is_killed(
    cluster, tiny, tmp_path, caplog, monkeypatch
):
    log = write_log(tmp_path / "log.jsonl", users(20), 20, emoji=False)
    notes, fuse = tmp_path / "notes", tmp_path / "fuse"
    fatal = RuleFile("fatal.py", RULE.format(notes=str(notes), fuse=str(fuse)))
    fuse.touch()

    def model(name, workers, ray, **changes):
        settings = SimulationSettings(rounds=1, cohort=12, dropout=0, **changes)
        simulate([log], tmp_path / name, tiny, settings, workers, ray=ray)
        return Bundle.load(tmp_path / name / "model").manifest

    local, address = model("local", 1, None, plain=True), cluster.stdout.readline().strip()
    with joined(address):
        assert model("secure", 12, address, rule=fatal) == local != tiny.manifest
        assert model("plain", 1, address, plain=True) == local
        monkeypatch.setattr("fedkey_sim.workers.ray_pool.installed", lambda: {"numpy": "0.1"})
        with pytest.raises(InputError, match="another version of numpy"):
            model("other", 1, address, plain=True)
    assert caplog.text.count("a worker on the cluster was lost") == 1
    nodes, connections = zip(*map(str.split, notes.read_text().splitlines()), strict=True)
    assert (len(set(nodes)), set(connections)) == (2, {"0"})

    hosts = set()
    for process in psutil.Process(cluster.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            assert "dashboard.py" not in " ".join(process.cmdline())
            hosts |= {
                at.ip for it in process.net_connections() for at in (it.laddr, it.raddr) if at
            }
    assert {ip_address(host.removeprefix("::ffff:")).is_loopback for host in hosts} == {True}


@pytest.mark.parametrize("address", ["", "local", "auto", "ray://127.0.0.1:1", "127.0.0.1:x"])
def test_only_a_host_and_port_are_an_address(address):
    with pytest.raises(InputError, match="HOST:PORT"):
        check_cluster(address)


@needs_ray
def test_a_port_with_no_cluster_is_refused():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no cluster answers"):
            check_cluster(f"127.0.0.1:{unheard.getsockname()[1]}")
