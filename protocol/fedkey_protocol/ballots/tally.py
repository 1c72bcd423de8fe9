"""Reads words from the summed ballots of many devices."""

import math
from collections.abc import Iterator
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
    hashes_of,
)
from fedkey_protocol.messages import Ballot
from fedkey_protocol.vectors import Whole

MIN_TYPISTS = 5  # a word that fewer seem to type is not reported, however clear its cells are
FALSE_ALARM = 1e-3  # the chance that a cell stands out by the flips alone
MAX_GUESSES, FIRST_BATCHES, MAX_PASSES = 1 << 21, 4, 6  # these bound the search's time and memory
MAX_LUCK = 5e-10  # the chance that a false string's three cells are as high as a found word's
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
    # Each word that is found becomes the owner of its prefixes' cells. False strings can then no
    # longer borrow those cells, which leaves room in the next pass for words that they crowded out.
    owners, spelt = np.zeros(len(counts), np.uint64), dict[str, list[int]]()
    excess: dict[str, float] = {}
    for _ in range(MAX_PASSES):
        known = len(excess)
        spelt |= {w: cells_of(ballot, w) for w in _spell_out(ballot, standing, owners, alphabet)}
        excess = _explain(spelt, counts, background, least)
        owners[:] = 0
        for word in excess:
            hashes, cells = hashes_of(ballot, word), spelt[word][WORD_CELLS:]
            owners[cells] = [hashes[length] for length in ballot.prefixes[: len(cells)]]
        if not known < len(excess) < MAX_FOUND:
            break
    found = (Found(w, min(answers, round(n / (1 - 2 * FLIP_CHANCE)))) for w, n in excess.items())
    common = (each for each in found if each.typists >= MIN_TYPISTS)
    return sorted(common, key=lambda each: (-each.typists, each.word))[:MAX_FOUND]


def _explain(
    spelt: dict[str, list[int]], counts: Whole, background: NDArray[np.float64], least: Whole
) -> dict[str, float]:
    """Return the strings that are real words, each with its cells' excess over the background.

    A false string borrows the cells of real words, so each word's votes are taken off in turn.
    """
    own = {word: cells[:WORD_CELLS] for word, cells in spelt.items()}
    left, excess = counts[: WORD_CELLS * REGION].astype(float), {}
    for word in sorted(own, key=lambda word: -int(counts[own[word]].min())):
        if (left[own[word]] >= least[:WORD_CELLS]).all():
            excess[word] = float(np.median(left[own[word]] - background[:WORD_CELLS]))
            left[own[word]] -= excess[word]
    # Millions of strings were tried, so some will have hit three unexplained cells that stand out.
    regions = np.sort(left.reshape(WORD_CELLS, REGION))

    def luck(word: str) -> float:
        places = map(np.searchsorted, regions, counts[own[word]])
        return math.prod(1 - (int(place) - 1) / REGION for place in places)

    return {word: votes for word, votes in excess.items() if luck(word) <= MAX_LUCK}


def _spell_out(ballot: Ballot, standing: Whole, owners: Whole, alphabet: str) -> Iterator[str]:
    """Grow strings letter by letter, and drop each as soon as a cell of its own is 0."""
    codes = np.array([ord(letter) for letter in alphabet], np.uint64)
    regions = {length: region for region, length in enumerate(ballot.prefixes, WORD_CELLS)}
    stride = ballot.prefixes[-1] - ballot.prefixes[-2]
    beam, longest = MAX_GUESSES // len(codes) ** stride, ballot.prefixes[-1] + stride
    start = np.array([empty_hash(ballot)], np.uint64)
    pending = [_Prefixes(np.zeros((1, 0), np.uint64), start, standing.max(keepdims=True))]
    while pending:
        alive = pending.pop()
        length, hashes = alive.letters.shape[1] + 1, extended(alive.hashes[:, None], codes).ravel()
        ended = np.flatnonzero(standing[cell_in(0, hashes)])
        for region in range(1, WORD_CELLS):
            ended = ended[standing[cell_in(region, hashes[ended])] > 0]
        spelt = _longer(alive, codes, ended[:MAX_FOUND])
        yield from ("".join(map(chr, row)) for row in spelt.tolist())
        if length == longest:
            continue
        support, batches = alive.support.repeat(len(codes)), [np.arange(len(hashes))]
        if length in regions:
            cells = cell_in(regions[length], hashes)
            support = np.minimum(support, standing[cells])
            kept = np.flatnonzero(support)
            kept = kept[(owners[cells[kept]] == 0) | (owners[cells[kept]] == hashes[kept])]
            kept = kept[np.argsort(support[kept], kind="stable")[::-1]]
            # Many words share their first letters, so many of the shortest prefixes stand out.
            most = beam * (FIRST_BATCHES if length == ballot.prefixes[0] else 1)
            batches = [kept[n : n + beam] for n in range(0, min(len(kept), most), beam)]
        pending += [_Prefixes(_longer(alive, codes, b), hashes[b], support[b]) for b in batches]


def _longer(
    prefixes: _Prefixes, codes: NDArray[np.uint64], chosen: NDArray[np.intp]
) -> NDArray[np.uint64]:
    """Return some of the strings that one more letter makes, which are numbered row by row."""
    rows, columns = np.divmod(chosen, len(codes))
    return np.column_stack([prefixes.letters[rows], codes[columns]])
