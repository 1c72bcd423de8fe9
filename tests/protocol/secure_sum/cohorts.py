"""A secure sum in memory, over random updates that a test can add up for itself."""

import numpy as np

from fedkey_protocol.messages import Plan
from fedkey_protocol.secure_sum.in_memory import InMemorySum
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


class Cohort(InMemorySum):
    """Each step goes on `without` some seats, which stay out of the later steps too."""

    def __init__(self, devices, size=100, largest=1, seed=0):
        super().__init__(PLAN, UploadEncoding(size, largest, devices))
        rng = np.random.default_rng(seed)
        self.updates = rng.integers(largest + 1, size=(devices, size))
        self.counts = rng.integers(MAX_SCORED + 1, size=(devices, len(Counts._fields)))
        self.seats = list(range(devices))

    def share(self, without=()):
        for seat in self._go_on(without):
            self.send_shares(seat)
        self.server.close_sharing()
        return self

    def upload(self, seat, inbox=None):
        """Return a device's upload without sending it. `inbox` replaces the aggregator's."""
        inbox = inbox or self.server.inbox(seat)
        return self.devices[seat].submit(inbox, self.encoding, self._vector(seat))

    def submit(self, without=()):
        for seat in self._go_on(without):
            self.send_upload(seat, self._vector(seat))
        self.server.close_uploads()
        return self

    def unmask(self, without=()):
        for seat in self._go_on(without):
            self.send_revealed(seat)
        return self.server.finish()

    def _vector(self, seat):
        return self.encoding.vector(self.updates[seat], Counts(*self.counts[seat]))

    def _go_on(self, without):
        self.seats = [seat for seat in self.seats if seat not in without]
        return self.seats
