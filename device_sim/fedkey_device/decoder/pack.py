"""What the decoder knows of one language, read from the language pack's `decoder` folder.

- `sounds.txt`: spellings that sound alike. A line has the letters meant, the letters typed and the
  cost in nats. Each side has at most two letters, and `_` stands for none.
- `typos.txt`: more such rules, learnt from real typos.
- `pronunciation.txt`: on each line, a regular expression for some letters, and their sound.
- `misspellings.txt`: on each line, a misspelling that is always replaced, and what is meant.
- `loanwords.txt`: words that are right with their accents and without.
- `slang.txt`: words that are never corrected, although no word list need hold them.
- `abbreviations.txt`: more such words, after which a dot ends no sentence.
- `foreign.txt`, `foreign_written.txt`: common words of other languages.
- `ordinary.txt`: words that get no capital by themselves, although the word list gives them one.
- `names.txt`: on each line, two words that take capitals together, with `|` between choices.
- `confusions.txt`: on each line, real words that people write for one another.
- `contractions.txt`: words that are nearly always meant when their apostrophe is left out.
- `weights.json`: the tuned weights. A pack without them uses the English ones.

Every file is optional. In the text files, a line that starts with `#` is a comment.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from fedkey_common.errors import InputError
from fedkey_common.jsonl import read_lines
from fedkey_device.decoder.evidence import Evidence, TapWeights
from fedkey_device.decoder.search.glide import GlideWeights
from fedkey_device.decoder.search.spelling import Rule
from fedkey_device.decoder.sounds import Pronunciation
from fedkey_device.decoder.touch.keys import Keys
from fedkey_models.languages import Language, pack_for

FOLDER, WEIGHTS = "decoder", "weights.json"
NOTHING, NUMBER = "_", "#"


class Weights(NamedTuple):
    keys: TapWeights  # for a word of which only the letters are known
    touches: TapWeights  # for a word of which the touch points are known too
    glide: GlideWeights

    @classmethod
    def from_json(cls, given: Any) -> "Weights":
        def numbers(named: Any) -> dict[str, float]:
            return {name: float(value) for name, value in dict(named).items()}

        keys, touches = (
            TapWeights(*(Evidence(**numbers(given[mode][step])) for step in TapWeights._fields))
            for mode in ("keys", "touches")
        )
        return cls(keys, touches, GlideWeights(**numbers(given["glide"])))

    def to_json(self) -> dict[str, Any]:
        """Return what `from_json` reads. Evidence with no weight is left out."""

        def steps(weights: TapWeights) -> dict[str, dict[str, float]]:
            return {
                step: {name: value for name, value in evidence._asdict().items() if value}
                for step, evidence in weights._asdict().items()
            }

        return {
            "keys": steps(self.keys),
            "touches": steps(self.touches),
            "glide": self.glide._asdict(),
        }


@dataclass(frozen=True)
class Pack:
    keys: Keys
    vowels: str
    possessives: tuple[str, ...]
    rules: tuple[Rule, ...]
    slang: frozenset[str]
    foreign: frozenset[str]
    ordinary: frozenset[str]
    confusions: Mapping[str, tuple[str, ...]]  # for each word, the others on its line
    misspellings: Mapping[str, str]  # with the contractions, by their plain letters
    loanwords: Mapping[str, str]  # by their plain letters
    names: Mapping[tuple[str, str], tuple[str, str]]  # the spellings, by their lower case
    pronunciation: Pronunciation
    abbreviations: frozenset[str]
    endings: frozenset[str]  # the possessive endings, and those of the contractions
    weights: Weights

    @classmethod
    def load(cls, language: Language) -> "Pack":
        path, folder = language.folder / "language.json", language.folder / FOLDER
        try:
            keys = Keys(language.rows, language.space_bar, language.accented)
            path = folder / WEIGHTS
            path = path if path.exists() else pack_for().folder / FOLDER / WEIGHTS
            weights = Weights.from_json(json.loads(path.read_bytes()))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}.") from None
        except KeyError as error:
            raise InputError(f"{path}: the field {error} is missing.") from None
        except (TypeError, ValueError) as error:
            raise InputError(f"{path}: {error}.") from None

        def lines(name: str) -> list[list[str]]:
            return [words for _, words in _lines(folder / f"{name}.txt")]

        def lower(*names: str) -> frozenset[str]:
            return frozenset(w.lower() for name in names for words in lines(name) for w in words)

        def by_plain(name: str) -> dict[str, str]:
            return {keys.plain(word.lower()): word for words in lines(name) for word in words}

        contractions, names = by_plain("contractions"), _names(folder / "names.txt")
        endings = {word[word.index("'") :] for word in contractions.values() if "'" in word}
        doubtful = {word for (_, word), (first, _) in names.items() if first.islower()}
        return cls(
            keys=keys,
            vowels=language.vowels,
            possessives=language.possessives,
            rules=(*_rules(folder / "sounds.txt", keys), *_rules(folder / "typos.txt", keys)),
            slang=lower("slang", "abbreviations"),
            foreign=lower("foreign", "foreign_written"),
            ordinary=lower("ordinary") | doubtful,
            confusions={
                word: tuple(other for other in words if other != word)
                for words in lines("confusions")
                for word in words
            },
            misspellings=contractions
            | {words[0]: " ".join(words[1:]) for words in lines("misspellings") if words[1:]},
            loanwords=by_plain("loanwords"),
            names=names,
            pronunciation=_pronunciation(folder / "pronunciation.txt"),
            abbreviations=lower("abbreviations"),
            endings=frozenset(endings).union(language.possessives),
            weights=weights,
        )

    def name(self, previous: str, word: str) -> tuple[str, str] | None:
        """Return the spellings of two words, if the pack says that they take capitals together."""
        return self.names.get((previous.lower(), NUMBER if word[:1].isdigit() else word.lower()))


def _lines(path: Path) -> list[tuple[int, list[str]]]:
    lines = read_lines(path) if path.exists() else ()
    return [(number, line.split()) for number, line in lines if not line.startswith("#")]


def _pairs(path: Path) -> list[tuple[str, str]]:
    pairs = []
    for number, fields in _lines(path):
        if len(fields) != 2:
            raise InputError(f"{path}, line {number}: expected two fields, with a space between.")
        pairs.append((fields[0], fields[1]))
    return pairs


def _names(path: Path) -> dict[tuple[str, str], tuple[str, str]]:
    return {
        (first.lower(), second.lower()): (first, second)
        for firsts, seconds in _pairs(path)
        for first, second in product(firsts.split("|"), seconds.split("|"))
    }


def _pronunciation(path: Path) -> Pronunciation:
    try:
        return Pronunciation([(letters, sound.strip(NOTHING)) for letters, sound in _pairs(path)])
    except re.error as error:
        raise InputError(f"{path}: {error}.") from None


def _rules(path: Path, keys: Keys) -> list[Rule]:
    rules = []
    for number, fields in _lines(path):
        try:
            meant, typed, cost = fields
            rule = Rule(meant.strip(NOTHING), typed.strip(NOTHING), float(cost))
            rule.check(keys)
        except ValueError:
            raise InputError(
                f"{path}, line {number}: expected the letters meant, the letters typed and a cost "
                f"above 0. A side has one or two letters of the alphabet, or is {NOTHING} "
                "opposite one letter."
            ) from None
        rules.append(rule)
    return rules
