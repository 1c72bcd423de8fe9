"""The cells that stand for a word, and a device's noisy answer to a ballot."""

from collections.abc import Iterable
from typing import TypeVar

import numpy as np

from fedkey_protocol.keys import key_stream
from fedkey_protocol.messages import Ballot
from fedkey_protocol.vectors import Whole

REGION = 1 << 15  # cells; each prefix length has a region, and so has each of a whole word's cells
WORD_CELLS = 3  # with fewer, the cells of two real words would too often spell a false one
FLIP_BELOW = 8  # a bit is flipped if its random byte is below this; no message can change it
FLIP_CHANCE = FLIP_BELOW / 256
MULTIPLIER = 0x5851F42D4C957F2D  # of Knuth's 64-bit generator
FIRST_REGION_CODE = 0x110000  # just above every code point
_64_BITS = (1 << 64) - 1

Hash = TypeVar("Hash", int, Whole)  # one hash, or an array of unsigned 64-bit ones


def size_of(ballot: Ballot) -> int:
    return (WORD_CELLS + len(ballot.prefixes)) * REGION


def empty_hash(ballot: Ballot) -> int:
    """Return the hash of no letters. It differs between ballots, and so do the collisions."""
    return int(ballot.id[:16], 16)


def extended(hashed: Hash, code: Hash | int) -> Hash:
    """Return the hash of a string with one more code point. It need only spread words evenly."""
    mixed = ((hashed ^ code) * MULTIPLIER) & _64_BITS
    return mixed ^ (mixed >> 32)


def cell_in(region: int, hashed: Hash) -> Hash:
    spread: Hash = extended(extended(hashed, FIRST_REGION_CODE + region), 0) % REGION
    return spread + region * REGION


def hashes_of(ballot: Ballot, word: str) -> list[int]:
    """Return the hash of each prefix of the word, from the empty one to the whole word."""
    hashes = [empty_hash(ballot)]
    for letter in word:
        hashes.append(extended(hashes[-1], ord(letter)))
    return hashes


def cells_of(ballot: Ballot, word: str) -> list[int]:
    """Return the cells of the whole word, and then those of its prefixes that the ballot has."""
    hashes = hashes_of(ballot, word)
    return [cell_in(region, hashes[-1]) for region in range(WORD_CELLS)] + [
        cell_in(region, hashes[length])
        for region, length in enumerate(ballot.prefixes, WORD_CELLS)
        if length < len(word)
    ]


def fill_in(ballot: Ballot, words: Iterable[str], noise_key: bytes) -> Whole:
    """Return the bits to upload. The key must be random and secret, and be used only once."""
    bits = np.zeros(size_of(ballot), np.uint8)
    for word in words:
        bits[cells_of(ballot, word)] = 1
    for block, stream in key_stream(noise_key, bits):
        block ^= stream < FLIP_BELOW
    return bits
