"""The real aggregator over TLS, with plain FedAvg on any flat vector in place of the bundle's
learning and its gate.
"""

import secrets
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from fedkey_models.format.layout import Floats, Task
from fedkey_protocol.messages import Plan
from fedkey_protocol.rule_name import RuleName
from fedkey_protocol.rules import RULES
from fedkey_protocol.rules.base import Master
from fedkey_server.aggregator import Aggregator
from fedkey_server.rounds.round import Round
from fedkey_server.serve import record_address
from fedkey_server.settings import Settings, TaskSettings
from fedkey_server.storage.storage import Storage
from fedkey_server.storage.tables import Progress
from fedkey_server.training.state import TrainingState, begin
from fedkey_server.web.app import create_app
from fedkey_server.web.certificates import OwnCertificate
from fedkey_server.web.hosting import hosted
from fedkey_studies.papers.lstm import CLIENTS, TASK, weights_in

RULE = RuleName.FEDAVG


class Averaging(TrainingState):
    def __init__(self, storage: Storage, settings: Settings, start: Floats) -> None:
        with storage.write() as db:
            if not (progress := db.get_one(Progress, TASK)).round:
                progress.training = storage.files.put(start.tobytes())
        self._size = len(start)
        super().__init__(storage, settings, time.time)

    def next_plan(self, task: Task) -> Plan:
        progress = self.progress[task]
        return Plan(
            id=secrets.token_hex(16),
            number=progress.round + 1,
            task=task,
            rule=RULE,
            size=self._size,
            min_lessons=0,
            training=progress.training,
            release=progress.training,
            candidate=None,
        )

    def commit(self, task: Task, round_: Round) -> None:
        (group,), record = round_.finish(self._clock())
        with self._storage.write() as db:
            progress = db.get_one(Progress, task)
            master = Master.start(weights_in(self._storage.files.get(progress.training)))
            mean = RULES[RULE].decode(group.total, steps=np.zeros_like(master.weights))
            weights = RULES[RULE].step(master, mean, pace=1).weights
            progress.training = self._storage.files.put(weights.tobytes())
            progress.round += 1
            db.add(record)
        self.progress[task] = progress


@contextmanager
def serving(data: Path, start: Floats) -> Iterator[Aggregator]:
    """On loopback, with the password cost, the throttles and the certificate of `fedkey serve`."""
    settings = Settings(data, RULE, {TASK: TaskSettings(CLIENTS)}, over_selection=1)
    with closing(Storage(data)) as storage:
        begin(storage, None, None, time.time())
        averaging = Averaging(storage, settings, start)
        aggregator = Aggregator(storage, settings, time.time, averaging, floor=CLIENTS)
        certificate = OwnCertificate(storage, "127.0.0.1")
        certificate.refresh(time.time())
        with hosted(create_app(aggregator), tls=certificate.context) as url:
            record_address(storage, url, pinned=True)
            yield aggregator
