"""Real devices and a real aggregator in one process. Only HTTP and the accounts are left out,
which are most of what a small model's round costs.
"""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import suppress
from typing import Any

import numpy as np

from fedkey_device.client import Client, M
from fedkey_device.device import Device
from fedkey_device.store import RoundText
from fedkey_protocol.messages import Message, Step
from fedkey_server import round_api
from fedkey_server.aggregator import Aggregator
from fedkey_server.errors import Refusal
from fedkey_sim.fleet import Clock
from fedkey_sim.schedule import TaskSchedule, draw

_ROUTES: dict[str, Any] = {
    "keys": round_api.advertise,
    "roster": round_api.roster,
    "shares": round_api.share,
    "inbox": round_api.inbox,
    "survivors": round_api.survivors,
    "revealed": round_api.unmask,
}


class _Direct(Client):
    def __init__(self, aggregator: Aggregator, account: str) -> None:
        self._aggregator, self._account = aggregator, account

    def file(self, sha256: str) -> bytes:
        return self._aggregator.download(sha256)

    def get(self, path: str, kind: type[M]) -> M:
        _, plan_id, name = path.split("/")
        return kind.model_validate(_ROUTES[name](self._aggregator, self._account, plan_id))

    def put(self, path: str, body: Message | bytes) -> None:
        _, plan_id, name = path.split("/")
        if isinstance(body, Message):
            _ROUTES[name](self._aggregator, self._account, plan_id, body)
            return
        with self._aggregator.round(plan_id) as round_:
            group, seat = round_.seat(self._account, Step.SUBMIT)
            group.take_upload(seat, body)


def run_round(
    aggregator: Aggregator,
    clock: Clock,
    threads: Executor,
    schedule: TaskSchedule,
    texts: dict[str, RoundText],
    number: int,
) -> None:
    """With the simulator's cohort, dropouts and seeds. A roster is not drawn again."""

    def take_part(user: str) -> Iterator[object]:
        if selected := aggregator.check_in(user, [schedule.task]).selected:
            rng = np.random.default_rng(int.from_bytes(schedule.draw("training", number, user)))
            seed = schedule.draw("rounding", number).hex()
            device = Device(_Direct(aggregator, user), texts[user], aggregator.release, rng)
            device.rounding_key = lambda secure: draw(seed, secure.seat // 2)
            with suppress(Refusal):
                yield from device.steps(selected.plan)

    aggregator.open_round(schedule.task)
    running = {user: take_part(user) for user in schedule.cohort(number)}
    for step in Step:
        running = {u: it for u, it in running.items() if schedule.drops_before(number, u) != step}
        list(threads.map(lambda steps: next(steps, None), running.values()))
        clock.now += aggregator.settings.deadlines[step]
        aggregator.tick()
