import string
from random import Random

import numpy as np
import pytest
from pydantic import ValidationError
from scipy.stats import binom

from fedkey_protocol.ballots.cells import FLIP_CHANCE, cells_of, fill_in
from fedkey_protocol.ballots.tally import (
    FALSE_ALARM,
    is_plausible,
    prefix_lengths,
    read_words,
    threshold,
)
from fedkey_protocol.messages import MAX_PREFIXES, Ballot

ALPHABETS = {
    "latin": string.ascii_lowercase,
    "greek and cyrillic": "".join(map(chr, [*range(0x3B1, 0x3CA), *range(0x430, 0x460)])),
    "adlam": "".join(map(chr, range(0x1E922, 0x1E944))),
    "hangul": "".join(map(chr, range(0xAC00, 0xAC00 + 600))),
}


def ballot_for(alphabet):
    return Ballot(id="f1" * 16, prefixes=prefix_lengths(len(alphabet)))


@pytest.mark.parametrize("alphabet", ALPHABETS.values(), ids=ALPHABETS)
def test_the_words_of_a_tenth_of_the_fleet_are_read_and_nobodys_own_words_are(alphabet):
    rng, ballot, devices = Random(0), ballot_for(alphabet), 300
    lengths = range(2, ballot.prefixes[-1] + 2)
    common = {"".join(rng.choices(alphabet, k=length)) for length in [*lengths] * 2}
    votes = [["".join(rng.choices(alphabet, k=6)) for _ in range(10)] for _ in range(devices)]
    for word in sorted(common):
        for own in rng.sample(votes, devices // 10):
            own.append(word)
    counts = sum(fill_in(ballot, own, rng.randbytes(32)).astype(np.uint16) for own in votes)
    found = dict(read_words(ballot, counts, devices, alphabet))
    assert found.keys() == common
    assert np.mean(list(found.values())) == pytest.approx(devices / 10, abs=2)


def test_set_and_unset_cells_are_flipped_with_the_same_chance():
    ballot, words = ballot_for("abc"), [f"word{n}" for n in range(5000)]
    bits = fill_in(ballot, words, bytes(32))
    marked = np.zeros(len(bits), bool)
    marked[[cell for word in words for cell in cells_of(ballot, word)]] = True
    assert bits[~marked].mean() == pytest.approx(FLIP_CHANCE, rel=0.05)
    assert 1 - bits[marked].mean() == pytest.approx(FLIP_CHANCE, rel=0.15)


@pytest.mark.parametrize("answers", [12, 30, 300, 6000])
def test_the_threshold_is_the_binomial_quantile(answers):
    assert threshold(answers, FLIP_CHANCE) == binom.isf(FALSE_ALARM, answers, FLIP_CHANCE) + 1


def test_a_garbled_sum_is_noticed_even_if_every_count_is_in_range():
    assert not is_plausible(np.random.default_rng(0).integers(0, 16, 1000), 15)


def test_no_ballot_can_ask_for_more_prefixes():
    with pytest.raises(ValidationError):
        Ballot(id="0" * 32, prefixes=list(range(MAX_PREFIXES + 1)))
