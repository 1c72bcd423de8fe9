"""The two ends of the secure sum, connected in memory."""

import numpy as np

from fedkey_protocol.messages import Plan, Roster
from fedkey_protocol.secure_sum.device import SecureDevice
from fedkey_protocol.secure_sum.server import SecureSum
from fedkey_protocol.vectors import MAX_SCORED, Counts, UploadEncoding

PLAN = Plan(
    id="0" * 32,
    number=1,
    task="word",
    rule="signed",
    size=0,
    min_lessons=0,
    training="a" * 64,
    release="a" * 64,
    candidate=None,
)


class Cohort:
    def __init__(self, devices, size=100, largest=1, seed=0):
        rng = np.random.default_rng(seed)
        self.encoding = UploadEncoding(size, largest, devices)
        self.updates = rng.integers(largest + 1, size=(devices, size))
        self.counts = rng.integers(MAX_SCORED + 1, size=(devices, len(Counts._fields)))
        self.devices = [SecureDevice(PLAN) for _ in range(devices)]
        self.roster = Roster(keys=[device.keys for device in self.devices])
        self.server = SecureSum(PLAN, self.roster, self.encoding)
        self.seats = list(range(devices))

    def share(self, without=()):
        for seat in self._go_on(without):
            self.server.take_shares(seat, self.devices[seat].share(self.roster))
        self.server.close_sharing()
        return self

    def upload(self, seat, inbox=None):
        vector = self.encoding.vector(self.updates[seat], Counts(*self.counts[seat]))
        return self.devices[seat].submit(inbox or self.server.inbox(seat), self.encoding, vector)

    def submit(self, without=()):
        for seat in self._go_on(without):
            self.server.take_upload(seat, self.upload(seat))
        self.server.close_uploads()
        return self

    def unmask(self, without=()):
        for seat in self._go_on(without):
            self.server.take_revealed(seat, self.devices[seat].unmask(self.server.unmask_request()))
        return self.server.finish()

    def _go_on(self, without):
        self.seats = [seat for seat in self.seats if seat not in without]
        return self.seats
