"""The lists of phrases in a language pack, and how they are found among a text's words.

A file has sections, each headed by its `[name]`. A line that begins with `#` is a comment.

A phrase is a line of slots, with a space between them. A slot matches one word in lower case:

- `a|b` matches either word, with or without its apostrophe.
- `@name` stands for the words that the line `@name: a|b` lists in the section `[classes]`.
- `.` matches the punctuation that ends a clause, and the start and the end of the text.
- `*` matches any word.
- A slot that ends with `?` may be left out. The first slot is neither optional nor `*`.

A phrase may follow a label and a colon, as in `🍦: ice cream`. Phrases are indexed by their first
word, so a longer list takes no longer to search.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

EDGE = "."


class Slot(NamedTuple):
    words: frozenset[str]
    optional: bool

    def fits(self, word: str) -> bool:
        return word in self.words or ("*" in self.words and word != EDGE)


class Match(NamedTuple):
    label: str
    start: int
    end: int


def sections(lines: Iterable[str]) -> dict[str, list[str]]:
    """Return the lines of each section, by its name, without the comments."""
    found: dict[str, list[str]] = {}
    section: list[str] = []
    for line in lines:
        if line.startswith("["):
            section = found.setdefault(line.strip("[]"), [])
        elif not line.startswith("#"):
            section.append(line)
    return found


class Phrases:
    """The phrases of one section."""

    def __init__(self, file: Mapping[str, Sequence[str]], section: str) -> None:
        classes = dict(line.split(": ") for line in file.get("classes", ()))
        slots: dict[str, Slot] = {}
        self._by_first_word: dict[str, list[tuple[str, list[Slot]]]] = {}
        for line in file.get(section, ()):
            label, _, phrase = line.rpartition(": ")
            for text in phrase.split():
                if text not in slots:
                    slots[text] = _slot(text, classes)
            first, *rest = (slots[text] for text in phrase.split())
            for word in first.words:
                self._by_first_word.setdefault(word, []).append((label, rest))

    def find(self, words: Sequence[str], first: int, last: int) -> Iterator[Match]:
        """Yield the matches that start from place `first` to place `last`, the earliest first."""
        for start in range(max(first, 0), last + 1):
            for label, rest in self._by_first_word.get(words[start], ()):
                for end in _ends(rest, words, start + 1):
                    yield Match(label, start, end)


def _slot(text: str, classes: Mapping[str, str]) -> Slot:
    listed = "|".join(classes.get(word, word) for word in text.removesuffix("?").split("|"))
    plain = listed.replace("'", "")
    return Slot(frozenset(f"{listed}|{plain}".split("|")), text.endswith("?"))


def _ends(slots: Sequence[Slot], words: Sequence[str], start: int) -> list[int]:
    """Return each place at which the slots can end, if they begin at `start`."""
    places = [start]
    for slot in slots:
        after = [n + 1 for n in places if n < len(words) and slot.fits(words[n])]
        places = after + places if slot.optional else after
        if not places:
            break
    return places
