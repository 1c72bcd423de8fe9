"""Where the keyboard adds a space or a full stop, and where it takes its own space away."""

from collections.abc import Collection

import regex

from fedkey_models.text import EMOTICONS

# The space that follows a picked or glided word gives way to these keys.
JOINERS = " \n,!?.;:)]…'’-/”»"
FACES = tuple(face for faces in EMOTICONS.values() for face in faces.split() if face[0] in ":;")
# These patterns are written so that Java reads them alike.
# The end of a text to which a word is joined with no space.
OPEN_END = r"(?:^|[\s(\[/“‘«¿¡—@#-]|(?<![^\s(\[])[\x22'])$"
# The end of a text where a second space gives a full stop. A face such as ":D" is no word.
SENTENCE_END = r"(?<![:;=<]|[:;=]-)[\p{L}\p{N}\p{M}%][\x22')\]”’»]{0,3} $"
_OPEN_END, _SENTENCE_END = (regex.compile(p.replace("$", r"\Z")) for p in (OPEN_END, SENTENCE_END))
_SEEN = 16  # characters; the patterns look no further back


def needs_space(text: str) -> bool:
    """Return whether a word that is added to this text needs a space before it."""
    return not _OPEN_END.search(text[-_SEEN:])


def takes_full_stop(text: str) -> bool:
    """Return whether the text ends in a word and one space."""
    return bool(_SENTENCE_END.search(text[-_SEEN:]))


def joins(text: str, key: str) -> bool:
    """Return whether this key takes the place of the keyboard's own space at the text's end."""
    if key == '"':  # only a closing quote does
        return text.rpartition("\n")[2].count('"') % 2 == 1
    return len(key) == 1 and key in JOINERS


def stands_apart(joined: str, endings: Collection[str]) -> bool:
    """Return whether keys that took the place of a space have turned out to need it.

    A face, a dash and a quotation do. `endings` are those that a word can take, such as `'s`.
    """
    plain = joined.replace("’", "'").lower()
    is_quotation = plain[:1] == "'" and plain[1:].isalpha()
    is_ending = any(ending.startswith(plain) for ending in endings)
    return joined in (*FACES, "- ", "/ ") or (is_quotation and not is_ending)
