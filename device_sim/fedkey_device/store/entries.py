"""The words and text shortcuts that a person has entered by hand."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

import regex

from fedkey_common.errors import InputError
from fedkey_device.store.forgetting import forgotten_spans
from fedkey_models.text import MAX_WORD_LENGTH, Kind, normalize, split

MAX_ENTRIES = 5_000  # words and shortcuts together
MAX_PHRASE = 500  # characters
# A shortcut holds no key that ends a word, and has no quote, bracket or stop at either end.
SHORTCUT = r"(?!['(\[])[^\s\p{C}\p{So},!?\x22]+(?<![.;:)\]'])"


@dataclass(frozen=True)
class Entries:
    words: Mapping[str, str] = field(default_factory=dict)  # each spelling, by its lower case
    shortcuts: Mapping[str, str] = field(default_factory=dict)  # each phrase, by its shortcut

    def __post_init__(self) -> None:
        if len(self.words) + len(self.shortcuts) > MAX_ENTRIES:
            raise InputError(f"a keyboard holds at most {MAX_ENTRIES:,} added words and shortcuts.")

    def with_words(self, words: Iterable[str]) -> "Entries":
        spellings = [normalize(word).strip() for word in words]
        for word in spellings:
            if [(u.kind, u.end - u.start) for u in split(word)] != [(Kind.WORD, len(word))]:
                raise InputError(
                    "only single words can be added. Give each word separately, or add a shortcut "
                    "for a phrase."
                )
        return replace(self, words={**self.words, **{word.lower(): word for word in spellings}})

    def with_shortcut(self, shortcut: str, phrase: str) -> "Entries":
        shortcut, phrase = normalize(shortcut).strip().lower(), phrase.strip()
        if len(shortcut) > MAX_WORD_LENGTH or not regex.fullmatch(SHORTCUT, shortcut):
            raise InputError(
                f"a shortcut has 1 to {MAX_WORD_LENGTH} characters, and no space, emoji or mark "
                "that ends a word."
            )
        if not 0 < len(phrase) <= MAX_PHRASE or regex.search(r"[\p{Cc}\p{Cs}]", phrase):
            raise InputError(f"a shortcut's phrase is one line of 1 to {MAX_PHRASE} characters.")
        return replace(self, shortcuts={**self.shortcuts, shortcut: phrase})

    def without(self, names: Iterable[str]) -> "Entries":
        """Remove the added words and the shortcuts that have these names."""
        gone = {normalize(name).strip().lower() for name in names}
        if missing := gone - self.words.keys() - self.shortcuts.keys():
            raise InputError(f"{min(missing)!r} is neither an added word nor a shortcut.")
        return self._keeping(lambda name, _: name not in gone)

    def forgetting(self, is_forgotten: Callable[[str], bool]) -> "Entries":
        """Remove every entry that holds a forgotten word."""
        return self._keeping(lambda name, text: not forgotten_spans(f"{name} {text}", is_forgotten))

    def encode(self) -> bytes:
        return json.dumps([self.words, self.shortcuts], ensure_ascii=False).encode()

    @classmethod
    def decode(cls, data: bytes) -> "Entries":
        return cls(*json.loads(data))

    def _keeping(self, is_kept: Callable[[str, str], bool]) -> "Entries":
        words, shortcuts = (
            {name: text for name, text in entries.items() if is_kept(name, text)}
            for entries in (self.words, self.shortcuts)
        )
        return Entries(words, shortcuts)
