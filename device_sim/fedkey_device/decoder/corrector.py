"""Weighs a typed word against its other readings, and decides whether one of them replaces it."""

import math

from fedkey_device.decoder import capitals
from fedkey_device.decoder.evidence import Evidence, best_other
from fedkey_device.decoder.pack import NUMBER
from fedkey_device.decoder.protection import is_protected
from fedkey_device.decoder.search.costs import NAT
from fedkey_device.decoder.search.vocabulary import LetterModel
from fedkey_device.decoder.touch.touches import Touches
from fedkey_device.decoder.values import Candidate, Context, Decoding, Rival
from fedkey_device.decoder.word_lists import WordLists

SURE = 0.5  # the chance of being meant, from which a correction replaces the typed word
# Less is enough for an unlisted word, if one correction has nearly all the share in the ranking.
SURE_IF_ALONE, ALONE_SHARE = 0.35, 0.9
# From this chance a correction stays a rival, which replaces the word at these odds a word later.
RIVAL_CHANCE, RIVAL_ODDS = 0.005, 3.0
RECENT_WORDS = 5  # these tell whether the text is in another language
FOREIGN_SHARE = 0.25  # of those words, from which this language's capitals are not applied
STRANGE_SHARE = 0.55  # of those words, foreign or unknown, from which nothing is replaced


class Corrector:
    """Judges the words that are typed in one context."""

    def __init__(self, lists: WordLists, letter_model: LetterModel, context: Context) -> None:
        self._lists, self._pack = lists, lists.pack
        self._letter_model, self._context = letter_model, context
        self._foreign, self._unknown = self._shares_before()

    def verdict(
        self, typed: str, touches: Touches, whole: list[Candidate], chances: list[float]
    ) -> Decoding:
        """Return the replacement and the rival, with no words for the strip."""
        word, foreign = typed.lower(), self._foreign
        if foreign + self._unknown >= STRANGE_SHARE:
            return Decoding([])
        is_known_slip = word in self._pack.misspellings and foreign < FOREIGN_SHARE
        is_long = len(typed) >= capitals.SLOW_SHIFT_LENGTH
        shape = (
            typed.capitalize()
            if capitals.shift_was_slow(typed) and (is_long or is_known_slip)
            else typed
        )
        # With touches, "cant" may be a slip for "want", so they outrank the list of misspellings.
        other, chance, is_sure = "", 0.0, False
        if not is_protected(self._lists, shape, bool(touches)):
            if touches or not is_known_slip:
                readings = self.readings(shape, whole, chances)
                other, chance, is_sure = self._best_other(shape, readings, bool(touches))
            if is_known_slip and not is_sure:
                meant = self._pack.misspellings[word]
                is_offered = self._lists.is_offered(meant.lower())
                return Decoding([], capitals.with_capitals(meant, shape) if is_offered else None)
        has_rival = other and " " not in other and self._lists.holds(word) and not is_known_slip
        if is_sure:
            rival = Rival(other, typed, (1 - chance) / chance) if has_rival else None
            return Decoding([], other, rival)
        tidied = self._tidied(typed) if foreign < FOREIGN_SHARE else typed
        odds = chance / (1 - chance) / RIVAL_ODDS
        rival = Rival(tidied, other, odds) if has_rival and chance >= RIVAL_CHANCE else None
        return Decoding([], tidied if tidied != typed else None, rival)

    def readings(
        self, typed: str, whole: list[Candidate], chances: list[float]
    ) -> list[tuple[str, Evidence]]:
        """Return the spelling and evidence of each reading. The first is the word as typed."""
        word, plain, context = typed.lower(), self._pack.keys.plain, self._context
        is_listed, has_capital = bool(whole) and whole[0].text == word, typed[:1].isupper()
        if is_listed:
            kept = Evidence(context=chances[0], frequency=math.log(whole[0].frequency))
        else:
            kept = Evidence(
                unlisted=1,
                in_dictionary=self._lists.is_spelt_right(word),
                letters=self._letter_model.cost(word) / NAT,
                length=len(word),
                short=len(word) <= 3,
                opening_capital=has_capital and context.opens_sentence,
            )
        kept = kept._replace(
            inner_capital=has_capital and not context.opens_sentence,
            slang=word in self._pack.slang,
            foreign=word in self._pack.foreign,
            after_foreign=self._foreign,
            after_unknown=self._unknown,
        )
        readings = [(typed, kept)]
        sound = None if is_listed else self._pack.pronunciation.key(word)
        for candidate, chance in list(zip(whole, chances, strict=True))[is_listed:]:
            frequency = math.log(candidate.frequency)
            marks = self._lists.only_adds_marks(word, candidate.text)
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

    def _best_other(
        self, typed: str, readings: list[tuple[str, Evidence]], has_touches: bool
    ) -> tuple[str, float, bool]:
        """Return the best correction, if it may be made, its chance, and whether that is enough."""
        weights = self._pack.weights.touches if has_touches else self._pack.weights.keys
        evidence = [evidence for _, evidence in readings]
        best, chance = weights.verdict(evidence)
        spelling, has_accent = readings[best][0], self._pack.keys.has_accent
        # An accent takes a long press, so a word that has one was meant to have one.
        loses_accent = has_accent(typed) and not has_accent(spelling)
        if not best or loses_accent or not self._lists.is_offered(spelling.lower()):
            return "", 0.0, False
        is_sure = chance >= SURE or (
            chance >= SURE_IF_ALONE
            and bool(evidence[0].unlisted)
            and not evidence[0].in_dictionary
            and best_other(evidence, weights.ranking)[1].share >= math.log(ALONE_SHARE)
        )
        return capitals.with_capitals(spelling, typed), chance, is_sure

    def _tidied(self, typed: str) -> str:
        """Return a listed word with its usual capitals."""
        if not (listed := self._lists.find(typed.lower())):
            return typed
        context = self._context
        follows = context.before and not context.opens_sentence and typed.islower()
        if follows and (name := self._pack.name(context.before[-1], typed)) and name[1] != NUMBER:
            return name[1]
        usual = listed.text if listed.text in self._pack.ordinary else listed.spelling
        return capitals.mended(typed, usual, listed.frequency)

    def _shares_before(self) -> tuple[float, float]:
        """Return the shares of the last words that are foreign, and that are unknown."""
        recent = [word for word in self._context.before[-RECENT_WORDS:] if word.isalpha()]
        unlisted = [word for word in recent if not self._lists.holds(word)]
        foreign = sum(word in self._pack.foreign for word in unlisted)
        unknown = sum(
            not (w in self._pack.foreign or self._lists.is_spelt_right(w)) for w in unlisted
        )
        return foreign / (len(recent) + 1), unknown / (len(recent) + 1)

    def _sound(self, text: str) -> str:
        sounds = self._pack.pronunciation
        is_listed = text in self._lists.vocabularies[0].index.numbers
        return sounds.listed_key(text) if is_listed else sounds.key(text)
