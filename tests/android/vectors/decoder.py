"""What the Python decoder answers, for DecoderTest.java. No network runs, so Java must be exact."""

import math
from dataclasses import astuple, replace
from itertools import pairwise
from random import Random

from fedkey_bench.typing.typist import SLOPPY, Typist
from fedkey_device.decoder.decoder import Decoder
from fedkey_device.decoder.language_model import vocabulary_of
from fedkey_device.decoder.pack import Pack
from fedkey_device.decoder.touch.touches import Offset
from fedkey_device.decoder.values import Context
from tests.samples import SENTENCES

EXTRA = {"Zorblat": 1e-4, "flumph": 1e-5, "flump": 1e-5, "l'été": 1e-4, "привет": 1e-4}
TYPED = """
    i im cant THe WAs IDs PCs monday may tommorow neccesary sikology inthe needbto alot th8ng b4
    5pm cafe naïve fiance sooo willl brb q zorblt Zorblats flum flumpj lete прив İstanbul ǅ 𝐛old
    don' TEH Teh hablar bibimbap kids's aaaaaaaaaaaaaaaaaaaaaaaaaaaaa ilove qwrtp 123
    fisical wensday TOmorow DMing jalapeno idont york Sam'll
    DONT wren's did't Friday everyday maybe notable weekend aspens without something
""".split()  # noqa: SIM905
EARLIER = [[], ["see", "you"], ["in", "new"], ["quiero", "hablar", "contigo"], ["xqzt", "4", "brb"]]


class ByLetters:
    """A language model that any program can copy: a phrase's chance comes from its letters."""

    def chances(self, phrases):
        return [0.1 / (1 + sum(map(ord, phrase)) % 97) ** 2 for phrase in phrases]

    def completions(self, beginning, count):
        return {"the": 0.01} if "the".startswith(beginning) else {}


def glide_over(keys, word, rng):
    """A glide that misses each key a little, and slows down there."""
    centres = [keys.centre(letter) for letter in keys.plain(word.lower())]
    aims = [(rng.gauss(x, 0.2), rng.gauss(y, 0.3)) for x, y in centres]
    points = [(*aims[0], 0)]
    for (x, y), (to_x, to_y) in pairwise(aims):
        for step in range(1, 9):
            share = (1 - math.cos(math.pi * step / 8)) / 2
            points.append((x + (to_x - x) * share, y + (to_y - y) * share, 16 * len(points)))
    return points


def decoder_vectors(base):
    pack, rng = Pack.load(base.language), Random(1)
    plain = Decoder.of(pack, vocabulary_of(base.lexicon, pack.keys), base.in_dictionary)
    decoder = replace(plain, may_offer=lambda word: word != "to").with_words(EXTRA)
    words = sorted({w for text in SENTENCES for w in text.split() if w.isascii() and w.isalpha()})
    words = [*rng.sample(words, 100), "zorblat", "flumph", "a", "don't"]

    def asked():
        before, opens = rng.choice(EARLIER), rng.random() < 0.3
        return {"before": before, "opens": opens}, Context(ByLetters(), before, opens)

    typist, offset, taps = Typist(pack.keys, SLOPPY, rng, (0.2, 0.1)), Offset(), []
    untouched = [(typed, typed, []) for typed in ["", *TYPED, *TYPED]]
    untouched += [(word, typist.tap(word).typed, []) for word in words]
    for meant, typed, touches in [*untouched, *((word, *typist.tap(word)) for word in words)]:
        given, context = asked()
        found = replace(decoder, offset=offset).taps(typed, context, touches)
        offset = offset.after(pack.keys, meant, touches)
        taps.append(
            given
            | {"meant": meant, "typed": typed, "touches": touches, "offset": astuple(offset)}
            | {"words": found.words, "replaces": bool(found.replacement)}
            | {"rival": found.rival.other if found.rival else ""}
            | {"typo_of": plain.meant_by(typed) or ""}
        )

    scribbles = [[(rng.uniform(-90, 90), rng.uniform(-9, 9), 0) for _ in range(n)] for n in (1, 99)]
    glides = []
    for points in [*(glide_over(pack.keys, word, rng) for word in words[40:]), *scribbles]:
        given, context = asked()
        glides.append(given | {"points": points, "words": decoder.glide(points, context)})

    revisions = []
    for previous in [*pack.confusions, *map(str.capitalize, pack.confusions), "dog", "zzz"]:
        (given, context), word = asked(), rng.choice(words)
        revised = decoder.revision(previous, word, context)
        revisions.append(given | {"previous": previous, "word": word, "revised": revised or ""})
    return {"extra": EXTRA, "taps": taps, "glides": glides, "revisions": revisions}
