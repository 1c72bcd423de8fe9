"""Our secure sum, with its two ends connected in memory and timed apart."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import mean

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from fedkey_peers.turns import Figures
from fedkey_protocol.keys import BLOCK
from fedkey_protocol.messages import Message, UnmaskRequest
from fedkey_protocol.rule_name import RuleName
from fedkey_protocol.rules import RULES
from fedkey_protocol.rules.base import Total, Update, thresholds
from fedkey_protocol.secure_sum.in_memory import AGGREGATOR, InMemorySum, plan_without_models
from fedkey_protocol.secure_sum.neighbours import Graph
from fedkey_protocol.vectors import Counts, UploadEncoding

SAMPLED = 5
LESSONS = 1000


class TimedSum:
    """Every device has the same update. Encoding it and decoding the sum are timed too."""

    def __init__(self, rule: RuleName, size: int, devices: int) -> None:
        self._rule, self._seconds = RULES[rule], defaultdict[int, float](float)
        self._sent = defaultdict[int, int](int)
        delta = np.random.default_rng(0).normal(0, 0.01, size).astype(np.float32)
        self._update = Update(delta, np.zeros_like(delta), np.full_like(delta, 0.01), LESSONS)
        self._encoding = UploadEncoding(size, self._rule.largest, devices)
        self._group = InMemorySum(plan_without_models(rule, size), self._encoding, self._timing)
        self._devices = self._group.devices
        self._graph = Graph(devices, self._group.roster.digest())
        self._expected = self._encoding.vector().update

    def whole_round(self, dropping: int) -> Figures:
        """The last devices drop after they have shared keys, which costs the server most."""
        server, seats = self._group.server, range(len(self._devices))
        survivors, dropped = seats[: len(seats) - dropping], seats[len(seats) - dropping :]
        for seat in seats:
            self._share(seat)
        for seat in survivors:
            self._submit(seat)
        for seat in survivors:
            self._unmask(seat, server.unmask_request())
        with self._timing(AGGREGATOR):
            total = server.finish()
            summed = Total(total.update, len(survivors), int(total.counts[0]))
            self._rule.decode(summed, self._update.steps)
        if not np.array_equal(total.update, self._expected):
            raise RuntimeError("the secure sum is wrong")
        pads = len(survivors) + sum(len(self._graph.holders(s) & set(survivors)) for s in dropped)
        server_figures = {"server": self._seconds[AGGREGATOR], "server_aes": self._bare_aes(pads)}
        return self._device_figures(list(survivors)) | server_figures

    def few_devices(self) -> Figures:
        """A few devices go through the round. Of the rest, only their neighbours share keys."""
        holders = self._graph.holders
        seats = sorted(holders(0), key=lambda seat: len(holders(seat) - holders(0)))[:SAMPLED]
        for seat in set().union(*map(holders, seats)):
            self._share(seat)
        for seat in seats:
            self._submit(seat)
            self._unmask(seat, UnmaskRequest(survivors=list(range(len(self._devices))), dropped=[]))
        return self._device_figures(seats)

    def _share(self, seat: int) -> None:
        self._send(seat, self._devices[seat].keys, self._group.send_shares(seat))

    def _submit(self, seat: int) -> None:
        with self._timing(seat):
            u = thresholds(self._devices[seat].rounding_key(), seat, self._encoding.size)
            encoded = self._rule.encode(self._update, u)
            vector = self._encoding.vector(encoded, Counts(LESSONS))
        self._sent[seat] += len(self._group.send_upload(seat, vector))
        self._expected += encoded.astype(self._encoding.dtype)

    def _unmask(self, seat: int, request: UnmaskRequest) -> None:
        self._send(seat, self._group.send_revealed(seat, request))

    def _send(self, seat: int, *messages: Message) -> None:
        self._sent[seat] += sum(len(message.model_dump_json()) for message in messages)

    def _device_figures(self, seats: list[int]) -> Figures:
        pads = len(self._graph.holders(0))
        return {
            "device": mean(self._seconds[seat] for seat in seats),
            "upload": mean(self._sent[seat] for seat in seats),
            "device_aes": self._bare_aes(SAMPLED * pads) / SAMPLED,
        }

    def _bare_aes(self, pads: int) -> float:
        """The seconds that AES-256-CTR alone takes for the bytes of so many pads."""
        cipher = Cipher(algorithms.AES256(bytes(32)), modes.CTR(bytes(16))).encryptor()
        zeros, buffer, began = bytes(BLOCK), bytearray(BLOCK + 16), time.process_time()
        for _ in range(-(-pads * self._expected.nbytes // BLOCK)):
            cipher.update_into(zeros, buffer)
        return time.process_time() - began

    @contextmanager
    def _timing(self, who: int) -> Iterator[None]:
        began = time.process_time()
        yield
        self._seconds[who] += time.process_time() - began
