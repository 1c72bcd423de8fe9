"""Language packs: what the keyboard knows about a language, apart from its models.

A pack is a folder beside this file, named by the language's code. It ships with the program, and a
bundle's manifest selects it. Only `language.json` is required. The other files have one entry on
each line.

- `language.json`: the rows of letter keys, the vowels and the possessive endings, and optionally
  the ends of the space bar and the accented letters that have no key.
- `decoder/`: rules and word lists for correction, which `fedkey_device.decoder.pack` describes.
- `long_press.txt`: a letter, followed by what a long press on its key offers on Android.
- `offensive.txt`: regular expressions for words that are offered only if the person allows them.
- `emoji_names.txt`: an emoji, followed by its names. `_` joins the words of a longer name.
- `emoji_phrases.txt`: everyday names and exclamations, with their emoji (see `phrases.py`).
- `emoji_tact.txt`: the phrases of bad news and of negation, which hold emoji back.
- `guard.txt`: messages on which the aggregator checks that a new model has not got worse.
- `secrets.txt`: regular expressions for secrets that show by the language's own words. People mix
  languages, so the patterns of every pack apply, whichever bundle is in use.
"""

import json
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import regex

from fedkey_common.errors import InputError
from fedkey_models.languages.emoji_rules import EmojiRules
from fedkey_models.languages.phrases import sections

DEFAULT = "en"
OBSCENE_EMOJI = ("🖕", "🍆")  # in every language
SPACE_BAR = (2.5, 8.5)  # its ends in key widths, unless the pack gives them
_PACKS, _DESCRIPTION = Path(__file__).parent, "language.json"


class Row(NamedTuple):
    """A row of letter keys. Its indent is measured in key widths."""

    indent: float
    letters: str


class Language:
    """One language pack. Each of its optional files is read when it is first needed."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.code = folder, folder.name
        path = folder / _DESCRIPTION
        try:
            given = json.loads(path.read_bytes())
            self.rows = tuple(Row(float(indent), letters) for indent, letters in given["rows"])
            left, right = given.get("space_bar", SPACE_BAR)
            self.space_bar = float(left), float(right)
            self.accented: str = given.get("accented", "")
            self.vowels: str = given["vowels"]
            self.possessives: tuple[str, ...] = tuple(given["possessives"])
        except KeyError as error:
            raise InputError(f"{path}: the field {error} is missing.") from None
        except (TypeError, ValueError) as error:
            raise InputError(f"{path}: {error}.") from None

    def lines(self, name: str) -> list[str]:
        """Return the lines of one of the pack's files, or none if the pack has no such file."""
        path = self.folder / name
        text = path.read_text("utf-8-sig") if path.exists() else ""
        return [line.strip() for line in text.splitlines() if line.strip()]

    @cached_property
    def keys(self) -> Mapping[str, tuple[float, int]]:
        """Map each letter to its key's distance from the left, in key widths, and to its row."""
        return {
            letter: (row.indent + column, number)
            for number, row in enumerate(self.rows)
            for column, letter in enumerate(row.letters)
        }

    @cached_property
    def emoji_names(self) -> Mapping[str, str]:
        """Map each name to its emoji."""
        rows = map(str.split, self.lines("emoji_names.txt"))
        return {word: emoji for emoji, *words in rows for word in words}

    @cached_property
    def emoji_rules(self) -> EmojiRules:
        phrases, tact = (sections(self.lines(f"emoji_{it}.txt")) for it in ("phrases", "tact"))
        return EmojiRules(self.emoji_names, phrases, tact)

    @property
    def guard(self) -> Path:
        """Return the file of guard text. A pack without one uses the default pack's."""
        own = self.folder / "guard.txt"
        return own if own.exists() else _PACKS / DEFAULT / own.name

    @cached_property
    def offensive(self) -> regex.Pattern[str]:
        """Return a pattern that matches the whole of an offensive word or emoji."""
        words = "|".join((*self.lines("offensive.txt"), *OBSCENE_EMOJI))
        endings = "|".join(map(regex.escape, self.possessives))
        return regex.compile(f"(?:{words})(?:{endings})?")

    def is_offensive(self, word: str) -> bool:
        """Return whether a word in lower case, or a bare emoji, is offensive."""
        return bool(self.offensive.fullmatch(word))

    def stem(self, word: str) -> str:
        """Return the word without its possessive ending, if it has one."""
        return word.removesuffix(next(filter(word.endswith, self.possessives), ""))


@cache
def installed() -> Mapping[str, Language]:
    """Return every pack that ships with the program, by its code."""
    folders = sorted(path.parent for path in _PACKS.glob(f"*/{_DESCRIPTION}"))
    return {folder.name: Language(folder) for folder in folders}


def pack_for(code: str = DEFAULT) -> Language:
    """Return the pack for a code such as `es-MX`, or else for `es`, or else the default pack."""
    packs = installed()
    return packs.get(code) or packs.get(regex.split("[-_]", code)[0]) or packs[DEFAULT]


def secret_patterns() -> list[str]:
    """Return the secret patterns of all packs."""
    return [pattern for pack in installed().values() for pattern in pack.lines("secrets.txt")]
