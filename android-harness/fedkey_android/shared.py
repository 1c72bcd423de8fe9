"""Writes what the Java engine takes from the Python one: python -m fedkey_android.shared FOLDER

Constants, patterns, word lists and the base bundle have one source, so the two cannot drift.
"""

import json
import re
import sys
from itertools import groupby
from pathlib import Path
from typing import Any

import regex

from fedkey_device import (
    client,
    contribution,
    dating,
    device,
    draft,
    emoji,
    forgetting,
    habits,
    personal,
    pinning,
    predictor,
    store,
    suggestions,
)
from fedkey_models import (
    announcements,
    batches,
    bundle,
    discretion,
    emoji_ranking,
    lexicon,
    local_training,
    redaction,
    scoring,
    slips,
    steps,
    text,
    tokenizer,
)
from fedkey_protocol import enrolment, graph, messages, shamir, vectors
from fedkey_protocol.rules import RULES, clipped, floats, signed

MODULES = (
    *(client, device, emoji, habits, personal, pinning, predictor, store, suggestions),
    *(batches, bundle, emoji_ranking, lexicon, local_training, redaction, scoring, slips),
    *(draft, steps, text, tokenizer, enrolment, graph, messages, shamir, vectors, floats, signed),
    *(clipped, contribution, dating, discretion, forgetting),
)
# The JVM reads \w and \s as ASCII, and Android's ICU as Unicode, so both are spelt out.
_WORD = r"\p{L}\p{Nl}\p{M}\p{Nd}\p{Pc}\u200c\u200d\u24b6-\u24e9"
_WORD += "\U0001f130-\U0001f149\U0001f150-\U0001f169\U0001f170-\U0001f189"
_SPACE = r"\t-\r\u0085\p{Z}"
_PART = re.compile(r"\\U\w{8}|\\p\{Emoji\w+\}|\(\?P=\w+\)|\(\?P<|\\.|.", re.DOTALL)


def portable(pattern: str) -> str:
    """A pattern of the `regex` package, as both java.util.regex and ICU read it."""
    parts, in_class = [], False
    for part in _PART.findall(pattern):
        in_class = part == "[" or (in_class and part != "]")
        if members := _members(part):
            part = members if in_class else f"[{members}]"
        elif in_class and part in ":&":  # which ICU could read as [:name:] or an intersection
            part = "\\" + part
        elif part == r"\S":
            part = f"[^{_SPACE}]"
        elif part == r"\Z":
            part = r"\z"
        elif part.startswith(r"\U"):
            part = chr(int(part[2:], 16))
        elif part.startswith("(?P"):
            part = "(?<" if part == "(?P<" else rf"\k<{part[4:-1]}>"
        parts.append(part)
    return "".join(parts)


def _members(part: str) -> str | None:
    if not part.startswith(r"\p{Emoji"):  # which Java 17 and older phones lack
        return {r"\w": _WORD, r"\s": _SPACE}.get(part)
    found = map(ord, regex.findall(part, "".join(map(chr, range(0x2000, 0x20000)))))
    runs = ([c for _, c in run] for _, run in groupby(enumerate(found), lambda p: p[1] - p[0]))
    return "".join(f"{chr(run[0])}-{chr(run[-1])}" for run in runs)


def patterns() -> dict[str, str]:
    """As Python has them."""
    return {
        "unit": text._UNIT.pattern,
        "styles": text._STYLES.pattern,
        "drawn_as_text": r"[^\p{Emoji_Presentation}\u200d\u20e3\p{Cf}]",
        "skin_tone": r"\p{Emoji_Modifier}",
        "offensive": lexicon._OFFENSIVE.pattern,
        "secret": redaction._SECRET.pattern,
        "chunk": redaction._CHUNK.pattern,
        "left_over": redaction._LEFT_OVER.pattern,
        "announcer": announcements._ANNOUNCER.pattern,
        "abbreviation": announcements._ABBREVIATION.pattern,
        "line": announcements._LINE.pattern,
        "unfinished": announcements._UNFINISHED.pattern,
        "list_item": announcements._LIST_ITEM.pattern,
        "scored_word": scoring.WORD.pattern.replace(r"[^\W_]", r"[\p{L}\p{N}]"),
    }


def constants() -> dict[str, Any]:
    """Each module's public constants that JSON can hold, and what is derived from its files."""
    found = {
        f"{module.__name__.rpartition('.')[2]}.{name}": value
        for module in MODULES
        for name, value in vars(module).items()
        if name.isupper() and not name.startswith("_") and _is_plain(value)
    }
    found |= {f"patterns.{name}": portable(pattern) for name, pattern in patterns().items()}
    return found | {
        "announcements.FOLDED": {chr(code): it for code, it in announcements._FOLDED.items()},
        "emoji.NAMES": emoji.names(),
        "predictor.CORRECTED_LENGTHS": list(predictor.CORRECTED_LENGTHS),
        "shamir.PRIME": str(shamir.PRIME),
        "text.EMOJI_OF": text._EMOJI_OF,
        "text.PLAIN": {chr(sign): plain for sign, plain in text._PLAIN.items()},
        "vectors.COUNTS": vectors.Counts._fields,
        "rules": {name: {"largest": it.largest, "pull": it.pull} for name, it in RULES.items()},
    }


def _is_plain(value: object) -> bool:
    if isinstance(value, dict | tuple):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return isinstance(value, int | float | str)


def write(folder: Path) -> None:
    bundle.Bundle.load().save(folder / "base")
    (folder / "constants.json").write_text(json.dumps(constants()))


if __name__ == "__main__":
    write(Path(sys.argv[1]))
