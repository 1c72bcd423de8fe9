"""The decoder: from taps or a glide to the words that the person probably meant.

It is a noisy-channel decoder in three steps.

1. `word_lists` searches each vocabulary for words that fit the input, by a model of fingers and
   spelling (`spelling`, `touches`) or of glides (`glide`). A typed word may also be two words.
2. The language model gives each of these readings its chance in the context.
3. `corrector` ranks the readings, and weighs the best against the word as it was typed. That word
   may be meant even if no list holds it, for it may be a name, slang or another language.

The decoder keeps no state. Everything particular to a language comes from its `Pack`.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import islice

from fedkey_device.decoder import capitals
from fedkey_device.decoder.corrector import Corrector
from fedkey_device.decoder.evidence import Evidence
from fedkey_device.decoder.language_model import NoContext
from fedkey_device.decoder.pack import Pack
from fedkey_device.decoder.protection import is_protected
from fedkey_device.decoder.search.glide import GlidePoints, Trace
from fedkey_device.decoder.search.spelling import Slips
from fedkey_device.decoder.search.vocabulary import LetterModel, Vocabulary
from fedkey_device.decoder.touch.touches import Offset, Touches
from fedkey_device.decoder.values import Candidate, Context, Decoding, Rival
from fedkey_device.decoder.word_lists import SHOWN, WordLists

SHOWN_FOR_GLIDE = 4
SURE_OF_TYPO = 0.7  # the chance from which the typed word is not learnt
# A split of a word that is spelt right must be likelier than the word, and than this.
SPLIT_CHANCE = 1e-5
# How much likelier another word must be to replace the previous one, and if only marks differ.
REVISING_ODDS, MARKING_ODDS = 15.0, 4.0


@dataclass(frozen=True)
class Decoder(WordLists):
    letter_model: LetterModel
    offset: Offset = Offset()  # noqa: RUF009 (it is frozen)

    @classmethod
    def of(
        cls,
        pack: Pack,
        vocabulary: Vocabulary,
        in_dictionary: Callable[[str], bool] = lambda word: False,
        may_offer: Callable[[str], bool] = lambda word: True,
    ) -> "Decoder":
        slips = Slips(pack.keys, pack.vowels, pack.rules)
        letter_model = LetterModel(pack.keys, vocabulary.index.words)
        return cls(pack, slips, (vocabulary,), in_dictionary, may_offer, letter_model)

    def with_words(self, frequencies: Mapping[str, float]) -> "Decoder":
        """Return a decoder whose extra words are these: the person's own and the fleet's."""
        listed = self.vocabularies[0]
        new = {s: f for s, f in frequencies.items() if s.lower() not in listed.index.numbers}
        extra = (Vocabulary.of(self.pack.keys, new),) if new else ()
        return replace(self, vocabularies=(listed, *extra))

    def taps(
        self, typed: str, context: Context, touches: Touches = (), for_strip: bool = True
    ) -> Decoding:
        """Return completions and corrections of the word so far, or else the next words.

        `typed` is in NFC. `touches` has one entry for each of its characters, or is empty.
        Without `for_strip`, only the replacement is worked out, which takes half the time.
        """
        word, touches = typed.lower(), self._usable(typed, touches)
        whole, unfinished = self.tapped(word, touches)
        chances = self.chances(context, whole)
        replacement = rival = None
        if typed:
            corrector = Corrector(self, self.letter_model, context)
            _, replacement, rival = corrector.verdict(typed, touches, whole, chances)
        if not for_strip:
            return Decoding([replacement] if replacement else [], replacement, rival)

        ranked = self._ranked(word, context, whole, chances, unfinished)
        shape = "A" if context.opens_sentence and not typed else typed
        words = [capitals.with_capitals(candidate.spelling, shape) for candidate in ranked]
        first = [replacement] if replacement else []
        return Decoding(list(dict.fromkeys(first + words))[:SHOWN], replacement, rival)

    def prefers(self, rival: Rival, word: str, context: Context) -> bool:
        """Return whether the word that has followed makes the rival the likelier word."""
        fits = []
        for first in (rival.entered.lower(), rival.other.lower()):
            alone, together = context.model.chances([first, f"{first} {word.lower()}"])
            fits.append(together / alone if together else 0)
        return all(fits) and rival.odds * fits[1] >= fits[0]

    def revision(self, previous: str, word: str, context: Context) -> str | None:
        """Return a replacement for the previous word, now that the word after it has ended.

        Only the next word tells "its tail" from "it's late". `context` is that of `previous`.
        """
        others = self.pack.confusions.get(previous.lower(), ())
        found = [c for c in map(self.find, [previous.lower(), *others]) if c]
        following = self.find(word.lower())
        if len(found) < 2 or found[0].text != previous.lower() or not following:
            return None
        kept, *chances = context.model.chances([f"{c.text} {following.text}" for c in found])
        best = found[1 + chances.index(max(chances))]
        plain = self.pack.keys.plain
        odds = MARKING_ODDS if plain(best.text) == plain(found[0].text) else REVISING_ODDS
        if max(chances) <= odds * kept or not self.is_offered(best.text):
            return None
        has_capital = previous[0].isupper() and (
            context.opens_sentence or found[0].spelling.islower()
        )
        return capitals.with_capitals(best.spelling, previous if has_capital else "")

    def glide(self, points: GlidePoints, context: Context) -> list[str]:
        """Return the words that a glide may spell, best first."""
        weights = self.pack.weights.glide
        scored = [
            (c.nats - weights.context * chance - weights.frequency * math.log(c.frequency), c)
            for c, chance in self.glide_readings(Trace.of(points), context)
            if self.is_offered(c.text)
        ]
        best = sorted(scored, key=lambda pair: pair[0])[:SHOWN_FOR_GLIDE]
        shape = "A" if context.opens_sentence else ""
        return [capitals.with_capitals(candidate.spelling, shape) for _, candidate in best]

    def meant_by(self, spelling: str) -> str | None:
        """Return the listed word of which this one is so surely a typo that it is not learnt."""
        word, listed_only = spelling.lower(), replace(self, vocabularies=self.vocabularies[:1])
        if word in self.pack.misspellings and not listed_only.find(word):
            return self.pack.misspellings[word].lower()
        if listed_only.is_spelt_right(word) or is_protected(listed_only, spelling):
            return None
        readings = listed_only.readings(
            spelling, Context(NoContext(self.vocabularies[0]), (), False)
        )
        best, chance = self.pack.weights.keys.verdict([evidence for _, evidence in readings])
        return readings[best][0].lower() if chance >= SURE_OF_TYPO else None

    def readings(
        self, typed: str, context: Context, touches: Touches = ()
    ) -> list[tuple[str, Evidence]]:
        """Return the spelling and evidence of each reading. The first is the word as typed."""
        whole, _ = self.tapped(typed.lower(), self._usable(typed, touches))
        corrector = Corrector(self, self.letter_model, context)
        return corrector.readings(typed, whole, self.chances(context, whole))

    def _ranked(
        self,
        word: str,
        context: Context,
        whole: list[Candidate],
        chances: list[float],
        unfinished: list[Candidate],
    ) -> list[Candidate]:
        """Rank the word's readings together with its completions. `chances` are `whole`'s."""
        whole, chances = self._without_needless_splits(word, whole, chances)
        completed = context.model.completions(word, SHOWN)
        exact = [candidate for candidate in map(self.find, completed) if candidate]
        unfinished += self.extra_completions(word)
        of_exact = [completed[candidate.text] for candidate in exact]
        # Next words are ranked by the model alone, as the benchmark scores them.
        chances += (
            self.smoothed(exact, of_exact) if word else [math.log(c + 1e-30) for c in of_exact]
        )
        chances += self.chances(context, unfinished)
        found = whole + exact + unfinished
        order = sorted(range(len(found)), key=lambda n: found[n].nats - chances[n])
        # A word can come twice, as a correction and as a completion.
        ranked = list(
            islice((found[n] for n in order if self.is_offered(found[n].text)), 2 * SHOWN)
        )
        ranked = list({candidate.text: candidate for candidate in ranked}.values())
        # A person cannot tell whether a word has an accent unless the strip shows it.
        accented = [c for c in whole if self.only_adds_marks(word, c.text) and c.text.isalpha()]
        if loanword := self.pack.loanwords.get(word):
            accented = [Candidate(loanword.lower(), loanword, 1)]
        ranked[SHOWN - 1 : SHOWN - 1] = [c for c in accented[:1] if self.is_offered(c.text)]
        return ranked

    def _without_needless_splits(
        self, word: str, whole: list[Candidate], chances: list[float]
    ) -> tuple[list[Candidate], list[float]]:
        """Drop the splits of a word that is spelt right, unless the context calls for them."""
        if not (any(" " in c.text for c in whole) and self.is_spelt_right(word)):
            return whole, chances
        own = chances[0] if whole[0].text == word else -math.inf
        needed = max(own, math.log(SPLIT_CHANCE))
        # People doubt whether "every day" has a space, so leaving that out counts as no slip.
        kept = [
            n
            for n, c in enumerate(whole)
            if " " not in c.text
            or chances[n] - (0 if c.text.replace(" ", "") == word else c.nats) > needed
        ]
        return [whole[n] for n in kept], [chances[n] for n in kept]

    def _usable(self, typed: str, touches: Touches) -> Touches:
        if touches and len(touches) != len(typed):
            raise ValueError("there must be one touch for each character, or none")
        # Lower-casing can change a word's length, as it does for the Turkish İ.
        usable = self.offset.removed_from(touches) if len(typed.lower()) == len(typed) else []
        return usable if any(usable) else ()
