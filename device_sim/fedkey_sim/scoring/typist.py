"""A simulated person who retypes messages on the real engine, to score its suggestions."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from fedkey_device.decoder.values import Context, Decoding
from fedkey_device.suggest.cursor import Cursor
from fedkey_device.suggest.emoji import with_word_counts
from fedkey_device.suggest.predictor import Predictor
from fedkey_models.format.layout import Ints
from fedkey_models.inference.emoji_ranking import ranked
from fedkey_models.languages import pack_for
from fedkey_models.scoring import MISS, SHOWN, emoji_guesses, words_of
from fedkey_models.text import Kind, Unit, count_emoji, normalize, split

MIN_SLIPPED_LENGTH = 4
Keys = Mapping[str, tuple[float, float]]  # the position of each letter's key


def _places(predictor: Predictor, messages: Sequence[str]) -> Iterator[tuple[str, Unit, Context]]:
    """Yield each word with its message and the context before it, in no particular order."""
    tokenizer, units = predictor.bundle.tokenizer, list(map(split, messages))
    unit_at = [{edge: n for n, edge in enumerate(tokenizer.edges(us)[:-1])} for us in units]
    texts = [tokenizer.encode_units(us)[:-1] for us in units]
    for live, token, reading in predictor.network.read_all(texts):
        for row, m in enumerate(live):
            n = unit_at[m].get(token)
            if n is not None and units[m][n].kind is Kind.WORD:
                yield (
                    messages[m],
                    units[m][n],
                    predictor.context_from(units[m][:n], reading.row(row)),
                )


def _shown(predictor: Predictor, place: Context, typed: str) -> list[str]:
    return [word.lower() for word in predictor.decode(typed, place).words]


def next_word_ranks(predictor: Predictor, messages: Sequence[str]) -> Ints:
    """Return the benchmark's rank for each word, in no particular order."""
    ranks = np.full(sum(len(words_of(message)) for message in messages), MISS)
    for n, (_, unit, place) in enumerate(
        found
        for found in _places(predictor, messages)
        if words_of(found[1].text) == [found[1].text]
    ):
        if unit.text in (shown := _shown(predictor, place, "")):
            ranks[n] = shown.index(unit.text)
    return ranks


def keystrokes(predictor: Predictor, messages: Sequence[str]) -> Counter[str]:
    """Count the characters, and the keystrokes that picking suggestions saves.

    Every character costs one keystroke. So does a pick, which also enters the space after its word.
    """
    counts = Counter(characters=sum(len(normalize(message)) for message in messages))
    for message, unit, place in _places(predictor, messages):
        word, spaced = unit.text, normalize(message)[unit.end : unit.end + 1] == " "
        useful = range(len(word) + spaced - 1)
        typed = next((n for n in useful if word in _shown(predictor, place, word[:n])), None)
        counts["saved"] += 0 if typed is None else len(useful) - typed
    return counts


def slip(word: str, rng: random.Random, keys: Keys | None = None) -> str:
    """Return the word with one typo, whose kind is drawn evenly from those that the word allows.

    `keys` is the key layout, by default the English one.
    """
    keys = keys or pack_for().keys
    letters = [n for n, letter in enumerate(word) if letter != "'"]
    kinds = [
        [word[:n] + key + word[n + 1 :] for n in letters for key in _around(word[n], keys)],
        [word[:n] + word[n + 1] + word[n] + word[n + 2 :] for n in letters if n + 1 in letters],
        [word[:n] + word[n] + word[n:] for n in letters],
        [word[:n] + word[n + 1 :] for n in letters],
        [word.replace("'", "", 1)],
    ]
    kinds = [[typo for typo in kind if typo != word] for kind in kinds]
    return rng.choice(rng.choice([kind for kind in kinds if kind]))


def _around(letter: str, keys: Keys) -> list[str]:
    x, y = keys.get(letter, (-9, -9))
    return [key for key, (a, b) in keys.items() if abs(a - x) <= 1 and abs(b - y) <= 1]


def _decoded(predictor: Predictor, text: str) -> Decoding:
    cursor = Cursor.after(text)
    return cursor.decode(predictor, ()) if cursor else Decoding([])


def corrections(predictor: Predictor, messages: Sequence[str]) -> Counter[str]:
    """Count what autocorrect does to each word as typed, and to each long word with a typo.

    A change of capitals alone is no replacement. The typos are seeded by the message's text, so
    every model gets the same ones.
    """
    counts, keys = Counter[str](), predictor.bundle.lexicon.language.keys
    for message in map(normalize, messages):
        rng = random.Random(message)
        for unit in (unit for unit in split(message) if unit.kind is Kind.WORD):
            counts["words"] += 1
            entered = _decoded(predictor, message[: unit.end]).replacement or unit.text
            counts["replaced"] += entered.lower() != unit.text
            if sum(map(str.isalpha, unit.text)) >= MIN_SLIPPED_LENGTH:
                typo = slip(message[unit.start : unit.end], rng, keys)
                found = _decoded(predictor, message[: unit.start] + typo)
                first = [word.lower() for word in found.words[:1]] == [unit.text]
                counts.update(slips=1, first=first)
                counts["mended" if first else "miscorrected"] += bool(found.replacement)
    return counts


def personal_emoji_ranks(predictor: Predictor, messages: Sequence[str]) -> Ints:
    """Return each emoji's rank for a device that has learnt only the earlier messages' emoji."""
    bundle, uses = predictor.bundle, Counter[str]()
    guesses = emoji_guesses(bundle, messages)
    logits, first = guesses.logits.copy(), 0
    for message in messages:
        for n in range(first, first := first + count_emoji(message)):
            logits[n] = with_word_counts(bundle, logits[n], uses)
        uses.update(unit.text for unit in split(message) if unit.kind is Kind.EMOJI)
    return guesses._replace(guesses=ranked(logits, bundle.emoji_prior, SHOWN)).ranks
