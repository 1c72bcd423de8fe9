"""The suggestion strip for the text before the cursor."""

from typing import NamedTuple

from fedkey_device.suggest.emoji import choose_emoji
from fedkey_device.suggest.predictor import Predictor
from fedkey_models.text import Kind, Unit, normalize, opens_sentence, split
from fedkey_models.text.redaction import Typed, hide, secret_spans

CONTEXT_CHARACTERS, CONTEXT_UNITS = 300, 24
MAX_CONTEXT_TOKENS = 48


class Suggestions(NamedTuple):
    """The words and emoji to offer. Each list has its best suggestion first."""

    words: list[str]
    emoji: list[str]
    autocorrect: str | None = None  # replaces `typed` if a space comes next; it is words[0]
    typed: str = ""  # the end of the text that a picked word replaces


def suggest(predictor: Predictor, text: str) -> Suggestions:
    """Suggest the next word after a space or a mark, and otherwise completions and corrections."""
    line = text[-CONTEXT_CHARACTERS:].rpartition("\n")[2].encode(errors="replace").decode()
    plain = normalize(line)
    plain = hide(Typed(plain), secret_spans(plain)).text
    units = split(plain)
    # "don'" is on its way to "don't", although it splits into a word and a mark.
    last = split(plain + "a")[-1] if plain.endswith("'") else units[-1] if units else None
    typed, context = "", units
    if last and last.end >= len(plain) and last.kind is Kind.GAP:
        return Suggestions([], [])
    if last and last.end >= len(plain) and last.kind is Kind.WORD:
        typed, context = plain[last.start :], [u for u in units if u.start < last.start]
    opens, place = opens_sentence(context), predictor.place(_recent(predictor, context))
    words = predictor.words(place, typed.lower())
    sure = predictor.correction(place, typed.lower()) if _correctable(plain, typed, opens) else None
    if sure:
        words = [sure, *(word for word in words if word != sure)][: len(words) or 1]
    words = [_capitals(word, typed, opens) for word in words]
    finished = units and (not typed or predictor.is_spelt_right(typed.lower()))
    emoji = choose_emoji(predictor, _recent(predictor, units), text) if finished else []
    return Suggestions(words, emoji, words[0] if sure else None, _as_given(line, typed))


def _recent(predictor: Predictor, units: list[Unit]) -> list[Unit]:
    """Return the last units, as many as the models read for context."""
    units = units[-CONTEXT_UNITS:]
    edges = predictor.bundle.tokenizer.edges(units)
    return [
        u for u, edge in zip(units, edges, strict=False) if edges[-1] - edge <= MAX_CONTEXT_TOKENS
    ]


def _correctable(text: str, typed: str, opens: bool) -> bool:
    """Return False for a name, an abbreviation, a quotation's end, a tag, a path or a compound."""
    attached = text.removesuffix(typed)[-1:].strip(" \t\"'([") or typed.endswith("'")
    return bool(typed) and not attached and (typed[1:] if opens else typed).islower()


def _capitals(word: str, typed: str, opens: bool) -> str:
    """Return the word with the capitals that were typed, or that a new sentence needs."""
    if sum(map(str.isupper, typed)) > 1 and typed.isupper():
        return word.upper()
    if (typed[:1].isupper() or (opens and not typed)) and word.islower():
        return word[0].upper() + word[1:]
    return word


def _as_given(line: str, typed: str) -> str:
    """Return the end of the line as it was given, before it was normalised to `typed`."""
    endings = (line[n:] for n in range(len(line), -1, -1))
    return next((ending for ending in endings if normalize(ending) == typed), typed)
