"""The words that may be suggested: those of public text, without its typos."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from fedkey_common.errors import InputError
from fedkey_common.jsonl import read_lines
from fedkey_models.inference.lexicon import alphabet_of
from fedkey_models.text import Kind, Unit, normalize
from fedkey_models.text.redaction import looks_secret
from fedkey_models.text.typos import MISSING_APOSTROPHE, slips

MAX_WORDS = 40_000
MIN_COUNT = 3
MIN_EMOJI_SET_COUNT = 15  # the rare words of tweets are mostly tags, handles and typos
MIN_UNLISTED_COUNT = 8  # for a word that the dictionary lacks
LONG_WORD = 6  # letters, from which two real words are seldom one slip apart
CAPITAL_SHARE = 0.73
NAME_SHARE = 0.92  # an ordinary word is a name, whatever stands beside it, as in "New York"


def read_dictionary(paths: Sequence[Path]) -> dict[str, str]:
    """From lower case to the spelling with the fewest capitals.

    Short abbreviations and symbols are left out, as they look like typos.
    """
    entries = (line.strip() for path in paths for _, line in read_lines(path))
    words = (normalize(entry) for entry in entries if len(entry) > 3 or entry.islower())
    return {word.lower(): word for word in sorted(w.removesuffix("'s") for w in words)}


class CorpusCounts:
    def __init__(self) -> None:
        self._all: Counter[str] = Counter()
        self._trusted: Counter[str] = Counter()
        self._spellings: Counter[str] = Counter()
        self._lone_spellings: Counter[str] = Counter()  # not beside a capital, as in "Star Wars"
        self._run_together: Counter[str] = Counter()

    def add(self, text: str, units: list[Unit], trusted: bool) -> None:
        found = [unit.text for unit in units if unit.kind is Kind.WORD]
        self._all.update(found)
        self._trusted.update(found if trusted else [])
        pairs = [(a, b) for a, b in pairwise(units) if a.kind is b.kind is Kind.WORD]
        self._run_together.update(a.text + b.text for a, b in pairs)
        # A capital tells something only in the middle of a sentence.
        plain = normalize(text)
        typed = [plain[unit.start : unit.end] for unit in units]
        for n in range(1, len(units)):
            if units[n - 1].kind is units[n].kind is Kind.WORD:
                self._spellings[typed[n]] += 1
                beside = typed[max(1, n - 1) : n] + typed[n + 1 : n + 2]
                self._lone_spellings[typed[n]] += not any(map(str.istitle, beside))

    def words(self, dictionary: dict[str, str]) -> list[str]:
        """Commonest first, as usually spelt. Without a dictionary, typos cannot be told apart."""
        trusted, usual = self._trusted or self._all, _usual(self._spellings, CAPITAL_SHARE)
        names = _usual(self._lone_spellings, CAPITAL_SHARE) | _usual(self._spellings, NAME_SHARE)
        common = [
            word
            for word, count in self._all.most_common()
            if (trusted[word] >= MIN_COUNT or count >= MIN_EMOJI_SET_COUNT or word in dictionary)
            and count >= MIN_COUNT - (word in dictionary)
            and not looks_secret(word)
        ]
        alphabet = alphabet_of(common[:3000])

        def real(word: str) -> bool:
            if not dictionary or word.isdigit() or word.removesuffix("'s") in dictionary:
                return True
            if trusted[word] < MIN_UNLISTED_COUNT:
                return False
            is_name = not usual.get(word, word).islower()
            return not self._typo(word, is_name, alphabet)

        def spelt(word: str) -> str:
            stem = word.removesuffix("'s")
            if dictionary.get(stem) == stem:  # an ordinary word, which may be a name too
                return names.get(stem, stem) + word[len(stem) :]
            listed = dictionary.get(stem, stem) + word[len(stem) :]
            return usual.get(word, listed if len(stem) > 4 else word)

        if not (kept := [spelt(word) for word in filter(real, common)]):
            raise InputError(f"too little text: no word occurs {MIN_COUNT} times.")
        return kept[:MAX_WORDS]

    def _typo(self, word: str, is_name: bool, alphabet: str) -> bool:
        """Whether slips on a commoner word, or a missing space, would explain its count."""
        count, long = self._all[word], len(word) >= LONG_WORD and not is_name
        for meant, chance in slips(word, alphabet):
            swapped = len(word) > 4 and not is_name and sorted(meant) == sorted(word)
            misspelt = swapped or chance == MISSING_APOSTROPHE or (long and f"{meant}s" != word)
            if self._all[meant] * (1 if misspelt else chance / 4) > count:
                return True
        return not is_name and self._run_together[word] > 3 * count


def _usual(spellings: Counter[str], share: float) -> dict[str, str]:
    """The words that mostly have one spelling with capitals."""
    totals: Counter[str] = Counter()
    for spelling, count in spellings.items():
        totals[spelling.lower()] += count
    return {
        spelling.lower(): spelling
        for spelling, count in spellings.items()
        if count >= max(2, share * totals[spelling.lower()]) and not spelling.islower()
    }
