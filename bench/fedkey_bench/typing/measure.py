"""The figures of `fedkey bench typing`. Everything is typed into a `Draft`, as a person types it.

Words are compared without regard to capitals, unless a figure's name says otherwise.
"""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import regex

from fedkey_bench.timing import processor_ms
from fedkey_bench.typing.data import Data, Glide, Word
from fedkey_bench.typing.typist import SLOPPY, Typist
from fedkey_device.draft import Draft
from fedkey_device.keyboard import Field, Keyboard
from fedkey_models.bundle import Bundle

TAPPED_MESSAGES, TIMED_MESSAGES, GLIDED_WORDS, FOREIGN_SENTENCES = 150, 100, 1000, 200
LEANING = (0.2, 0.3)  # the offset of the typist whose aim the keyboard has to learn


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    cases: int


def _share(name: str, outcomes: Sequence[bool]) -> Figure:
    return Figure(name, 100 * sum(outcomes) / max(1, len(outcomes)), "%", len(outcomes))


def _after(keyboard: Keyboard, before: str) -> Draft:
    draft = Draft(keyboard)
    if before:
        draft.paste(before)
    return draft


def _type(draft: Draft, text: str) -> str:
    """Type the text, and return the draft's. A run of letters is one key, which saves time."""
    for key in regex.findall(r"(?s)\p{L}+|.", text):
        draft.type(key)
    return draft.text


def _kept(meant: str, entered: str) -> list[bool]:
    """Return, for each word that was meant, whether the entered text has it in its place."""
    words = meant.split()
    kept = [False] * len(words)
    for start, _, size in SequenceMatcher(
        None, words, entered.split(), False
    ).get_matching_blocks():
        kept[start : start + size] = [True] * size
    return kept


def _right_and_wrong(name: str, entered: Sequence[tuple[Word, str]]) -> Iterator[Figure]:
    right = [text != word.typed and text.lower() == word.meant.lower() for word, text in entered]
    wrong = [text.lower() not in (word.typed.lower(), word.meant.lower()) for word, text in entered]
    yield _share(f"{name}: put right", right)
    yield _share(f"{name}: put wrong", wrong)


def misspellings(bundle: Bundle, data: Data) -> Iterator[Figure]:
    keyboard = Keyboard(bundle=bundle)
    entered = [(word, _type(Draft(keyboard), f"{word.typed} ")[:-1]) for word in data.misspellings]
    yield from _right_and_wrong("Real misspellings, on space", entered)


def typos(bundle: Bundle, data: Data) -> Iterator[Figure]:
    """Each typo is typed after the text before it, and is followed by the next word, if any."""
    keyboard, on_space, later = Keyboard(bundle=bundle), [], []
    for word in data.typos:
        draft = _after(keyboard, word.before)
        entered = _type(draft, f"{word.typed} ")[len(word.before) : -1]
        on_space.append((word, entered))
        if word.after:
            words = _type(draft, f"{word.after} ")[len(word.before) :].split(" ")
            entered = " ".join(words[: entered.count(" ") + 1])
        later.append((word, entered))
    for when, found in (("on space", on_space), ("one word later", later)):
        yield from _right_and_wrong(f"Real typos in sentences, {when}", found)
        single = [(word, text) for word, text in found if " " not in word.typed + word.meant]
        yield from _right_and_wrong(f"Those that are one word for one, {when}", single)


def _changed(keyboard: Keyboard, sentences: Sequence[str]) -> tuple[list[bool], list[bool]]:
    """Return, for each word, whether typing changed its letters, and whether it changed at all."""
    letters, anything = [], []
    for sentence in sentences:
        entered = _type(Draft(keyboard), f"{sentence} ")
        letters += [not kept for kept in _kept(sentence.lower(), entered.lower())]
        anything += [not kept for kept in _kept(sentence, entered)]
    return letters, anything


def correct_words(bundle: Bundle, data: Data, every: int) -> Iterator[Figure]:
    letters, anything = _changed(Keyboard(bundle=bundle), data.correct_sentences[::every])
    yield _share("Correct words replaced", letters)
    yield _share("The same, with changes of capitals such as i to I", anything)


