"""Reads words from the summed ballots of many devices."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fedkey_protocol.ballots.cells import (
    FLIP_CHANCE,
    REGION,
    WORD_CELLS,
    cell_in,
    cells_of,
    empty_hash,
    extended,
)
from fedkey_protocol.messages import Ballot
from fedkey_protocol.vectors import Whole

MIN_TYPISTS = 5  # a word that fewer seem to type is not reported, however clear its cells are
FALSE_ALARM = 1e-3  # the chance that a cell stands out by the flips alone
MAX_GUESSES = 1 << 21  # the strings that are tried at one length, which bounds time and memory
MAX_FOUND = 2000
MAX_MEAN = 2 * FLIP_CHANCE  # the share of an honest sum's bits that are set is far below this


class Found(NamedTuple):
    word: str
    typists: int  # an estimate


class _Prefixes(NamedTuple):
    """Strings of one length, as rows of code points."""

    letters: NDArray[np.uint64]
    hashes: NDArray[np.uint64]
    support: Whole  # the least count among the cells that each has been checked against


def prefix_lengths(alphabet: int) -> list[int]:
    """Return the lengths for a ballot. The more letters there are, the fewer can be guessed."""
    if alphabet <= 56:
        return [3, 5, 7, 9, 11, 13]
    return [2, 3, 4, 5, 6, 7, 8, 9] if alphabet <= 400 else [1, 2, 3, 4, 5, 6]


def is_plausible(counts: Whole, answers: int) -> bool:
    """Return whether honest devices could have made this sum. A garbled upload fills every cell."""
    return bool(counts.mean() <= MAX_MEAN * answers)


def threshold(answers: int, chance: float) -> int:
    """Return the least count that stands out, if each answer sets a cell with this chance."""
    below = 0.0
    for count in range(answers):
        ways = math.lgamma(answers + 1) - math.lgamma(count + 1) - math.lgamma(answers - count + 1)
        below += math.exp(ways + count * math.log(chance) + (answers - count) * math.log1p(-chance))
        if below >= 1 - FALSE_ALARM:
            return count + 1
    return answers


def read_words(ballot: Ballot, counts: Whole, answers: int, alphabet: str) -> list[Found]:
    """Return the words all of whose cells stand out, the commonest first.

    `counts` is the sum of that many answers. Only words in the letters of `alphabet` are found.
    """
    # Besides the flips, the background holds the many words that only one person types.
    background = counts.reshape(-1, REGION).mean(axis=1).clip(FLIP_CHANCE * answers, answers / 2)
    least = np.array([threshold(answers, mean / answers) for mean in background])
    standing = np.where(counts >= least.repeat(REGION), counts, 0)
    cells = {w: cells_of(ballot, w)[:WORD_CELLS] for w in _spell_out(ballot, standing, alphabet)}
    # A false word borrows the cells of real ones, so each word's votes are taken off in turn.
    found, left = [], counts.astype(float)
    for word in sorted(cells, key=lambda word: -int(counts[cells[word]].min())):
        excess = np.median(left[cells[word]] - background[:WORD_CELLS])
        if (left[cells[word]] >= least[:WORD_CELLS]).all():
            left[cells[word]] -= excess
            if (typists := min(answers, round(excess / (1 - 2 * FLIP_CHANCE)))) >= MIN_TYPISTS:
                found.append(Found(word, typists))
    return sorted(found, key=lambda each: (-each.typists, each.word))[:MAX_FOUND]


def _spell_out(ballot: Ballot, standing: Whole, alphabet: str) -> list[str]:
    """Grow strings letter by letter, and drop each as soon as a cell of its own is 0."""
    codes = np.array([ord(letter) for letter in alphabet], np.uint64)
    regions = {length: region for region, length in enumerate(ballot.prefixes, WORD_CELLS)}
    stride = ballot.prefixes[-1] - ballot.prefixes[-2]
    start = np.array([empty_hash(ballot)], np.uint64)
    alive = _Prefixes(np.zeros((1, 0), np.uint64), start, standing.max(keepdims=True))
    words: list[str] = []
    for length in range(1, ballot.prefixes[-1] + stride + 1):
        hashes = extended(alive.hashes[:, None], codes).ravel()
        ended = np.arange(len(hashes))
        for region in range(WORD_CELLS):
            ended = ended[standing[cell_in(region, hashes[ended])] > 0]
        spelt = _longer(alive, codes, ended[: 10 * MAX_FOUND])
        words += ["".join(map(chr, row)) for row in spelt.tolist()]
        support, kept = alive.support.repeat(len(codes)), np.arange(len(hashes))
        if length in regions:
            support = np.minimum(support, standing[cell_in(regions[length], hashes)])
            kept = np.flatnonzero(support)
            best = np.argsort(support[kept], kind="stable")[::-1]
            kept = kept[best[: MAX_GUESSES // len(codes) ** stride]]
        if length < ballot.prefixes[-1] + stride:
            alive = _Prefixes(_longer(alive, codes, kept), hashes[kept], support[kept])
    return words


def _longer(
    prefixes: _Prefixes, codes: NDArray[np.uint64], chosen: NDArray[np.intp]
) -> NDArray[np.uint64]:
    """Return some of the strings that one more letter makes, which are numbered row by row."""
    rows, columns = np.divmod(chosen, len(codes))
    return np.column_stack([prefixes.letters[rows], codes[columns]])
