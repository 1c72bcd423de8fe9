"""The Python engine's regular expressions, rewritten so that Java and Android read them alike."""

import re
from itertools import groupby

import regex

from fedkey_models import scoring, text
from fedkey_models.text import announcements, redaction

# The JVM reads \w and \s as ASCII, and Android's ICU as Unicode, so we spell out both classes.
_WORD = r"\p{L}\p{Nl}\p{M}\p{Nd}\p{Pc}\u200c\u200d\u24b6-\u24e9"
_WORD += "\U0001f130-\U0001f149\U0001f150-\U0001f169\U0001f170-\U0001f189"
_SPACE = r"\t-\r\u0085\p{Z}"
_PART = re.compile(r"\\U\w{8}|\\p\{Emoji\w+\}|\(\?P=\w+\)|\(\?P<|\\.|.", re.DOTALL)


def portable(pattern: str) -> str:
    """Rewrite a pattern of the `regex` package for both java.util.regex and ICU."""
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
    """Return each pattern that belongs to no language pack, by name, as Python has it."""
    return {
        "unit": text._UNIT.pattern,
        "styles": text._STYLES.pattern,
        "drawn_as_text": r"[^\p{Emoji_Presentation}\u200d\u20e3\p{Cf}]",
        "skin_tone": r"\p{Emoji_Modifier}",
        "secret_shapes": "|".join(f"(?:{shape})" for shape in redaction._SHAPES),
        "chunk": redaction._CHUNK.pattern,
        "left_over": redaction._LEFT_OVER.pattern,
        "announcer": announcements._ANNOUNCER.pattern,
        "abbreviation": announcements._ABBREVIATION.pattern,
        "line": announcements._LINE.pattern,
        "unfinished": announcements._UNFINISHED.pattern,
        "list_item": announcements._LIST_ITEM.pattern,
        "scored_word": scoring.WORD.pattern.replace(r"[^\W_]", r"[\p{L}\p{N}]"),
    }
