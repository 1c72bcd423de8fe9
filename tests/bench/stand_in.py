"""Sides that stand in for peers, so that no test installs one."""

import os
import subprocess
import sys

from fedkey_peers.turns import Turns

BURN = "import time\nwhile time.process_time() < 0.1: pass"


def _noting(folder, name, **figures):
    def work():
        print("a library's chatter", flush=True)
        with (folder / "order").open("a") as order:
            order.write(name)
        return figures | {"turns_so_far": len((folder / "order").read_text())}

    return work


def first(folder):
    Turns().take(_noting(folder, "a"))


def second(folder):
    switches = "FLWR_TELEMETRY_ENABLED RAY_USAGE_STATS_ENABLED RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"
    Turns().take(_noting(folder, "b", on=sum(os.environ[it] != "0" for it in switches.split())))


def with_a_child(folder):
    Turns().take(lambda: {"status": subprocess.call([sys.executable, "-S", "-c", BURN])})


def failing(folder):
    Turns().take(lambda: 1 / 0)


def secure_sum(folder):
    Turns().take(lambda: {"device": 2.0, "server": 30.0, "upload": 8e6})


def idle_fleet(folder):
    Turns().take(lambda: {"tokens": 0})
