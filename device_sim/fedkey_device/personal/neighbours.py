"""Finds the places in a person's history that resemble the cursor's (Khandelwal et al. 2020).

There is a place before each unit of a message, and one at its end. A place's key is the word
model's output there. Keys come from the operator's first release, with the personal mask if there
is one, so no other device has a say in them and a new release leaves them valid.
"""

import zlib
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from fedkey_models.format.layout import Floats, Ints
from fedkey_models.inference.network import Network, Reading
from fedkey_models.text import split
from fedkey_models.text.tokenizer import Tokenizer

MAX_PLACES = 20_000  # in the newest whole messages
MAX_WIDTH = 128  # of a key; a model with a larger output gives only the first numbers
KEY_LENGTH = 127  # so that each number of a key fits a byte
BATCH = 16  # messages; the model gives each row all its logits, so more would cost memory
BLOCK = 1024  # keys, which are turned into floats together
CHECKSUM_BYTES = 4
Keys = NDArray[np.int8]


class Neighbours:
    """The keys of the newest places of a history. `name` stands for the network's weights."""

    def __init__(self, tokenizer: Tokenizer, network: Network, name: str) -> None:
        self._tokenizer, self._network = tokenizer, network
        # A model's output is its last state. A model without any state has only its logits.
        self._state, size = [("", network.layout.outputs), *network.layout.description.state][-1]
        self._width, self.name = min(size, MAX_WIDTH), name
        self._blocks: list[Keys] = []
        self._checksums = b""  # of the messages that have been read, by which `update` knows them
        self._expected: dict[bytes, Floats] = {}  # cosines, by the `output` that they are for
        self.unsaved = 0  # how many places have been read since `encode`

    def cosines(self, reading: Reading) -> Floats:
        """Return how much each place resembles the one after this reading, the oldest first."""
        found = self._expected.get(self.output(reading))
        return self._cosines(self._outputs(reading))[0] if found is None else found

    def expect(self, readings: Sequence[Reading]) -> None:
        """Work out the cosines for the coming readings together, which is several times quicker."""
        outputs = {self.output(reading): self._outputs(reading) for reading in readings}
        if outputs.keys() - self._expected.keys():
            found = self._cosines(np.concatenate(list(outputs.values())))
            self._expected = dict(zip(outputs, found, strict=True))

    def output(self, reading: Reading) -> bytes:
        """Return the only part of a reading that `cosines` depends on."""
        return self._outputs(reading).tobytes()

    def update(self, messages: Sequence[str], sizes: Ints) -> None:
        """Read the messages that have no keys yet, and drop the keys of those that are gone.

        `sizes` holds the number of places in each message of the history. `messages` are its
        newest: all of them, or all since the last update.
        """
        count = int(np.searchsorted(np.cumsum(sizes[::-1]), MAX_PLACES, "right"))
        sizes, messages = sizes[len(sizes) - count :], messages[max(0, len(messages) - count) :]
        earlier = count - len(messages)
        sums = map(zlib.crc32, map(str.encode, messages), sizes[earlier:].tolist())
        checksums = self._checksums[len(self._checksums) - earlier * CHECKSUM_BYTES :]
        checksums += np.fromiter(sums, "<u4").tobytes()
        known, self._expected = _overlap(self._checksums, checksums), {}
        self._blocks, self._checksums = self._newest(int(sizes[:known].sum())), checksums
        if known < count:
            self._append(self._keys(messages[known - earlier :]))
            self.unsaved += int(sizes[known:].sum())

    def encode(self, places: int) -> Iterator[bytes]:
        """Yield the keys of the newest places as the store keeps them, in parts to save memory."""
        self.unsaved = 0
        yield self.name.encode() + self._checksums
        yield from (block.tobytes() for block in self._newest(places))

    def restore(self, parts: Iterator[bytes]) -> None:
        """Take the keys that `encode` gave, unless they are another network's."""
        if (head := next(parts, b"")).startswith(self.name.encode()):
            self._checksums = head[len(self.name) :]
            self._blocks = [np.frombuffer(p, np.int8).reshape(-1, self._width) for p in parts]

    def _cosines(self, outputs: Floats) -> Floats:
        queries = _directions(outputs) / np.float32(KEY_LENGTH)
        parts = [queries @ block.astype(np.float32).T for block in self._blocks]
        return np.hstack([np.zeros((len(queries), 0), np.float32), *parts])

    def _append(self, keys: Keys) -> None:
        if self._blocks and len(self._blocks[-1]) + len(keys) <= BLOCK:
            keys = np.concatenate([self._blocks.pop(), keys])
        self._blocks += [keys[n : n + BLOCK].copy() for n in range(0, len(keys), BLOCK)]

    def _newest(self, places: int) -> list[Keys]:
        kept = []
        for block in reversed(self._blocks):
            if places > 0:
                kept.append(block if len(block) <= places else block[-places:].copy())
            places -= len(block)
        return kept[::-1]

    def _keys(self, messages: Sequence[str]) -> Keys:
        """Return the keys of these messages. Each message is read by itself."""
        texts, rows, first = [], [], 0
        for units in map(split, messages):
            texts.append(self._tokenizer.encode_units(units))
            rows.append([first + edge for edge in self._tokenizer.edges(units)])
            first += len(texts[-1])
        starts, keys = np.array([own[0] for own in rows]), np.zeros((first, self._width), np.int8)
        for live, place, reading in self._network.read_all(texts, batch=BATCH):
            directions = _directions(self._outputs(reading))
            keys[starts[live] + place] = np.rint(KEY_LENGTH * directions)
        return keys[np.concatenate(rows)]

    def _outputs(self, reading: Reading) -> Floats:
        return reading.state.get(self._state, reading.logits)[:, : self._width]


def _directions(outputs: Floats) -> Floats:
    directions: Floats = outputs / (np.linalg.norm(outputs, axis=1, keepdims=True) + 1e-12)
    return directions


def _overlap(old: bytes, new: bytes) -> int:
    """Return the largest number of messages at the start of `new` that end as `old` ends."""
    view = memoryview(new)
    for end in range(len(new) if old else 0, 0, -CHECKSUM_BYTES):
        if old.endswith(view[max(0, end - len(old)) : end]):
            return end // CHECKSUM_BYTES
    return 0
