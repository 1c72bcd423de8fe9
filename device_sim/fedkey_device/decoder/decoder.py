"""The decoder: from taps or a glide to the words that the person probably meant.

It is a noisy-channel decoder in three steps.

1. `search` finds the words of each vocabulary that fit the input, by a model of fingers and
   spelling (`spelling`, `touches`) or of glides (`glide`). A typed word may also be two words.
2. The language model gives each of these readings its chance in the context.
3. `evidence` ranks the readings, and weighs the best against the word as it was typed. That word
   may be meant even if no list holds it, for it may be a name, slang or another language.

The decoder keeps no state. Everything particular to a language comes from its `Pack`.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import regex

from fedkey_device.decoder import capitals
from fedkey_device.decoder.costs import IMPOSSIBLE, NAT
from fedkey_device.decoder.evidence import Evidence, best_other
from fedkey_device.decoder.glide import GlideChannel, GlidePoints, Trace
from fedkey_device.decoder.keys import OTHER
from fedkey_device.decoder.language_model import LanguageModel, NoContext
from fedkey_device.decoder.pack import NUMBER, Pack
from fedkey_device.decoder.search import Beam, Channel, Match, search
from fedkey_device.decoder.spelling import MISSING_SPACE, Slips, TapChannel
from fedkey_device.decoder.touches import Offset, Touches
from fedkey_device.decoder.vocabulary import MAX_LENGTH, LetterModel, Vocabulary

SHOWN, SHOWN_FOR_GLIDE = 3, 4
SURE = 0.5  # the chance of being meant, from which a correction replaces the typed word
# Less is enough for an unlisted word, if one correction has nearly all the share in the ranking.
SURE_IF_ALONE, ALONE_SHARE = 0.35, 0.9
SURE_OF_TYPO = 0.7  # the chance from which the typed word is not learnt
# How much likelier another word must be to replace the previous one, and if only marks differ.
REVISING_ODDS, MARKING_ODDS = 15.0, 4.0
# From this chance a correction stays a rival, which replaces the word at these odds a word later.
RIVAL_CHANCE, RIVAL_ODDS = 0.005, 3.0
FREQUENCY_SHARE = 0.05  # of a word's chance, so that no context rules a word out
RECENT_WORDS = 5  # these tell whether the text is in another language
FOREIGN_SHARE = 0.25  # of those words, from which this language's capitals are not applied
STRANGE_SHARE = 0.55  # of those words, foreign or unknown, from which nothing is replaced

UNLISTED_BEAM = Beam(width=96, margin=12 * NAT, limit=22 * NAT)
LISTED_BEAM = Beam(width=32, margin=9 * NAT, limit=9 * NAT)
EXTRA_BEAM = Beam(width=12, margin=7 * NAT, limit=10 * NAT)  # for the few extra words
GLIDE_BEAM = Beam(width=96, margin=12 * NAT)
MAX_READINGS, MAX_SPLITS = 16, 2
COMPLETED_DESPITE_A_SLIP_FROM = 4  # letters
UNFINISHED = 1.6  # nats more for a slip in a word that is yet to be finished

# Letters and inner apostrophes. One digit inside a longer word is a slip; "b4" and "5pm" are not.
_WORD_LIKE = regex.compile(r"\p{L}+(?:'\p{L}+)*|(?=.{5})\p{L}+\d\p{L}+")
_STRETCHED = regex.compile(r"(.)\1\1")


class Context(NamedTuple):
    model: LanguageModel
    before: tuple[str, ...] = ()  # the message's earlier words, in lower case
    opens_sentence: bool = True


class Candidate(NamedTuple):
    text: str  # one word or two, in lower case
    spelling: str
    frequency: float
    nats: float = 0.0  # the channel's cost

    @property
    def rank(self) -> float:
        return self.nats - math.log(self.frequency)


class Rival(NamedTuple):
    """A word that lost to the one entered, and that the next word may yet favour."""

    entered: str
    other: str
    odds: float  # for the other word; it replaces the one entered if they rise to 1


class Decoding(NamedTuple):
    words: list[str]  # for the strip, best first, with their capitals
    replacement: str | None = None  # replaces the typed word when it ends; it is words[0]
    rival: Rival | None = None


@dataclass(frozen=True)
class Decoder:
    pack: Pack
    slips: Slips
    letter_model: LetterModel
    vocabularies: tuple[Vocabulary, ...]  # the bundle's, then at most one of extra words
    in_dictionary: Callable[[str], bool]  # spelt right, although no vocabulary holds it
    may_offer: Callable[[str], bool]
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
        return cls(pack, slips, letter_model, (vocabulary,), in_dictionary, may_offer)

    def with_words(self, frequencies: Mapping[str, float]) -> "Decoder":
        """Return a decoder whose extra words are these: the person's own and the fleet's."""
        listed = self.vocabularies[0]
        new = {s: f for s, f in frequencies.items() if s.lower() not in listed.index.numbers}
        extra = (Vocabulary.of(self.pack.keys, new),) if new else ()
        return replace(self, vocabularies=(listed, *extra))

    def taps(self, typed: str, context: Context, touches: Touches = ()) -> Decoding:
        """Return completions and corrections of the word so far, or else the next words.

        `typed` is in NFC. `touches` has one entry for each of its characters, or is empty.
        """
        word, touches = typed.lower(), self._usable(typed, touches)
        whole, unfinished = self._candidates(word, touches)
        chances = self.chances(context, whole)
        _, replacement, rival = self._verdict(typed, context, touches, whole, chances)

        completed = context.model.completions(word, SHOWN)
        exact = [candidate for candidate in map(self._listed, completed) if candidate]
        unfinished += self._extra_completions(word)
        of_exact = [completed[candidate.text] for candidate in exact]
        # Next words are ranked by the model alone, as the benchmark scores them.
        chances += (
            self._smoothed(exact, of_exact) if word else [math.log(c + 1e-30) for c in of_exact]
        )
        chances += self.chances(context, unfinished)
        found = whole + exact + unfinished
        order = sorted(range(len(found)), key=lambda n: found[n].nats - chances[n])
        # A word can come twice, as a correction and as a completion.
        ranked = list(islice(filter(self._is_offered, (found[n] for n in order)), 2 * SHOWN))
        ranked = list({candidate.text: candidate for candidate in ranked}.values())
        # A person cannot tell whether a word has an accent unless the strip shows it.
        accented = [c for c in whole if self._only_adds_marks(word, c.text) and c.text.isalpha()]
        if loanword := self.pack.loanwords.get(word):
            accented = [Candidate(loanword.lower(), loanword, 1)]
        ranked[SHOWN - 1 : SHOWN - 1] = filter(self._is_offered, accented[:1])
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

    def name(self, previous: str, word: str) -> tuple[str, str] | None:
        """Return the spellings of two words, if the pack says that they take capitals together."""
        return self.pack.names.get(
            (previous.lower(), NUMBER if word[:1].isdigit() else word.lower())
        )

    def revision(self, previous: str, word: str, context: Context) -> str | None:
        """Return a replacement for the previous word, now that the word after it has ended.

        Only the next word tells "its tail" from "it's late". `context` is that of `previous`.
        """
        others = self.pack.confusions.get(previous.lower(), ())
        found = [c for c in map(self._listed, [previous.lower(), *others]) if c]
        following = self._listed(word.lower())
        if len(found) < 2 or found[0].text != previous.lower() or not following:
            return None
        kept, *chances = context.model.chances([f"{c.text} {following.text}" for c in found])
        best = found[1 + chances.index(max(chances))]
        plain = self.pack.keys.plain
        odds = MARKING_ODDS if plain(best.text) == plain(found[0].text) else REVISING_ODDS
        if max(chances) <= odds * kept or not self._is_offered(best):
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
            if self._is_offered(c)
        ]
        best = sorted(scored, key=lambda pair: pair[0])[:SHOWN_FOR_GLIDE]
        shape = "A" if context.opens_sentence else ""
        return [capitals.with_capitals(candidate.spelling, shape) for _, candidate in best]

    def meant_by(self, spelling: str) -> str | None:
        """Return the listed word of which this one is so surely a typo that it is not learnt."""
        word, listed_only = spelling.lower(), replace(self, vocabularies=self.vocabularies[:1])
        if word in self.pack.misspellings and not listed_only._listed(word):
            return self.pack.misspellings[word].lower()
        if listed_only.is_spelt_right(word) or listed_only.is_protected(spelling):
            return None
        readings = listed_only.readings(
            spelling, Context(NoContext(self.vocabularies[0]), (), False)
        )
        best, chance = self.pack.weights.keys.verdict([evidence for _, evidence in readings])
        return readings[best][0].lower() if chance >= SURE_OF_TYPO else None

    def is_spelt_right(self, word: str) -> bool:
        """Return whether any list holds this lower-case word, or it without a possessive ending."""
        if self.pack.keys.plain(word) in self.pack.loanwords:
            return True
        stems = {word, *(word.removesuffix(ending) for ending in self.pack.possessives)}
        return any(self._listed(s) or s in self.pack.slang or self.in_dictionary(s) for s in stems)

    def is_protected(self, typed: str, has_touches: bool = False) -> bool:
        """Return whether the letters of a word stay as they are, whatever the odds."""
        word = typed.lower()
        # "DONT" is a shouted slip, while a short word in capitals may be an acronym.
        is_slip = capitals.is_shouted(typed) and len(word) > 3 and word in self.pack.misspellings
        return (
            not _WORD_LIKE.fullmatch(word)
            or (capitals.has_inner_capital(typed) and not is_slip)
            # Only the touches can show that a lone letter or slang is a slip.
            or (not has_touches and (len(word) == 1 or word in self.pack.slang))
            or self._is_extra(word)
            or self._is_contracted(word)
            or self.pack.keys.plain(word) in self.pack.loanwords
            or not self.may_offer(word)
            # "sooo" is stretched on purpose, while "willl" is a slip.
            or bool(_STRETCHED.search(word) and not self._is_tripled_by_a_slip(word))
        )

    def readings(
        self, typed: str, context: Context, touches: Touches = ()
    ) -> list[tuple[str, Evidence]]:
        """Return the spelling and evidence of each reading. The first is the word as typed."""
        whole, _ = self._candidates(typed.lower(), self._usable(typed, touches))
        return self._readings(typed, context, whole, self.chances(context, whole))

    def glide_readings(self, trace: Trace, context: Context) -> list[tuple[Candidate, float]]:
        """Return the words that fit a trace, each with the logarithm of its chance."""
        channel = GlideChannel(self.pack.keys, self.pack.weights.glide, trace)
        whole, _ = self._search(channel, (GLIDE_BEAM, GLIDE_BEAM))
        return list(zip(whole, self.chances(context, whole), strict=True))

    def _usable(self, typed: str, touches: Touches) -> Touches:
        if touches and len(touches) != len(typed):
            raise ValueError("there must be one touch for each character, or none")
        # Lower-casing can change a word's length, as it does for the Turkish İ.
        usable = self.offset.removed_from(touches) if len(typed.lower()) == len(typed) else []
        return usable if any(usable) else ()

    def _listed(self, word: str) -> Candidate | None:
        for vocabulary in self.vocabularies:
            if (number := vocabulary.index.numbers.get(word)) is not None:
                return _candidate(vocabulary, Match(number, 0))
        return None

    def _is_offered(self, candidate: Candidate) -> bool:
        return all(map(self.may_offer, candidate.text.split(" ")))

    def _is_contracted(self, word: str) -> bool:
        """Return whether an unlisted word is a known one with an ending, as "Sam'll" is."""
        stem, mark, ending = word.rpartition("'")
        # Other endings of one letter are more often slips, as in "did't".
        endings = self.pack.endings if len(ending) > 1 else self.pack.possessives
        return mark + ending in endings and self.is_spelt_right(stem) and not self._listed(word)

    def _sound(self, text: str) -> str:
        is_listed, sounds = text in self.vocabularies[0].index.numbers, self.pack.pronunciation
        return sounds.listed_key(text) if is_listed else sounds.key(text)

    def _is_tripled_by_a_slip(self, word: str) -> bool:
        doubled = self._listed(_STRETCHED.sub(r"\1\1", word, count=1))
        single = self._listed(_STRETCHED.sub(r"\1", word, count=1))
        return doubled is not None and (single is None or single.rank > doubled.rank)

    def _only_adds_marks(self, word: str, text: str) -> bool:
        plain = self.pack.keys.plain
        return text != word and plain(text) == word

    def _search(
        self, channel: Channel, beams: tuple[Beam, Beam], known: Sequence[Candidate] = ()
    ) -> tuple[list[Candidate], list[Candidate]]:
        whole: list[Candidate] = []
        unfinished: list[Candidate] = []
        for vocabulary, beam in zip(self.vocabularies, beams, strict=False):
            best = min((round(c.rank * NAT) for c in (*known, *whole)), default=IMPOSSIBLE)
            matches = search(vocabulary, channel, beam, MAX_READINGS, best)
            whole += [_candidate(vocabulary, match) for match in matches.whole]
            unfinished += [_candidate(vocabulary, m) for m in matches.unfinished[: 2 * SHOWN]]
        return _best(whole, MAX_READINGS), _best(unfinished, MAX_READINGS)

    def _candidates(self, word: str, touches: Touches) -> tuple[list[Candidate], list[Candidate]]:
        """Return whole readings, led by the word itself if it is listed, and unfinished ones."""
        listed = self._listed(word)
        itself = [listed] if listed else []
        if (
            not 0 < len(word) <= MAX_LENGTH
            or word.isdigit()
            or OTHER in self.pack.keys.encode(word)
        ):
            return itself, []
        channel = TapChannel(self.slips, word, touches)
        beams = LISTED_BEAM if listed else UNLISTED_BEAM, EXTRA_BEAM
        whole, unfinished = self._search(channel, beams, itself)
        others = [c for c in whole if c.text != word] + self._splits(word, touches)
        is_long = len(word) >= COMPLETED_DESPITE_A_SLIP_FROM
        unfinished = [
            c._replace(nats=c.nats + UNFINISHED)
            for c in unfinished
            if not c.text.startswith(word)
            and (is_long or self.pack.keys.plain(c.text).startswith(word))
        ]
        return itself + _best(others, MAX_READINGS), unfinished[: SHOWN - 1]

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
                    nats = (
                        self.slips.letter_for_space(word[n], touches[n] if touches else None) / NAT
                    )
                text, spelling = (
                    f"{first.text} {second.text}",
                    f"{first.spelling} {second.spelling}",
                )
                found.append(Candidate(text, spelling, first.frequency * second.frequency, nats))
        return _best([c for c in found if c.nats * NAT <= LISTED_BEAM.limit], MAX_SPLITS)

    def _half(self, letters: str) -> Candidate | None:
        """Return the word that half of a split spells. It may lack its apostrophe."""
        return self._listed(self.pack.misspellings.get(letters, letters).lower())

    def _extra_completions(self, word: str) -> list[Candidate]:
        found = []
        for extra in self.vocabularies[1:]:
            span = extra.index.starting_with(word)
            commonest = (span.start + extra.rarity[span].argsort(kind="stable")[:SHOWN]).tolist()
            found += [_candidate(extra, Match(number, 0)) for number in commonest]
        return found

    def chances(self, context: Context, found: list[Candidate]) -> list[float]:
        """Return the logarithm of each candidate's chance at the cursor."""
        return self._smoothed(found, context.model.chances([c.text for c in found]))

    def _smoothed(self, found: list[Candidate], chances: list[float]) -> list[float]:
        # The network has never seen the extra words, so their frequency counts in full.
        shares = [1 if self._is_extra(candidate.text) else FREQUENCY_SHARE for candidate in found]
        return [
            math.log((1 - FREQUENCY_SHARE) * chance + share * candidate.frequency)
            for candidate, chance, share in zip(found, chances, shares, strict=True)
        ]

    def _is_extra(self, word: str) -> bool:
        return len(self.vocabularies) > 1 and word in self.vocabularies[1].index.numbers

    def _verdict(
        self,
        typed: str,
        context: Context,
        touches: Touches,
        whole: list[Candidate],
        chances: list[float],
    ) -> Decoding:
        """Return the replacement and the rival, with no words for the strip."""
        word, (foreign, unknown) = typed.lower(), self._shares_before(context)
        if foreign + unknown >= STRANGE_SHARE:
            return Decoding([])
        is_known_slip = word in self.pack.misspellings and foreign < FOREIGN_SHARE
        is_long = len(typed) >= capitals.SLOW_SHIFT_LENGTH
        shape = (
            typed.capitalize()
            if capitals.shift_was_slow(typed) and (is_long or is_known_slip)
            else typed
        )
        # With touches, "cant" may be a slip for "want", so they are heard first.
        other, chance, is_sure = "", 0.0, False
        if not self.is_protected(shape, bool(touches)):
            if touches or not is_known_slip:
                readings = self._readings(shape, context, whole, chances)
                other, chance, is_sure = self._best_other(shape, readings, bool(touches))
            if is_known_slip and not is_sure:
                meant = self.pack.misspellings[word]
                is_offered = all(map(self.may_offer, meant.lower().split(" ")))
                return Decoding([], capitals.with_capitals(meant, shape) if is_offered else None)
        has_rival = other and " " not in other and self._listed(word) and not is_known_slip
        if is_sure:
            rival = Rival(other, typed, (1 - chance) / chance) if has_rival else None
            return Decoding([], other, rival)
        tidied = self._tidied(typed, context) if foreign < FOREIGN_SHARE else typed
        odds = chance / (1 - chance) / RIVAL_ODDS
        rival = Rival(tidied, other, odds) if has_rival and chance >= RIVAL_CHANCE else None
        return Decoding([], tidied if tidied != typed else None, rival)

    def _best_other(
        self, typed: str, readings: list[tuple[str, Evidence]], has_touches: bool
    ) -> tuple[str, float, bool]:
        """Return the best correction, if it may be made, its chance, and whether that is enough."""
        weights = self.pack.weights.touches if has_touches else self.pack.weights.keys
        evidence = [evidence for _, evidence in readings]
        best, chance = weights.verdict(evidence)
        spelling, has_accent = readings[best][0], self.pack.keys.has_accent
        # An accent takes a long press, so a word that has one was meant to have one.
        loses_accent = has_accent(typed) and not has_accent(spelling)
        if not best or loses_accent or not all(map(self.may_offer, spelling.lower().split(" "))):
            return "", 0.0, False
        is_sure = chance >= SURE or (
            chance >= SURE_IF_ALONE
            and bool(evidence[0].unlisted)
            and not evidence[0].in_dictionary
            and best_other(evidence, weights.ranking)[1].share >= math.log(ALONE_SHARE)
        )
        return capitals.with_capitals(spelling, typed), chance, is_sure

    def _tidied(self, typed: str, context: Context) -> str:
        """Return a listed word with its usual capitals."""
        if not (listed := self._listed(typed.lower())):
            return typed
        follows = context.before and not context.opens_sentence and typed.islower()
        if follows and (name := self.name(context.before[-1], typed)) and name[1] != NUMBER:
            return name[1]
        usual = listed.text if listed.text in self.pack.ordinary else listed.spelling
        return capitals.mended(typed, usual, listed.frequency)

    def _shares_before(self, context: Context) -> tuple[float, float]:
        """Return the shares of the last words that are foreign, and that are unknown."""
        recent = [word for word in context.before[-RECENT_WORDS:] if word.isalpha()]
        unlisted = [word for word in recent if not self._listed(word)]
        foreign = sum(word in self.pack.foreign for word in unlisted)
        unknown = sum(not (w in self.pack.foreign or self.is_spelt_right(w)) for w in unlisted)
        return foreign / (len(recent) + 1), unknown / (len(recent) + 1)

    def _readings(
        self, typed: str, context: Context, whole: list[Candidate], chances: list[float]
    ) -> list[tuple[str, Evidence]]:
        word, plain = typed.lower(), self.pack.keys.plain
        is_listed, has_capital = bool(whole) and whole[0].text == word, typed[:1].isupper()
        if is_listed:
            kept = Evidence(context=chances[0], frequency=math.log(whole[0].frequency))
        else:
            kept = Evidence(
                unlisted=1,
                in_dictionary=self.is_spelt_right(word),
                letters=self.letter_model.cost(word) / NAT,
                length=len(word),
                short=len(word) <= 3,
                opening_capital=has_capital and context.opens_sentence,
            )
        after_foreign, after_unknown = self._shares_before(context)
        kept = kept._replace(
            inner_capital=has_capital and not context.opens_sentence,
            slang=word in self.pack.slang,
            foreign=word in self.pack.foreign,
            after_foreign=after_foreign,
            after_unknown=after_unknown,
        )
        readings = [(typed, kept)]
        sound = None if is_listed else self.pack.pronunciation.key(word)
        for candidate, chance in list(zip(whole, chances, strict=True))[is_listed:]:
            frequency, marks = (
                math.log(candidate.frequency),
                self._only_adds_marks(word, candidate.text),
            )
            real_word, real_word_marks = is_listed and not marks, is_listed and marks
            evidence = Evidence(
                context=chance,
                frequency=frequency,
                slips=candidate.nats,
                slips_per_letter=candidate.nats / len(word),
                first_word=not context.before,
                first_word_context=(not context.before) * (chance - frequency),
                split=" " in candidate.text,
                first_letter=plain(candidate.text[0]) != plain(word[0]),
                same_sound=not is_listed and self._sound(candidate.text) == sound,
                name=not (has_capital or candidate.spelling.islower()),
                real_word=real_word,
                real_word_slips=real_word * candidate.nats,
                marks=marks and not is_listed,
                real_word_marks=real_word_marks,
                marks_context=real_word_marks * (chance - kept.context),
                marks_frequency=real_word_marks * (frequency - kept.frequency),
            )
            readings.append((candidate.spelling, evidence))
        return readings


def _candidate(vocabulary: Vocabulary, match: Match) -> Candidate:
    word, spelling = vocabulary.index.words[match.word], vocabulary.spellings[match.word]
    return Candidate(word, spelling, float(vocabulary.frequencies[match.word]), match.cost / NAT)


def _best(candidates: list[Candidate], count: int) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: candidate.rank)[:count]
