"""The words that may be suggested: those of public text, without its typos."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from fedkey_common.errors import InputError
from fedkey_common.jsonl import read_lines
from fedkey_models.pretraining.mixing import Mix, offensive_forms
from fedkey_models.pretraining.split_text import Flags, Ragged, SplitText
from fedkey_models.pretraining.typos import MISSING_APOSTROPHE, alphabet_of, slips
from fedkey_models.text import Kind, normalize
from fedkey_models.text.redaction import looks_secret

MAX_WORDS = 40_000
MIN_COUNT = 3
MIN_EMOJI_SET_COUNT = 15  # the rare words of tweets are mostly tags, handles and typos
MIN_UNLISTED_COUNT = 8  # for a word that the dictionary lacks
MIN_UNLISTED_SHARE = 5e-7  # of all words, likewise: a large text repeats its oddities too
# With this many sources, such a word must also occur outside the source that uses it most.
# Otherwise it is probably that source's jargon, or a nickname.
MANY_SOURCES = 5
LONG_WORD = 6  # letters, from which two real words are seldom one slip apart
CAPITAL_SHARE = 0.73
NAME_SHARE = 0.92  # an ordinary word is a name, whatever stands beside it, as in "New York"


def read_dictionary(paths: Sequence[Path]) -> dict[str, str]:
    """Map each word in lower case to its spelling with the fewest capitals.

    Short abbreviations and symbols are left out, as they look like typos.
    """
    entries = (line.strip() for path in paths for _, line in read_lines(path))
    words = (normalize(entry) for entry in entries if len(entry) > 3 or entry.islower())
    return {word.lower(): word for word in sorted(w.removesuffix("'s") for w in words)}


def merge_word_lists(old: list[str], new: list[str]) -> list[str]:
    """Join two word lists by each word's better rank, and keep the old list's spellings."""
    spellings = {word.lower(): word for word in (*new, *old)}
    placed = sorted(
        (place, word.lower()) for words in (old, new) for place, word in enumerate(words)
    )
    return [spellings[word] for word in dict.fromkeys(word for _, word in placed)][:MAX_WORDS]


class CorpusCounts:
    """How often each word occurs, and how it is spelt.

    A message with an offensive word adds that word alone, which the keyboard knows and holds back.
    """

    def __init__(self, text: SplitText, mix: Mix) -> None:
        self._all: Counter[str] = Counter()
        self._trusted: Counter[str] = Counter()
        self._most_in_a_source: Counter[str] = Counter()
        self._spellings: Counter[str] = Counter()
        self._lone_spellings: Counter[str] = Counter()  # not beside a capital, as in "Star Wars"
        self._run_together: Counter[str] = Counter()
        self._text, self._sources, self._language = text, 0, mix.language
        self._is_title = np.array([form.typed.istitle() for form in text.forms])
        self._usage = dict(zip(text.texts, text.uses(mix.word).tolist(), strict=True))
        is_word, is_offensive = text.is_kind(Kind.WORD), offensive_forms(text, mix.language)
        for number, emoji_set in enumerate(text.emoji_set):
            rows, messages = text.of_source(number)
            if mix.word[rows].any():
                polite = np.repeat(~mix.offensive[rows], messages.lengths)
                counted = is_word[messages.values] & (polite | is_offensive[messages.values])
                self._add(messages, counted, trusted=not emoji_set)

    def _add(self, messages: Ragged, counted: Flags, trusted: bool) -> None:
        units, texts = messages.values, list(self._text.texts)
        numbers = self._text.text_of_form[units]
        counts = np.bincount(numbers[counted])
        found = Counter({texts[n]: int(counts[n]) for n in np.flatnonzero(counts).tolist()})
        self._sources += 1
        self._all.update(found)
        self._trusted.update(found if trusted else {})
        self._most_in_a_source |= found

        # A capital tells something only in the middle of a sentence.
        inner = np.ones(len(units), bool)
        inner[messages.starts] = False
        after_word = counted & np.roll(counted, 1) & inner
        titled = self._is_title[units] & inner
        lone = after_word & ~np.roll(titled, 1) & ~np.roll(titled, -1)
        for spellings, places in ((self._spellings, after_word), (self._lone_spellings, lone)):
            counts = np.bincount(units[places])
            for form in np.flatnonzero(counts).tolist():
                spellings[self._text.forms[form].typed] += int(counts[form])

        pairs = np.roll(numbers, 1)[after_word].astype(np.int64) * len(texts) + numbers[after_word]
        pairs, counts = np.unique(pairs, return_counts=True)
        often = counts >= MIN_COUNT
        for pair, count in zip(pairs[often].tolist(), counts[often].tolist(), strict=True):
            self._run_together[texts[pair // len(texts)] + texts[pair % len(texts)]] += count

    def words(self, dictionary: dict[str, str]) -> list[str]:
        """Return the words as usually spelt, commonest first. Typos stay without a dictionary."""
        trusted, usual = self._trusted or self._all, _usual(self._spellings, CAPITAL_SHARE)
        names = _usual(self._lone_spellings, CAPITAL_SHARE) | _usual(self._spellings, NAME_SHARE)
        common = [
            word
            for word, count in self._all.most_common()
            if (trusted[word] >= MIN_COUNT or count >= MIN_EMOJI_SET_COUNT or word in dictionary)
            and count >= MIN_COUNT - (word in dictionary)
            and not looks_secret(word)
        ]
        common.sort(key=lambda word: -self._usage[word])
        alphabet = alphabet_of(common[:3000])
        rarest_unlisted = MIN_UNLISTED_SHARE * self._all.total()
        undoubled = {
            _undoubled(word): self._all[word] for word in common[::-1] if word in dictionary
        }

        def real(word: str) -> bool:
            if not dictionary or word.isdigit() or word.removesuffix("'s") in dictionary:
                return True
            if self._all[word] < rarest_unlisted:
                return False
            elsewhere = self._all[word] - self._most_in_a_source[word]
            if trusted[word] < MIN_UNLISTED_COUNT or (
                self._sources >= MANY_SOURCES and elsewhere < MIN_COUNT
            ):
                return False
            is_name = not usual.get(word, word).islower()
            if (
                len(word) >= LONG_WORD
                and not is_name
                and undoubled.get(_undoubled(word), 0) > self._all[word]
            ):
                return False  # the wrong letters are doubled, as in "tommorow"
            return not self._typo(word, is_name, alphabet)

        def spelt(word: str) -> str:
            stem = word.removesuffix("'s")
            if dictionary.get(stem) == stem:  # an ordinary word, which may be a name too
                return names.get(stem, stem) + word[len(stem) :]
            listed = dictionary.get(stem, stem) + word[len(stem) :]
            return usual.get(word, listed if len(stem) > 4 else word)

        if not (kept := [spelt(word) for word in islice(filter(real, common), MAX_WORDS)]):
            raise InputError(f"too little text: no word occurs {MIN_COUNT} times.")
        return kept

    def _typo(self, word: str, is_name: bool, alphabet: str) -> bool:
        """Return whether typos of a commoner word, or a missing space, explain a word's count."""
        count, long = self._all[word], len(word) >= LONG_WORD and not is_name
        if self._all[f"{word}'t"] > count:  # "didn", where another sign stood for the apostrophe
            return True
        for meant, chance in slips(word, alphabet, self._language):
            swapped = len(word) > 4 and not is_name and sorted(meant) == sorted(word)
            misspelt = swapped or chance == MISSING_APOSTROPHE or (long and f"{meant}s" != word)
            if self._all[meant] * (1 if misspelt else chance / 4) > count:
                return True
        return not is_name and self._run_together[word] > 3 * count


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", word)


def _usual(spellings: Counter[str], share: float) -> dict[str, str]:
    """Return the capitalised spelling of each word that has it in at least this share of uses."""
    totals: Counter[str] = Counter()
    for spelling, count in spellings.items():
        totals[spelling.lower()] += count
    return {
        spelling.lower(): spelling
        for spelling, count in spellings.items()
        if count >= max(2, share * totals[spelling.lower()]) and not spelling.islower()
    }