def foreign(bundle: Bundle, data: Data, languages: Sequence[Path]) -> Iterator[Figure]:
    for folder in languages:
        sentences = data.foreign_sentences(folder, FOREIGN_SENTENCES)
        _, anything = _changed(Keyboard(bundle=bundle), sentences)
        yield _share(f"Words changed in {folder.name}", anything)


def _tapped(
    keyboard: Keyboard, typist: Typist, messages: Sequence[str], field: Field = Field.TEXT
) -> tuple[list[bool], list[bool]]:
    """Return, for each word, whether it was hit cleanly, and whether it came out right.

    The typist never mends a word, so the mistakes that remain are the context of later words.
    """
    clean, right = [], []
    for message in messages:
        draft, (keys, touches) = Draft(keyboard, field), typist.tap(f"{message} ")
        for key, touch in zip(keys, touches, strict=True):
            draft.type(key, at=touch)
        clean += _kept(message, keys)
        right += _kept(message.lower(), draft.text.lower())
    return clean, right


def taps(bundle: Bundle, data: Data) -> Iterator[Figure]:
    keyboard = Keyboard(bundle=bundle)
    typist = Typist(keyboard.predictor.decoder.pack.keys, SLOPPY, Random(1))
    clean, right = _tapped(keyboard, typist, data.messages[:TAPPED_MESSAGES])
    yield _share("Sloppy taps: words hit cleanly", clean)
    yield _share("Sloppy taps: words right", right)


def offset(bundle: Bundle, data: Data) -> Iterator[Figure]:
    for field, how in ((Field.INCOGNITO, "without learning it"), (Field.TEXT, "while learning it")):
        keyboard = Keyboard(bundle=bundle)
        typist = Typist(keyboard.predictor.decoder.pack.keys, SLOPPY, Random(3), LEANING)
        _, right = _tapped(keyboard, typist, data.messages[: TAPPED_MESSAGES // 2], field)
        yield _share(f"Taps with an offset: words right {how}", right)


def glides(bundle: Bundle, data: Data) -> Iterator[Figure]:
    """The traces' words have no apostrophes, so apostrophes are not compared."""
    keyboard = Keyboard(bundle=bundle)

    def found(before: str, glide: Glide) -> list[str]:
        draft = _after(keyboard, before)
        draft.glide(glide.points)
        words = [draft.text[len(before) :].strip(), *draft.suggestions.words]
        return [keyboard.predictor.decoder.pack.keys.plain(word.lower()) for word in words]

    alone = [(glide.word, found("", glide)) for glide in data.glides]
    yield _share("Glides alone: first word right", [word == got[0] for word, got in alone])
    yield _share("Glides alone: right word on offer", [word in got for word, got in alone])
    for name, placed in (
        ("in a sentence, each trace alike", data.glides_in_sentences(each=1)),
        ("in running text", data.glides_in_running_text(GLIDED_WORDS)),
    ):
        right = [glide.word == found(before, glide)[0] for before, glide in placed]
        yield _share(f"Glides {name}: first word right", right)


def speed(bundle: Bundle, data: Data) -> Iterator[Figure]:
    """Processor time with everything on: touches, emoji, a full store and a personal mask."""
    keyboard = Keyboard(bundle=bundle)
    keyboard.learn(*data.messages[TIMED_MESSAGES:])
    keyboard.train(seed=0)
    typist = Typist(keyboard.predictor.decoder.pack.keys, SLOPPY, Random(4))
    keystrokes, traces = [], []
    for message in data.messages[:TIMED_MESSAGES]:
        draft = Draft(keyboard)
        for key, touch in zip(*typist.tap(message), strict=True):
            keystrokes.append(processor_ms(partial(draft.type, key, touch)))
    for before, glide in data.glides_in_sentences(each=1):
        traces.append(processor_ms(partial(_after(keyboard, before).glide, glide.points)))
    for name, times in (("One keystroke", keystrokes), ("One glide", traces)):
        yield Figure(f"{name}: median", float(np.median(times)), "ms", len(times))
        yield Figure(f"{name}: 99th percentile", float(np.percentile(times, 99)), "ms", len(times))
