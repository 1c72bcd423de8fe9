"""The decoder's part of a language pack as JSON, which the Java engine's `Pack` class reads."""

import math

import numpy as np

from fedkey_android.resources.patterns import portable
from fedkey_device.decoder.pack import Pack
from fedkey_device.decoder.search.costs import IMPOSSIBLE, Costs
from fedkey_device.decoder.search.spelling import Slips
from fedkey_device.decoder.touch.keys import Keys
from fedkey_models.languages import Language


def describe_decoder(language: Language) -> dict[str, object]:
    pack = Pack.load(language)
    return {
        "keys": _keys(pack.keys),
        "slips": _slips(Slips(pack.keys, pack.vowels, pack.rules)),
        "possessives": pack.possessives,
        "slang": sorted(pack.slang),
        "foreign": sorted(pack.foreign),
        "ordinary": sorted(pack.ordinary),
        "confusions": pack.confusions,
        "misspellings": pack.misspellings,
        "loanwords": pack.loanwords,
        "names": {" ".join(words): spellings for words, spellings in pack.names.items()},
        "pronunciation": {
            "rules": portable(pack.pronunciation._pattern.pattern),
            "sounds": pack.pronunciation._sounds,
        },
        "abbreviations": sorted(pack.abbreviations),
        "endings": sorted(pack.endings),
        "weights": pack.weights.to_json(),
    }


def _keys(keys: Keys) -> dict[str, object]:
    return {
        "letters": keys.letters,
        "alphabet": keys.alphabet,
        "plain": list(map(keys.plain, keys.alphabet)),
        "centres": keys.centres.tolist(),
        "key_of": keys.key_of.tolist(),
        "space_left": keys.on_space_bar(-math.inf),
        "space_right": keys.on_space_bar(math.inf),
    }


def _slips(slips: Slips) -> dict[str, object]:
    return {
        "one_for_one": slips.one_for_one.tolist(),
        "missing": slips.missing.tolist(),
        "stray": slips.stray.tolist(),
        "by_aim": slips.by_aim.tolist(),
        "neighbours": [np.flatnonzero(row).tolist() for row in slips.neighbours],
        "one_for_two": _possible(slips.one_for_two),
        "two_for_one": _possible(slips.two_for_one),
        "two_for_two": [
            [*typed, *rule] for typed, rules in slips.two_for_two.items() for rule in rules
        ],
    }


def _possible(table: Costs) -> list[list[int]]:
    """Return the indices and the cost of each edit that is possible."""
    return [[*map(int, at), int(table[*at])] for at in np.argwhere(table < IMPOSSIBLE)]
