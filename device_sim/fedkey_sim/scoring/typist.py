"""A simulated person who retypes messages on the real engine, to score its suggestions.

Several models are taken through a text side by side, word by word. The searches and the steps of
a network that they have in common are then still in the engine's memos.
"""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from fedkey_device.decoder.language_model import PersonalModel
from fedkey_device.decoder.values import Context
from fedkey_device.suggest.cursor import Cursor
from fedkey_device.suggest.emoji import with_word_counts
from fedkey_device.suggest.predictor import Predictor
from fedkey_models.format.layout import Ints
from fedkey_models.inference.emoji_ranking import ranked
from fedkey_models.inference.network import Reading
from fedkey_models.languages import pack_for
from fedkey_models.scoring import MISS, SHOWN, emoji_guesses, words_of
from fedkey_models.text import Kind, count_emoji, normalize, opens_sentence, split

RETYPED_EVERY = 5  # Keystrokes and corrections are measured on every fifth scored message.
MIN_SLIPPED_LENGTH = 4
EXPECTED_AT_ONCE = 32  # words
Ahead = tuple[int, int, list[Reading]]  # what `read_ahead` gives for a word
Keys = Mapping[str, tuple[float, float]]  # the position of each letter's key


class Typing(NamedTuple):
    """How one model did on one person's messages."""

    ranks: list[int]  # of the benchmark's words
    counts: Counter[str]  # in the retyped messages: characters, keystrokes saved and corrections


class Message:
    """A message that is about to be typed."""

    def __init__(self, text: str) -> None:
        self.text, self.units = normalize(text), split(text)
        self.questions = len(words_of(text))
        self.words = [n for n, unit in enumerate(self.units) if unit.kind is Kind.WORD]

    def rank(self, n: int, predictor: Predictor, context: Context) -> int:
        """Return the benchmark's rank for the word that is unit `n`."""
        word = self.units[n].text
        return _rank(predictor, context, word, 0) if words_of(word) == [word] else MISS

    def keys_saved(self, n: int, predictor: Predictor, context: Context) -> int:
        """Return the keystrokes that are saved by picking unit `n` as soon as it is offered.

        Every character costs one keystroke. So does a pick, which also enters the space after it.
        """
        word, spaced = self.units[n].text, self.text.startswith(" ", self.units[n].end)
        useful = range(len(word) + spaced - 1)
        typed = next((k for k in useful if _rank(predictor, context, word, k) < MISS), None)
        return 0 if typed is None else len(useful) - typed

    def typos(self, keys: Keys) -> dict[int, str]:
        """Return a typo of each long word, by its unit. They are seeded by the message's text."""
        rng = random.Random(self.text)
        return {
            n: slip(self.text[unit.start : unit.end], rng, keys)
            for n, unit in enumerate(self.units)
            if unit.kind is Kind.WORD and sum(map(str.isalpha, unit.text)) >= MIN_SLIPPED_LENGTH
        }


def _rank(predictor: Predictor, context: Context, word: str, letters: int) -> int:
    """Return the word's place on the strip once so many of its letters are typed."""
    model = context.model
    if not letters and isinstance(model, PersonalModel) and model.is_outranked(word, SHOWN):
        return MISS
    shown = [each.lower() for each in predictor.decode(word[:letters], context).words]
    return shown.index(word) if word in shown else MISS


def read_ahead(
    predictors: Sequence[Predictor],
    messages: Sequence[Message],
    prefixes: Sequence[list[int]] = (),
    max_tokens: int | None = None,
) -> Iterator[Ahead]:
    """Yield the index of a message, that of a word's unit, and each network's reading before it.

    The messages are read in batches, so the words come in no particular order. The predictors must
    have one tokenizer. A message's prefix stands in place of its start token.
    """
    tokenizer, texts, word_at = predictors[0].bundle.tokenizer, [], []
    for message in messages:
        edges = tokenizer.edges(message.units)
        word_at.append({edges[n]: n for n in message.words})
        texts.append(tokenizer.encode_units(message.units)[: max(word_at[-1], default=-1) + 1])
    for text, prefix in zip(texts, prefixes, strict=False):
        text[:1] = prefix[-1:]
    texts, earlier = [text[:max_tokens] for text in texts], [prefix[:-1] for prefix in prefixes]
    for steps in zip(*(p.network.read_all(texts, earlier) for p in predictors), strict=True):
        live, token, _ = steps[0]
        for row, m in enumerate(live):
            if token in word_at[m]:
                yield m, word_at[m][token], [reading.row(row) for _, _, reading in steps]


def _expected_by(predictors: Sequence[Predictor], words: Iterator[Ahead]) -> Iterator[Ahead]:
    """Yield the words, after telling each predictor of its readings a batch at a time."""
    while batch := list(islice(words, EXPECTED_AT_ONCE)):
        for p, predictor in enumerate(predictors):
            predictor.expect([readings[p] for _, _, readings in batch])
        yield from batch


def type_alone(
    predictors: Sequence[Predictor], texts: Sequence[str], retyped_every: int = RETYPED_EVERY
) -> list[Typing]:
    """Score each predictor on each message by itself. The ranks come in no particular order.

    In a retyped message, autocorrect gets each word as it was typed, and each long word with a
    typo. A change of capitals alone is no replacement.
    """
    messages, keys = list(map(Message, texts)), predictors[0].bundle.language.keys
    typos = {m: messages[m].typos(keys) for m in range(0, len(messages), retyped_every)}
    characters = sum(len(messages[m].text) for m in typos)
    found = [Typing([], Counter(characters=characters)) for _ in predictors]
    for m, n, readings in _expected_by(predictors, read_ahead(predictors, messages)):
        message, before, unit = messages[m], messages[m].units[:n], messages[m].units[n]
        if m not in typos:
            for predictor, reading, (ranks, _) in zip(predictors, readings, found, strict=True):
                ranks.append(message.rank(n, predictor, predictor.context_from(before, reading)))
            continue
        as_typed, typo = Cursor.after(message.text[: unit.end]), typos[m].get(n)
        slipped = Cursor.after(message.text[: unit.start] + typo) if typo else None
        for predictor, reading, (ranks, counts) in zip(predictors, readings, found, strict=True):
            predictor.reader.take(before, reading)  # The cursors then find this context ready.
            context = predictor.context(before, opens_sentence(before))
            ranks.append(message.rank(n, predictor, context))
            counts["saved"] += message.keys_saved(n, predictor, context)
            entered = _replacement(predictor, as_typed) or unit.text
            counts.update(words=1, replaced=entered.lower() != unit.text)
            if typo:
                mended = _replacement(predictor, slipped)  # which also comes first on the strip
                first = (mended or _first_shown(predictor, slipped)).lower() == unit.text
                counts.update(slips=1, first=first)
                counts["mended" if first else "miscorrected"] += bool(mended)
    questions = sum(message.questions for message in messages)
    return [Typing((ranks + [MISS] * questions)[:questions], counts) for ranks, counts in found]


def _replacement(predictor: Predictor, cursor: Cursor | None) -> str | None:
    if cursor and cursor.is_correctable:
        return predictor.replacement(cursor.typed, cursor.context(predictor))
    return None


def _first_shown(predictor: Predictor, cursor: Cursor | None) -> str:
    return next(iter(cursor.decode(predictor, ()).words), "") if cursor else ""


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
