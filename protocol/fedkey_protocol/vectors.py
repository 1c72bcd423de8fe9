"""The vector that devices sum, and its encoding: an integer for each weight, and some counts."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fedkey_protocol.errors import PeerError
from fedkey_protocol.keys import key_stream

Whole = NDArray[Any]  # an array of unsigned integers, whose arithmetic wraps around


class Counts(NamedTuple):
    """The statistics that travel in the secure sum beside the update."""

    lessons: int = 0  # the examples trained on
    scored: int = 0  # the predictions on which the candidate and the release were compared
    hits: int = 0  # the release was right
    wins: int = 0  # only the candidate was right
    losses: int = 0  # only the release was right
    shown: int = 0  # the suggestion strips shown since the device last reported
    picked: int = 0  # the suggestions picked from them


COUNT_CAP = 4096
MAX_SCORED = 64  # the predictions that one device scores in a round
CAPS = Counts(  # the most that one device may report
    COUNT_CAP, MAX_SCORED, MAX_SCORED, MAX_SCORED, MAX_SCORED, COUNT_CAP, COUNT_CAP
)
_COUNTS = np.dtype("<u4")


@dataclass(frozen=True)
class Vector:
    update: Whole
    counts: Whole

    def add(self, other: "Vector") -> None:
        np.add(self.update, other.update, out=self.update)
        np.add(self.counts, other.counts, out=self.counts)

    def pad(self, key: bytes, add: bool) -> None:
        """Add or subtract the key's stream of random numbers, in place."""
        for block, stream in key_stream(key, self.update, self.counts):
            (np.add if add else np.subtract)(block, stream, out=block)


@dataclass(frozen=True)
class UploadEncoding:
    """How a group of `devices` packs vectors of `size` integers, each from 0 to `largest`.

    The group's sum needs `bits` bits for each integer. A padded upload needs as many, because it
    is uniform over the sum's whole range.
    """

    size: int
    largest: int
    devices: int

    @property
    def bits(self) -> int:
        return (self.largest * self.devices).bit_length()

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.min_scalar_type(self.largest * self.devices).newbyteorder("<")

    @property
    def wire_bytes(self) -> int:
        whole, planes = divmod(self.bits, 8)
        return whole * self.size + planes * -(-self.size // 8) + len(Counts._fields) * 4

    def vector(self, update: Whole | None = None, counts: Counts | None = None) -> Vector:
        values = np.zeros(self.size, self.dtype) if update is None else update.astype(self.dtype)
        return Vector(values, np.array(counts or Counts(), _COUNTS))

    def pack(self, vector: Vector) -> bytes:
        """Return the counts, then each whole byte of every integer, then each remaining bit."""
        whole, planes = divmod(self.bits, 8)
        columns = vector.update.view(np.uint8).reshape(self.size, self.dtype.itemsize).T
        parts = [vector.counts, *columns[:whole]]
        parts += [np.packbits(columns[whole] & (1 << bit)) for bit in range(planes)]
        return b"".join(part.tobytes() for part in parts)

    def unpack(self, data: bytes) -> Vector:
        if len(data) != self.wire_bytes:
            raise PeerError(f"an upload must have {self.wire_bytes} bytes")
        whole, planes = divmod(self.bits, 8)
        counts = np.frombuffer(data, _COUNTS, len(Counts._fields))
        low, high = np.split(np.frombuffer(data, np.uint8)[counts.nbytes :], [whole * self.size])
        vector = Vector(np.zeros(self.size, self.dtype), counts)
        columns = vector.update.view(np.uint8).reshape(self.size, self.dtype.itemsize).T
        columns[:whole] = low.reshape(whole, self.size)
        for bit, plane in enumerate(high.reshape(planes, -(-self.size // 8))):
            columns[whole] |= np.unpackbits(plane, count=self.size) * np.uint8(1 << bit)
        return vector
