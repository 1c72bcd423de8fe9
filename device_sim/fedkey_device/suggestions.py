"""The suggestion strip for the text before the cursor."""

from typing import NamedTuple

from fedkey_models.bundle import Bundle
from fedkey_models.emoji_ranking import offered, ranked
from fedkey_models.layout import Task
from fedkey_models.scoring import SHOWN
from fedkey_models.text import Kind, Unit, emoji_form, normalize, split

CONTEXT_CHARACTERS = 400
SENTENCE_ENDS = ".!?"


class Suggestions(NamedTuple):
    words: list[str]
    emoji: list[str]


def suggest(bundle: Bundle, text: str) -> Suggestions:
    """The next word after a space or a mark; otherwise completions of the last word."""
    text = normalize(text[-CONTEXT_CHARACTERS:])
    units = split(text)
    return Suggestions(_words(bundle, text, units), _emoji(bundle, units))


def _words(bundle: Bundle, text: str, units: list[Unit]) -> list[str]:
    # "don'" is on its way to "don't", although it splits into a word and a mark.
    probe = split(text + "a")[-1] if text.endswith("'") else units[-1] if units else None
    typed = ""
    if probe and probe.end >= len(text) and probe.kind is Kind.GAP:
        return []
    if probe and probe.end >= len(text) and probe.kind is Kind.WORD:
        typed, units = text[probe.start :], [unit for unit in units if unit.start < probe.start]
    lexicon, network = bundle.lexicon, bundle.network(Task.WORD)
    reading = network.read_one(bundle.tokenizer.encode_units(units))
    best = lexicon.likeliest(network, reading, lexicon.starting_with(typed.lower()), SHOWN)
    opens_sentence = not units or (
        units[-1].kind is Kind.MARK and units[-1].text[0] in SENTENCE_ENDS
    )
    return [_capitals(lexicon.spellings[word], typed, opens_sentence) for word in best]


def _capitals(word: str, typed: str, opens_sentence: bool) -> str:
    if sum(map(str.isupper, typed)) > 1 and typed.isupper():
        return word.upper()
    if typed[:1].isupper() or (opens_sentence and not typed):
        return word[0].upper() + word[1:]
    return word


def _emoji(bundle: Bundle, units: list[Unit]) -> list[str]:
    logits = bundle.network(Task.EMOJI).read_one(bundle.tokenizer.encode_units(units)).logits[0]
    if not (units and offered(logits)):
        return []
    return [
        emoji_form(bundle.tokenizer.emoji[n]) for n in ranked(logits, bundle.emoji_prior, SHOWN)
    ]
