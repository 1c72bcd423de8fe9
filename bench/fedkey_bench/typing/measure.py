"""The decoder's figures. Words are compared without regard to capitals, unless a row says so."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from fedkey_bench.typing.data import Data, Glide, Word
from fedkey_bench.typing.typist import CAREFUL, SLOPPY, Engine, Typist
from fedkey_device.decoder.touches import Touches

TAPPED_WORDS, GLIDED_WORDS, TIMED_WORDS, FOREIGN_SENTENCES = 5000, 2000, 800, 200
EXTRA_WORDS = 500
LEANING = (0.2, 0.3)  # the offset of the typist whose aim the decoder has to learn


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    cases: int


def _share(name: str, outcomes: Sequence[bool]) -> Figure:
    return Figure(name, 100 * sum(outcomes) / max(1, len(outcomes)), "%", len(outcomes))


def _entered(engine: Engine, word: Word, touches: Touches = ()) -> str:
    return engine.decoder.correction(word.typed, engine.context(word.before), touches) or word.typed


def _revised(engine: Engine, word: Word, entered: str) -> str:
    return engine.decoder.revision(entered, word.after, engine.context(word.before)) or entered


def _right_and_wrong(name: str, entered: Sequence[tuple[Word, str]]) -> Iterator[Figure]:
    right = [text != word.typed and text.lower() == word.meant.lower() for word, text in entered]
    wrong = [text.lower() not in (word.typed.lower(), word.meant.lower()) for word, text in entered]
    yield _share(f"{name}: put right", right)
    yield _share(f"{name}: put wrong", wrong)


def spelling(engine: Engine, data: Data) -> Iterator[Figure]:
    entered = [(word, _entered(engine, word)) for word in data.misspellings]
    yield from _right_and_wrong("Real misspellings", entered)
    on_space = [(word, _entered(engine, word)) for word in data.typos]
    later = [(word, _revised(engine, word, text)) for word, text in on_space]
    for when, entered in (("on space", on_space), ("one word later", later)):
        yield from _right_and_wrong(f"Real typos in sentences, {when}", entered)
        single = [(word, text) for word, text in entered if " " not in word.typed + word.meant]
        yield from _right_and_wrong(f"Those that are one word for one, {when}", single)


def correct_words(engine: Engine, data: Data, every: int) -> Iterator[Figure]:
    on_space, later, capitals = [], [], []
    for word in data.correct_words[::every]:
        entered = _entered(engine, word)
        on_space.append(entered.lower() != word.typed.lower())
        later.append(_revised(engine, word, entered).lower() != word.typed.lower())
        capitals.append(entered != word.typed and not on_space[-1])
    yield _share("Correct words replaced, on space", on_space)
    yield _share("Correct words replaced, one word later", later)
    yield _share("Correct words whose capitals changed, as in i to I", capitals)


def foreign(engine: Engine, data: Data, languages: Sequence[Path]) -> Iterator[Figure]:
    for folder in languages:
        words = data.foreign_words(folder, FOREIGN_SENTENCES)
        yield _share(
            f"Words replaced in {folder.name}", [_entered(engine, w) != w.typed for w in words]
        )


def taps(engine: Engine, data: Data) -> Iterator[Figure]:
    """Each word is decoded after the true text before it."""
    keys, words = engine.decoder.pack.keys, data.chat[:TAPPED_WORDS]
    sloppy, careful = Typist(keys, SLOPPY, Random(1)), Typist(keys, CAREFUL, Random(2))
    clean, right, harmed = [], [], []
    for word in words:
        typed, touches = sloppy.tap(word.meant)
        clean.append(typed == word.meant)
        entered = _entered(engine, word._replace(typed=typed), touches)
        right.append(entered.lower() == word.meant.lower())
        entered = _entered(engine, word, careful.tap_exactly(word.meant).touches)
        harmed.append(keys.plain(entered.lower()) != keys.plain(word.meant.lower()))
    yield _share("Sloppy taps: words hit cleanly", clean)
    yield _share("Sloppy taps: words right", right)
    yield _share("Careful taps: words whose letters changed, the chat's own typos too", harmed)


def offset(engine: Engine, data: Data) -> Iterator[Figure]:
    """The offset is learnt from the decoder's own output, with no word put right by hand."""
    fixed = learning = engine.decoder
    typist, before, after = Typist(fixed.pack.keys, SLOPPY, Random(3), LEANING), [], []
    for word in data.chat[: TAPPED_WORDS // 4]:
        (typed, touches), context = typist.tap(word.meant), engine.context(word.before)
        entered = fixed.correction(typed, context, touches) or typed
        before.append(entered.lower() == word.meant.lower())
        entered = learning.correction(typed, context, touches) or typed
        after.append(entered.lower() == word.meant.lower())
        learning = replace(
            learning, offset=learning.offset.after(fixed.pack.keys, entered, touches)
        )
    yield _share("Taps with an offset: words right without learning it", before)
    yield _share("Taps with an offset: words right while learning it", after)


def glides(engine: Engine, data: Data) -> Iterator[Figure]:
    """The traces' words have no apostrophes, so apostrophes are not compared."""

    def found(before: str, glide: Glide) -> list[str]:
        words = engine.decoder.glide(glide.points, engine.context(before))
        return [engine.decoder.pack.keys.plain(word.lower()) for word in words]

    alone = [(glide.word, found("", glide)) for glide in data.glides]
    yield _share("Glides alone: first word right", [[word] == got[:1] for word, got in alone])
    yield _share("Glides alone: right word on offer", [word in got for word, got in alone])
    placed = [[g.word] == found(before, g)[:1] for before, g in data.glides_in_sentences(each=2)]
    yield _share("Glides in a sentence, each trace alike: first word right", placed)
    running = data.glides_in_running_text(GLIDED_WORDS)
    placed = [[glide.word] == found(before, glide)[:1] for before, glide in running]
    yield _share("Glides in running text: first word right", placed)


def speed(engine: Engine, data: Data) -> Iterator[Figure]:
    """Processor time of the decoder and the language model, with the reading of the context.

    The unlisted words of the chat stand in for the words of a person and a fleet.
    """
    listed = engine.decoder.vocabularies[0].index.numbers
    unlisted = dict.fromkeys(w.typed for w in data.chat[::-1] if w.typed.lower() not in listed)
    decoder = engine.decoder.with_words(dict.fromkeys(list(unlisted)[:EXTRA_WORDS], 5e-5))

    def key(before: str, typed: str, touches: Touches) -> None:
        decoder.taps(typed, engine.context(before), touches)

    def percentiles(name: str, calls: Sequence[Callable[[], object]]) -> Iterator[Figure]:
        times = []
        for call in calls:
            start = time.process_time()
            call()
            times.append(1000 * (time.process_time() - start))
        yield Figure(f"{name}: median", float(np.median(times)), "ms", len(times))
        yield Figure(f"{name}: 99th percentile", float(np.percentile(times, 99)), "ms", len(times))

    typist = Typist(engine.decoder.pack.keys, SLOPPY, Random(4))
    tapped = [(word.before, *typist.tap(word.meant)) for word in data.chat[:TIMED_WORDS]]
    keys = [
        partial(key, before, typed[:n], touches[:n])
        for before, typed, touches in tapped
        for n in range(len(typed) + 1)
    ]
    yield from percentiles("One keystroke", keys)
    context = engine.context("")
    yield from percentiles(
        "One glide", [partial(decoder.glide, g.points, context) for g in data.glides]
    )
