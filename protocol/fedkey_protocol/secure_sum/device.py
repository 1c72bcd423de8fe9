"""A device's side of the secure sum. The package's `__init__.py` explains the idea.

1. Advertise: the device makes two key pairs and a seed, and publishes `keys`.
2. `share`: it splits its seed and its padding key into Shamir shares, and encrypts one share of
   each for every neighbour.
3. `submit`: it adds its own pad, and one pad for each neighbour, to its vector.
4. `unmask`: for each neighbour it reveals one share: of the seed if that neighbour uploaded, and
   of the padding key if it dropped out.

The aggregator may lie, so the device checks every message. It answers each step once and in order.
After it has refused a message with PeerError, it answers nothing more.
"""

import secrets

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from fedkey_protocol.errors import PeerError
from fedkey_protocol.keys import agree, commit, derive, public, seal, unseal
from fedkey_protocol.messages import Keys, Plan, Revealed, Roster, Shares, Step, UnmaskRequest
from fedkey_protocol.secure_sum import shamir
from fedkey_protocol.secure_sum.neighbours import MIN_SURVIVORS, Graph
from fedkey_protocol.vectors import UploadEncoding, Vector


class SecureDevice:
    """One device's secrets and state for one attempt at a round."""

    def __init__(self, plan: Plan, *, floor: int = MIN_SURVIVORS) -> None:
        """`floor` is the fewest devices whose sum this device helps to reveal.

        Only a study lowers it. It must never come from a message, a file or an option.
        """
        self._plan, self._floor = plan, floor
        self._sealing = X25519PrivateKey.from_private_bytes(secrets.token_bytes(32))
        self._padding = X25519PrivateKey.from_private_bytes(secrets.token_bytes(32))
        self._seed = secrets.token_bytes(32)
        self._expected: Step | None = Step.SHARE
        self.keys = Keys(
            sealing=public(self._sealing),
            padding=public(self._padding),
            commitment=commit(self._seed),
        )

    def share(self, roster: Roster) -> Shares:
        """Check the roster, and return the encrypted shares for this device's neighbours."""
        self._begin(Step.SHARE)
        self.group_size = len(roster.keys)
        if self.group_size < self._floor:
            raise PeerError(f"a group of {self.group_size} is below the floor of {self._floor}")
        distinct = {key for keys in roster.keys for key in (keys.sealing, keys.padding)}
        if self.keys not in roster.keys or len(distinct) != 2 * self.group_size:
            raise PeerError("the roster must list this device, and no key twice")
        self._roster, self.seat = roster.keys, roster.keys.index(self.keys)
        self.roster_hash = roster.digest()
        # Devices that were given different plans or rosters cannot open each other's shares.
        self._context = self._plan.digest() + self.roster_hash
        # The graph follows from the roster, so the aggregator cannot choose a weak graph.
        self._graph = Graph(self.group_size, self.roster_hash)
        holders = self._graph.holders(self.seat)
        seed = shamir.deal(self._seed, self._graph.threshold, holders)
        key = shamir.deal(self._padding.private_bytes_raw(), self._graph.threshold, holders)
        self._held = {self.seat: seed[self.seat] + key[self.seat]}
        self._agreed = {
            peer: agree(self._sealing, self._roster[peer].sealing) for peer in holders - {self.seat}
        }
        sealed = {
            peer: seal(self._share_key(self.seat, peer), seed[peer] + key[peer])
            for peer in self._agreed
        }
        self._expected = Step.SUBMIT
        return Shares(sealed=sealed)

    def rounding_key(self) -> bytes:
        """Return a key that only seats 2k and 2k + 1 know, even if one of them drops out."""
        if self.seat ^ 1 == self.group_size:
            return secrets.token_bytes(32)
        agreed = agree(self._sealing, self._roster[self.seat ^ 1].sealing)
        return derive(agreed, self._context, "rounding")

    def submit(self, inbox: Shares, encoding: UploadEncoding, vector: Vector) -> bytes:
        """Open the neighbours' shares, pad `vector` in place, and return it as the upload."""
        self._begin(Step.SUBMIT)
        if not inbox.sealed.keys() <= self._agreed.keys():
            raise PeerError("a share comes from a device that is not a neighbour")
        self._require(len(inbox.sealed) + 1, "shared keys")
        for peer, sealed in inbox.sealed.items():
            self._held[peer] = unseal(self._share_key(peer, self.seat), sealed)
            agreed = agree(self._padding, self._roster[peer].padding)
            vector.pad(derive(agreed, self._context, "pair pad"), add=self.seat < peer)
        vector.pad(derive(self._seed, self._context, "own pad"), add=True)
        self._expected = Step.UNMASK
        return encoding.pack(vector)

    def unmask(self, request: UnmaskRequest) -> Revealed:
        """Return this device's shares of the survivors' seeds and of the dropouts' keys."""
        self._begin(Step.UNMASK)
        survivors, dropped = set(request.survivors), set(request.dropped)
        # Revealing both shares of one device would unmask it, whatever the server claims.
        if dropped & survivors:
            raise PeerError("a device is listed as both dropped and surviving")
        if self.seat not in survivors:
            raise PeerError("this device submitted, but is not listed as surviving")
        if (survivors | dropped) & self._graph.holders(self.seat) != self._held.keys():
            raise PeerError("the devices listed are not those that shared keys")
        self._require(len(survivors & self._held.keys()), "survive")
        cut = shamir.SHARE_BYTES
        return Revealed(
            shares={
                seat: (both[:cut] if seat in survivors else both[cut:]).hex()
                for seat, both in self._held.items()
            }
        )

    def _begin(self, step: Step) -> None:
        """Refuse a step that is out of order. Only a step that succeeds allows the next."""
        expected, self._expected = self._expected, None
        if step is not expected:
            raise PeerError(f"the {step} step comes out of turn, or a second time")

    def _require(self, count: int, what: str) -> None:
        needed = max(self._floor, self._graph.quorum)
        if count < needed:
            raise PeerError(f"only {count} devices {what}; {needed} must")

    def _share_key(self, sender: int, recipient: int) -> bytes:
        agreed = self._agreed[recipient if sender == self.seat else sender]
        return derive(agreed, self._context, f"share {sender} {recipient}")
