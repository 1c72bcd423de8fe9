"""What a language pack says about emoji: which ones a text calls for, and which would be tactless.

The rules look only at the text, so they hold whatever the emoji model has learnt.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

import regex

from fedkey_models.languages.phrases import EDGE, Match, Phrases
from fedkey_models.text import Kind, Unit, bare_emoji

MESSAGE_CHARACTERS = 2000  # how far back bad news is looked for
LONGEST_PHRASE = 8  # words
LONGEST_NAME = 3  # words, in `emoji_names.txt`
SHORTEST_PLURAL = 4  # letters, so that "his" is not the plural of "hi"
NEGATION_REACH = 5  # words
CLAUSE_MARKS, SENTENCE_MARKS = ".,!?;:\n", ".!?"
TOKEN = regex.compile(r"[\p{L}\p{N}]+(?:'[\p{L}\p{N}]+)?|[.,!?;:\n]|[\U0001f300-\U0001faff]")
STRETCHED = regex.compile(r"(\p{L}\p{L}??)\1{2,}")  # as in "loool" and "hahahaha"

Sections = Mapping[str, Sequence[str]]


class EmojiRules:
    """The rules of one pack. The longest lists are indexed when they are first needed."""

    def __init__(self, names: Mapping[str, str], phrases: Sections, tact: Sections) -> None:
        self._unicode_names, self._phrases, self._tact = names, phrases, tact
        self._names, self._exclamations = (Phrases(phrases, it) for it in ("names", "exclamations"))
        self._negations, self._breaks = (Phrases(tact, it) for it in ("negations", "breaks"))
        self._plurals = [line.partition(" ")[::2] for line in phrases.get("plurals", ())]
        self.sad, self.kind, self._glad = (
            frozenset(bare_emoji(" ".join(tact.get(it, ()))).split())
            for it in ("sad", "kind", "glad")
        )

    def is_grave(self, text: str) -> bool:
        """Return whether the text speaks of death, illness, violence or self-harm."""
        tokens = TOKEN.findall(text[-MESSAGE_CHARACTERS:].lower().replace("’", "'"))
        words = [EDGE, *(EDGE if token in CLAUSE_MARKS else token for token in tokens), EDGE]
        found = self._grave.find(words, 0, len(words) - 1)
        return any(not self._is_everyday(words, match) for match in found)

    def called_for(self, units: Sequence[Unit]) -> list[str]:
        """Return the emoji that the last words name or call for, unless those words are negated."""
        end = len(units)
        while end and _is_mark(units[end - 1], SENTENCE_MARKS):
            end -= 1
        if not end or units[end - 1].kind is not Kind.WORD:
            return []
        words = _words(units[:end])
        named = self._named(words)
        return named.label.split() if named and not self._is_negated(words, named) else []

    def negated(self, units: Sequence[Unit]) -> set[str]:
        """Return the bare emoji whose names follow a negation."""
        words = _words(units)
        negated: set[str] = set()
        for negation in self._negations.find(words, 0, len(words) - 1):
            for end in range(negation.end + 1, min(negation.end + LONGEST_PHRASE, len(words)) + 1):
                if (named := self._named(words[:end])) and self._is_negated(words, named):
                    negated.update(bare_emoji(named.label).split())
        return negated

    def contradicts(self, bare: str, negated: set[str]) -> bool:
        """Return whether an emoji is negated, or has the wrong mood, as 😂 after "not happy"."""
        opposite = self.sad if bare in self.sad else self._glad
        return bare in negated or not negated.isdisjoint(opposite)

    @cached_property
    def _grave(self) -> Phrases:
        return Phrases(self._tact, "grave")

    @cached_property
    def _everyday(self) -> Phrases:
        return Phrases(self._tact, "everyday")

    def _is_everyday(self, words: Sequence[str], match: Match) -> bool:
        """Return whether the match lies inside an everyday phrase, as in "killed it"."""
        around = self._everyday.find(words, match.end - LONGEST_PHRASE, match.start)
        return any(phrase.end >= match.end for phrase in around)

    def _is_negated(self, words: list[str], named: Match) -> bool:
        """Return whether a negation stands shortly before a name, in the same clause."""
        first, last = named.start - NEGATION_REACH, named.start - 1
        exclaimed = self._exclamations.find(words, named.start, named.start)
        if any(match.end == named.end for match in exclaimed):
            return False
        first = max([first, *(match.end for match in self._breaks.find(words, first, last))])
        found = self._negations.find(words, first, last)
        return any(not self._is_everyday(words, match) for match in found)

    def _named(self, words: list[str]) -> Match | None:
        """Return the longest name or exclamation at the end, labelled with its emoji."""
        end = len(words)
        found: list[Match] = []
        for spelling in self._spellings(words[-1]):
            spelt = [*words[:-1], spelling]
            for phrases in (self._exclamations, self._names):
                found += phrases.find(spelt, end - LONGEST_PHRASE, end - 1)
            for start in range(max(end - LONGEST_NAME, 0), end):
                if emoji := self._unicode_names.get("_".join(spelt[start:])):
                    found.append(Match(emoji, start, end))
        ending = (match for match in found if match.end == end)
        return min(ending, key=lambda match: match.start, default=None)

    def _spellings(self, word: str) -> list[str]:
        """Return the word, its possible singulars, and its spellings without stretched letters."""
        singulars = [
            word.removesuffix(plural) + singular
            for plural, singular in self._plurals
            if word.endswith(plural) and len(word) >= SHORTEST_PLURAL
        ]
        if not STRETCHED.search(word):
            return [word, *singulars]
        return [word, *singulars, STRETCHED.sub(r"\1\1", word), STRETCHED.sub(r"\1", word)]


def _words(units: Sequence[Unit]) -> list[str]:
    """Return the units as words. A mark becomes an edge if it ends a clause, or is dropped."""
    kept = (unit for unit in units if unit.kind is not Kind.MARK or _is_mark(unit, CLAUSE_MARKS))
    return [EDGE, *(EDGE if unit.kind is Kind.MARK else unit.text for unit in kept)]


def _is_mark(unit: Unit, marks: str) -> bool:
    return unit.kind is Kind.MARK and unit.text[0] in marks
