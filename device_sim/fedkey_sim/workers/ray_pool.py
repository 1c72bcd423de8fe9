"""Worker processes on a Ray cluster. Each has an actor that passes encrypted messages to it."""

import hashlib
import logging
import pickle
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import ray
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from ray.exceptions import RayError

import fedkey_common
import fedkey_device
import fedkey_models
import fedkey_protocol
import fedkey_sim
from fedkey_common.errors import InputError
from fedkey_protocol.keys import agree, derive, public
from fedkey_sim.workers.encryption import Seal
from fedkey_sim.workers.pool import Pool, Question, WorkerLostError, WorkerProcess

log = logging.getLogger(__name__)

FIRST_SECONDS, OTHERS_SECONDS = 120, 20  # for actors to start


def installed() -> dict[str, str]:
    """Return the versions of the code that a device's result depends on."""
    hasher = hashlib.sha256()
    for package in fedkey_common, fedkey_device, fedkey_models, fedkey_protocol, fedkey_sim:
        for path in sorted(Path(package.__path__[0]).rglob("*.py")):
            hasher.update(path.read_bytes())
    libraries = "numpy", "onnxruntime", "sentencepiece"
    return {"fedkey": hasher.hexdigest()} | {name: version(name) for name in libraries}


def _seal(own: X25519PrivateKey, peer: str) -> Seal:
    return Seal(derive(agree(own, peer), b"", "worker"))


class Holder:
    """The Ray actor. When it ends, its worker's input closes, which ends the worker too."""

    def start(self, caller: str) -> tuple[str, dict[str, str]]:
        key = X25519PrivateKey.generate()
        self._seal, self._process = _seal(key, caller), WorkerProcess()
        return public(key), installed()

    def exchange(self, sealed: bytes) -> bytes:
        self._process.send(self._seal.open(sealed))
        return self._seal.close(self._process.receive())


class RayPool(Pool):
    """As many workers as the cluster has room for, up to `size`. They restart after a loss."""

    def __init__(
        self, size: int, make: Callable[[], object], answer: Callable[[Any], object] | None
    ) -> None:
        """`answer` is called with each question that a worker asks in the middle of a call."""
        super().__init__(size, make)
        self._answer = answer
        self._actors: list[tuple[Any, Seal]] = []

    @property
    def size(self) -> int:
        if not self._actors:
            self._start()
        return len(self._actors)

    def close(self) -> None:
        super().close()
        while self._actors:
            ray.kill(self._actors.pop()[0])

    def _start(self) -> None:
        key, room = X25519PrivateKey.generate(), int(ray.cluster_resources().get("CPU", 0))
        kind: Any = ray.remote(num_cpus=1, scheduling_strategy="SPREAD")(Holder)
        actors = [kind.remote() for _ in range(max(1, min(self._size, room)))]
        starting = {actor.start.remote(public(key)): actor for actor in actors}
        if not ray.wait(list(starting), timeout=FIRST_SECONDS)[0]:
            raise InputError(f"the Ray cluster had no free CPU for {FIRST_SECONDS} seconds.")
        _, late = ray.wait(list(starting), num_returns=len(actors), timeout=OTHERS_SECONDS)
        ours = installed()
        for started, actor in starting.items():
            try:
                theirs, its = ray.get(started, timeout=0 if started in late else None)
            except RayError:  # The actor found no free CPU, or its node has just gone.
                ray.kill(actor)
                continue
            if other := [name for name in ours if its.get(name) != ours[name]]:
                raise InputError(
                    f"a node of the cluster has another version of {' and '.join(other)} than "
                    "this one, and could give another model. Install the same on every node."
                )
            self._actors.append((actor, _seal(key, theirs)))
        if not self._actors:
            raise WorkerLostError("no worker started on the cluster")
        log.info(f"workers on the cluster: {len(self._actors)} of the {len(actors)} asked for")

    def _exchange(self, messages: Sequence[object]) -> list[Any]:
        def send(number: int, message: object) -> None:
            actor, seal = self._actors[number]
            waiting[actor.exchange.remote(seal.close(pickle.dumps(message)))] = number

        waiting: dict[Any, int] = {}
        answers: list[Any] = [None] * self.size
        try:
            for number, message in zip(range(self.size), messages, strict=True):
                send(number, message)
            while waiting:
                (done,), _ = ray.wait(list(waiting))
                number = waiting.pop(done)
                answers[number] = pickle.loads(self._actors[number][1].open(ray.get(done)))
                if self._answer and isinstance(answers[number], Question):
                    send(number, self._answer(answers[number].asked))
        except RayError:
            raise WorkerLostError("a worker on the cluster was lost") from None
        return answers
