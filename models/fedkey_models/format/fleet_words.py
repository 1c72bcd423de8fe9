"""A release's optional list of words that its fleet voted for and its operator accepted.

Each line has a word as it is written, a space, and the word's share of running text.
"""

from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType

import regex

from fedkey_common.errors import InputError

FLEET_WORDS = "fleet_words.txt"
MAX_WORDS = 20_000
LINE = r"([\p{L}\p{N}][\p{L}\p{N}\p{M}']{0,39}) (0\.00[0-9]{4})"  # so a share is under 1%


@lru_cache(maxsize=2)
def read_fleet_words(data: bytes) -> Mapping[str, float]:
    lines = data.decode(errors="replace").split("\n")[:-1]
    if len(lines) > MAX_WORDS:
        raise InputError(f"it has more than {MAX_WORDS:,} words.")
    shares = {}
    for number, line in enumerate(lines, 1):
        if not ((match := regex.fullmatch(LINE, line)) and float(match[2])):
            raise InputError(f"line {number} must be a word and a share, such as `lah 0.000200`.")
        shares[match[1]] = float(match[2])
    return MappingProxyType(shares)


def write_fleet_words(shares: Mapping[str, float]) -> bytes:
    return "".join(f"{word} {share:.6f}\n" for word, share in sorted(shares.items())).encode()
