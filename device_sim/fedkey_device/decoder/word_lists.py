"""The words that the decoder knows, and the readings that they give to taps or a glide."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from fedkey_device.decoder.pack import Pack
from fedkey_device.decoder.search.beam import Beam, Match, Matches, search
from fedkey_device.decoder.search.costs import IMPOSSIBLE, NAT
from fedkey_device.decoder.search.glide import GlideChannel, Trace
from fedkey_device.decoder.search.spelling import MISSING_SPACE, Slips, TapChannel
from fedkey_device.decoder.search.vocabulary import MAX_LENGTH, Vocabulary
from fedkey_device.decoder.touch.keys import OTHER
from fedkey_device.decoder.touch.touches import Touches
from fedkey_device.decoder.values import Candidate, Context
from fedkey_models.inference.memo import Memo

SHOWN = 3
FREQUENCY_SHARE = 0.05  # of a word's chance, so that no context rules a word out

UNLISTED_BEAM = Beam(width=96, margin=12 * NAT, limit=22 * NAT)
LISTED_BEAM = Beam(width=32, margin=9 * NAT, limit=9 * NAT)
EXTRA_BEAM = Beam(width=12, margin=7 * NAT, limit=10 * NAT)  # for the few extra words
GLIDE_BEAM = Beam(width=96, margin=12 * NAT)
MAX_READINGS, MAX_SPLITS = 16, 2
COMPLETED_DESPITE_A_SLIP_FROM = 4  # letters
UNFINISHED = 1.6  # nats more for a slip in a word that is yet to be finished

TAP_SEARCHES = Memo[Matches]()


@dataclass(frozen=True)
class WordLists:
    pack: Pack
    slips: Slips
    vocabularies: tuple[Vocabulary, ...]  # the bundle's, then at most one of extra words
    in_dictionary: Callable[[str], bool]  # spelt right, although no vocabulary holds it
    may_offer: Callable[[str], bool]

    def find(self, word: str) -> Candidate | None:
        """Return a lower-case word as a candidate, if a vocabulary holds it."""
        for vocabulary in self.vocabularies:
            if (number := vocabulary.index.numbers.get(word)) is not None:
                return _candidate(vocabulary, Match(number, 0))
        return None

    def holds(self, word: str) -> bool:
        return word in self.vocabularies[0].index.numbers or self.is_extra(word)

    def is_extra(self, word: str) -> bool:
        return len(self.vocabularies) > 1 and word in self.vocabularies[1].index.numbers

    def is_offered(self, phrase: str) -> bool:
        return all(map(self.may_offer, phrase.split(" ")))

    def is_spelt_right(self, word: str) -> bool:
        """Return whether any list holds this lower-case word, or it without a possessive ending."""
        if self.holds(word) or self.pack.keys.plain(word) in self.pack.loanwords:
            return True
        stems = {word, *(word.removesuffix(ending) for ending in self.pack.possessives)}
        return any(self.holds(s) or s in self.pack.slang or self.in_dictionary(s) for s in stems)

    def only_adds_marks(self, word: str, text: str) -> bool:
        """Return whether the text is the word with accents or apostrophes added."""
        return text != word and self.pack.keys.plain(text) == word

    def chances(self, context: Context, found: list[Candidate]) -> list[float]:
        """Return the logarithm of each candidate's chance at the cursor."""
        return self.smoothed(found, context.model.chances([c.text for c in found]))

    def smoothed(self, found: list[Candidate], chances: list[float]) -> list[float]:
        """Return the logarithm of each chance, mixed with the candidate's frequency."""
        # The network has never seen the extra words, so their frequency counts in full.
        shares = [1 if self.is_extra(candidate.text) else FREQUENCY_SHARE for candidate in found]
        return [
            math.log((1 - FREQUENCY_SHARE) * chance + share * candidate.frequency)
            for candidate, chance, share in zip(found, chances, shares, strict=True)
        ]

    def glide_readings(self, trace: Trace, context: Context) -> list[tuple[Candidate, float]]:
        """Return the words that fit a trace, each with the logarithm of its chance."""
        channel = GlideChannel(self.pack.keys, self.pack.weights.glide, trace)

        def find(vocabulary: Vocabulary, beam: Beam, best: int) -> Matches:
            return search(vocabulary, channel, beam, MAX_READINGS, best)

        whole, _ = self._search(find, (GLIDE_BEAM, GLIDE_BEAM))
        return list(zip(whole, self.chances(context, whole), strict=True))

    def tapped(self, word: str, touches: Touches) -> tuple[list[Candidate], list[Candidate]]:
        """Return whole readings, led by the word itself if it is listed, and unfinished ones."""
        listed = self.find(word)
        itself = [listed] if listed else []
        if (
            not 0 < len(word) <= MAX_LENGTH
            or word.isdigit()
            or OTHER in self.pack.keys.encode(word)
        ):
            return itself, []
        channel = cache(lambda: TapChannel(self.slips, word, touches))

        def find(vocabulary: Vocabulary, beam: Beam, best: int) -> Matches:
            return TAP_SEARCHES.answer(
                lambda: (self.slips, vocabulary.identity, word, tuple(touches), beam, best),
                lambda: search(vocabulary, channel(), beam, MAX_READINGS, best),
            )

        beams = LISTED_BEAM if listed else UNLISTED_BEAM, EXTRA_BEAM
        whole, unfinished = self._search(find, beams, itself)
        others = [c for c in whole if c.text != word] + self._splits(word, touches)
        is_long = len(word) >= COMPLETED_DESPITE_A_SLIP_FROM
        unfinished = [
            c._replace(nats=c.nats + UNFINISHED)
            for c in unfinished
            if not c.text.startswith(word)
            and (is_long or self.pack.keys.plain(c.text).startswith(word))
        ]
        return itself + _best(others, MAX_READINGS), unfinished[: SHOWN - 1]

    def extra_completions(self, word: str) -> list[Candidate]:
        found = []
        for extra in self.vocabularies[1:]:
            span = extra.index.starting_with(word)
            commonest = (span.start + extra.rarity[span].argsort(kind="stable")[:SHOWN]).tolist()
            found += [_candidate(extra, Match(number, 0)) for number in commonest]
        return found

    def _search(
        self,
        find: Callable[[Vocabulary, Beam, int], Matches],
        beams: tuple[Beam, Beam],
        known: Sequence[Candidate] = (),
    ) -> tuple[list[Candidate], list[Candidate]]:
        whole: list[Candidate] = []
        unfinished: list[Candidate] = []
        for vocabulary, beam in zip(self.vocabularies, beams, strict=False):
            best = min((round(c.rank * NAT) for c in (*known, *whole)), default=IMPOSSIBLE)
            matches = find(vocabulary, beam, best)
            whole += [_candidate(vocabulary, match) for match in matches.whole]
            unfinished += [_candidate(vocabulary, m) for m in matches.unfinished[: 2 * SHOWN]]
        return _best(whole, MAX_READINGS), _best(unfinished, MAX_READINGS)

    def _splits(self, word: str, touches: Touches) -> list[Candidate]:
        """Return pairs of words that were typed with no space, or with a letter for the space."""
        found = []
        for n in range(1, len(word)):
            if not (first := self._half(word[:n])):
                continue
            for rest in (n, n + 1):
                if not (second := self._half(word[rest:])):
                    continue
                nats = MISSING_SPACE
                if rest > n:
                    touch = touches[n] if touches else None
                    nats = self.slips.letter_for_space(word[n], touch) / NAT
                text = f"{first.text} {second.text}"
                spelling = f"{first.spelling} {second.spelling}"
                found.append(Candidate(text, spelling, first.frequency * second.frequency, nats))
        return _best([c for c in found if c.nats * NAT <= LISTED_BEAM.limit], MAX_SPLITS)

    def _half(self, letters: str) -> Candidate | None:
        """Return the word that half of a split spells. It may lack its apostrophe."""
        return self.find(self.pack.misspellings.get(letters, letters).lower())


def _candidate(vocabulary: Vocabulary, match: Match) -> Candidate:
    word, spelling = vocabulary.index.words[match.word], vocabulary.spellings[match.word]
    return Candidate(word, spelling, float(vocabulary.frequencies[match.word]), match.cost / NAT)


def _best(candidates: list[Candidate], count: int) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: candidate.rank)[:count]
