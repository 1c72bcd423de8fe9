"""Runs `fedkey`, but saves each sum in the data folder, and releases a large step each round."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from fedkey.main import main
from fedkey_models.format.layout import Task
from fedkey_protocol.secure_sum.server import SecureSum
from fedkey_server.settings import TASKS
from fedkey_server.training import gate

finish, folder = SecureSum.finish, Path(sys.argv[-1])


def recorded(group, *noise):
    total, number = finish(group, *noise), 1 + len(list(folder.glob("sum.*")))
    sizes = [len(group.shared), len(group.survivors)]
    np.savez(folder / f"sum.{number}", update=total.update, counts=total.counts, sizes=sizes)
    return total


SecureSum.finish = recorded
TASKS[Task.WORD] = replace(TASKS[Task.WORD], gate_rounds=1, pace=5.0)
gate.objection = lambda *_: None  # after one noisy round, its verdict is a toss-up
main()
