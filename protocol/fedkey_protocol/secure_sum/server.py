"""The aggregator's side of one group's secure sum. The package's `__init__.py` explains the idea.

The aggregator relays the encrypted shares, and adds each padded upload straight into a running
sum, so it never keeps one device's upload. The pads between two survivors cancel there. `finish`
removes the other pads with the shares that the survivors have revealed: it rebuilds each survivor's
seed to take off that device's own pad, and each dropout's key to take off the pads that the dropout
had with survivors. Every rebuilt secret is checked against what its owner advertised.
"""

from collections.abc import Collection

import numpy as np
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from fedkey_protocol.errors import Abandoned, PeerError, Spoilt
from fedkey_protocol.keys import agree, commit, derive, public
from fedkey_protocol.messages import Plan, Revealed, Roster, Shares, UnmaskRequest
from fedkey_protocol.secure_sum import shamir
from fedkey_protocol.secure_sum.neighbours import MIN_SURVIVORS, Graph
from fedkey_protocol.vectors import CAPS, UploadEncoding, Vector


class SecureSum:
    """One group's sum. Close each step before passing in messages of the next.

    A repeated message is ignored. A group that cannot finish raises Abandoned.
    """

    def __init__(
        self, plan: Plan, roster: Roster, encoding: UploadEncoding, *, floor: int = MIN_SURVIVORS
    ) -> None:
        self.roster, self.encoding, self._floor = roster, encoding, floor
        self._context = plan.digest() + roster.digest()
        self._graph = Graph(len(roster.keys), roster.digest())
        self._sum = encoding.vector()
        self.shared: dict[int, Shares] = {}
        self.survivors: set[int] = set()
        self.revealed: dict[int, Revealed] = {}

    def take_shares(self, seat: int, shares: Shares) -> None:
        if shares.sealed.keys() != self._graph.holders(seat) - {seat}:
            raise PeerError("there must be one share for each neighbour")
        self.shared.setdefault(seat, shares)

    def close_sharing(self) -> None:
        self._require(self.shared, "shared keys")

    def inbox(self, seat: int) -> Shares:
        """Return the shares that a device's neighbours encrypted for it."""
        senders = self._graph.holders(seat) & self.shared.keys() - {seat}
        return Shares(sealed={sender: self.shared[sender].sealed[seat] for sender in senders})

    def take_upload(self, seat: int, upload: bytes) -> None:
        if seat not in self.survivors:
            self._sum.add(self.encoding.unpack(upload))
            self.survivors.add(seat)

    def close_uploads(self) -> None:
        self._require(self.survivors, "submitted")

    def unmask_request(self) -> UnmaskRequest:
        dropped = self.shared.keys() - self.survivors
        return UnmaskRequest(survivors=sorted(self.survivors), dropped=sorted(dropped))

    def take_revealed(self, seat: int, revealed: Revealed) -> None:
        if revealed.shares.keys() != self._graph.holders(seat) & self.shared.keys():
            raise PeerError("there must be one share for each neighbour that shared keys")
        self.revealed.setdefault(seat, revealed)

    def finish(self, noise: Vector | None = None) -> Vector:
        """Return the sum of the survivors' vectors.

        Noise is added before the pads come off. With noise there is no range check, because its
        outcome would reveal something about the sum without the noise.
        """
        if any(len(self._helpers(seat)) < self._graph.threshold for seat in self.shared):
            raise Abandoned("too few devices helped to unmask")
        total, count = self._sum, len(self.survivors)
        if noise:
            total.add(noise)
        self._remove_pads(total)
        total.update[:] &= (1 << self.encoding.bits) - 1
        too_large = total.update.max(initial=0) > count * self.encoding.largest
        if not noise and (too_large or (total.counts > count * np.array(CAPS)).any()):
            raise Spoilt("the sum is out of range")
        return total

    def _remove_pads(self, total: Vector) -> None:
        for seat in self.shared:
            secret, keys = self._rebuild(seat), self.roster.keys[seat]
            if seat in self.survivors:
                _check(commit(secret) == keys.commitment)
                total.pad(derive(secret, self._context, "own pad"), add=False)
                continue
            key = X25519PrivateKey.from_private_bytes(secret)
            _check(public(key) == keys.padding)
            for peer in self._graph.holders(seat) & self.survivors:
                agreed = agree(key, self.roster.keys[peer].padding)
                total.pad(derive(agreed, self._context, "pair pad"), add=seat < peer)

    def _helpers(self, seat: int) -> list[int]:
        """Return the seats that have revealed a share of this seat's secret."""
        return sorted(self._graph.holders(seat) & self.revealed.keys())

    def _rebuild(self, seat: int) -> bytes:
        chosen = self._helpers(seat)[: self._graph.threshold]
        return shamir.rebuild({h: bytes.fromhex(self.revealed[h].shares[seat]) for h in chosen})

    def enough(self, seats: Collection[int]) -> bool:
        """Return whether the group could finish with these devices alone."""
        return len(seats) >= self._floor and all(
            len(self._graph.holders(seat).intersection(seats)) >= self._graph.quorum
            for seat in self.shared
        )

    def _require(self, seats: Collection[int], what: str) -> None:
        if not self.enough(seats):
            raise Abandoned(f"too few devices {what}")


def _check(matches: bool) -> None:
    if not matches:
        raise Spoilt("a share is false")
