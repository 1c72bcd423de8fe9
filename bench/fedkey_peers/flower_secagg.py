"""A round of Flower's SecAgg+: its own workflow and client mod, connected in memory.

A whole round would take five minutes, most of it in devices that all cost the same. So only the
first few are timed, and the others take two short cuts that change neither the server's work
nor the sum, which is checked.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from flwr.app import ConfigRecord, Context, Error, Message, RecordDict
from flwr.client.mod import secaggplus_mod
from flwr.common import Code, FitRes, Status, ndarrays_to_parameters, parameters_to_ndarrays
from flwr.common.secure_aggregation.secaggplus_constants import RECORD_KEY_CONFIGS, Key, Stage
from flwr.compat.common import recorddict_compat as records
from flwr.server import LegacyContext
from flwr.server.compat.grid_client_proxy import GridClientProxy
from flwr.server.strategy import FedAvg
from flwr.server.workflow import SecAggPlusWorkflow, constant
from flwr.supercore.task_identity import TaskIdentity

from fedkey_peers.turns import Figures, Turns, job

TIMED = 5
FIRST_NODE = 100  # Flower gives lower node ids a special meaning.
EXAMPLES = 1000  # the workflow's `max_weight`
_MOD: Any = import_module(secaggplus_mod.__module__)


class _Grid:
    """Stands in for the network. The last devices drop out after they have shared keys."""

    def __init__(self, devices: int, dropping: int, update: Any) -> None:
        self.nodes = range(FIRST_NODE, FIRST_NODE + devices)
        self.timed, self._dropped = self.nodes[:TIMED], self.nodes[devices - dropping :]
        self._contexts = {node: Context(1, node, {}, RecordDict(), {}) for node in self.nodes}
        self._result = FitRes(Status(Code.OK, ""), ndarrays_to_parameters([update]), EXAMPLES, {})
        self.spent = {"device": 0.0, "upload": 0.0, "outside": 0.0}

    def send_and_receive(self, messages: Iterable[Message], timeout: None) -> list[Message]:
        began = time.process_time()
        replies = [self._reply(deepcopy(message)) for message in messages]
        self.spent["outside"] += time.process_time() - began
        return replies

    def _reply(self, message: Message) -> Message:
        node, configs = message.metadata.dst_node_id, message.content[RECORD_KEY_CONFIGS]
        if node in self._dropped and configs[Key.STAGE] == Stage.COLLECT_MASKED_VECTORS:
            return Message(Error(0, "dropped"), reply_to=message)
        if node not in self.timed:
            with self._short_cuts(configs):
                return secaggplus_mod(message, self._contexts[node], self._train)
        began = time.process_time()
        reply = secaggplus_mod(message, self._contexts[node], self._train)
        self.spent["device"] += time.process_time() - began
        for value in reply.content[RECORD_KEY_CONFIGS].values():
            parts = value if isinstance(value, list) else [value]
            self.spent["upload"] += sum(len(part) for part in parts if isinstance(part, bytes))
        return reply

    def _train(self, message: Message, context: Context) -> Message:
        return Message(records.fitres_to_recorddict(self._result, True), reply_to=message)

    @contextmanager
    def _short_cuts(self, configs: ConfigRecord) -> Iterator[None]:
        """Share a constant polynomial, and skip each pad that an untimed survivor would cancel."""
        if configs[Key.STAGE] == Stage.SETUP:
            configs[Key.THRESHOLD] = 1
        peers = configs.get(Key.SOURCE_LIST, [])
        needed = iter([True, *(peer in self.timed or peer in self._dropped for peer in peers)])
        pad = _MOD.pseudo_rand_gen
        with patch.object(_MOD, "pseudo_rand_gen", lambda *a: pad(*a) if next(needed) else [0, 0]):
            yield


class _TakeTheSum(FedAvg):
    """Takes the mean that the workflow puts into every result. FedAvg would average it again."""

    mean = None

    def aggregate_fit(self, number: int, results: Any, failures: Any) -> tuple[None, Any]:
        (self.mean,) = parameters_to_ndarrays(results[0][1].parameters)
        return None, {}


def main(folder: Path) -> None:
    TaskIdentity.task_id = TaskIdentity.run_id = TaskIdentity.node_id = 1
    Turns().take(lambda: _round(**job(folder)))


def _round(size: int, devices: int, dropping: int, neighbours: int, threshold: int) -> Figures:
    update = np.random.default_rng(0).normal(0, 0.01, size).astype(np.float32)
    grid, strategy = _Grid(devices, dropping, update), _TakeTheSum()
    context = LegacyContext(Context(1, 0, {}, RecordDict(), {}), strategy=strategy)
    for node in grid.nodes:
        context.client_manager.register(GridClientProxy(node, grid, 1))
    context.state[constant.MAIN_CONFIGS_RECORD] = ConfigRecord({constant.Key.CURRENT_ROUND: 1})
    no_model = ndarrays_to_parameters([])  # the download is not part of the sum
    context.state[constant.MAIN_PARAMS_RECORD] = records.parameters_to_arrayrecord(no_model, True)
    began = time.process_time()
    SecAggPlusWorkflow(neighbours + 1, threshold, max_weight=EXAMPLES)(grid, context)
    server = time.process_time() - began - grid.spent["outside"]
    if strategy.mean is None or not np.allclose(strategy.mean, update, atol=1e-4):
        raise RuntimeError("Flower's sum is missing or wrong")
    return {name: grid.spent[name] / TIMED for name in ("device", "upload")} | {"server": server}
