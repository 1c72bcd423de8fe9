"""The real aggregator over TLS, set up to average the LSTM's weights with plain FedAvg.

The LSTM is not a bundle, so there is no release gate, and there are no releases.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from fedkey_models.format.layout import Floats
from fedkey_protocol.rule_name import RuleName
from fedkey_protocol.rules import RULES
from fedkey_protocol.rules.base import Master, Total
from fedkey_server.aggregator import Aggregator, open_aggregator
from fedkey_server.hooks import OwnModel, SimulationHooks
from fedkey_server.serve import on_loopback
from fedkey_server.settings import Settings, TaskSettings
from fedkey_studies.papers.lstm import CLIENTS, TASK, weights_in

RULE = RuleName.FEDAVG


def fedavg_step(weights: bytes, totals: Sequence[Total]) -> bytes:
    """Return the weights after adding the mean update of the round's only group."""
    (total,), state = totals, Master.start(weights_in(weights))
    mean = RULES[RULE].decode(total, steps=np.zeros_like(state.weights))
    return RULES[RULE].step(state, mean, pace=1).weights.tobytes()


@contextmanager
def serving(data: Path, start: Floats) -> Iterator[Aggregator]:
    """Serve on loopback, with the password cost, throttles and certificate of `fedkey serve`."""
    settings = Settings(data, RULE, {TASK: TaskSettings(CLIENTS)}, over_selection=1)
    model = OwnModel(start.tobytes(), len(start), fedavg_step)
    hooks = SimulationHooks(min_survivors=CLIENTS, own_model=model)
    with (
        open_aggregator(settings, None, time.time, hooks=hooks) as aggregator,
        on_loopback(aggregator, tls=True),
    ):
        yield aggregator
