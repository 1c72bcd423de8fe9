"""What is summed: a lane with a number for each weight, and a wider lane of counts."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fedkey_protocol.errors import PeerError
from fedkey_protocol.keys import key_stream

Whole = NDArray[Any]  # unsigned integers, which wrap around


class Counts(NamedTuple):
    lessons: int = 0  # tokens or emoji trained on
    scored: int = 0  # words or emoji that the gate's two models were asked for
    hits: int = 0  # suggested by the release
    wins: int = 0  # suggested by the candidate and not by the release
    losses: int = 0
    shown: int = 0  # suggestion strips, since the device last reported
    picked: int = 0


COUNT_CAP = 4096
MAX_SCORED = 64  # words or emoji in a round
CAPS = Counts(  # for one device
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
        """Add or subtract the key's stream."""
        for block, stream in key_stream(key, self.update, self.counts):
            (np.add if add else np.subtract)(block, stream, out=block)


@dataclass(frozen=True)
class UploadEncoding:
    """A group's sum of numbers up to `largest` needs `bits` bits, and so does every upload."""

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
        """The counts; every number's first byte, second byte...; then its other bits, by plane."""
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
