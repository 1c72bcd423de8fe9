"""The tokenizer and the word list, from public text alone."""

import io
from collections import Counter
from itertools import pairwise

import numpy as np
from sentencepiece import SentencePieceTrainer

from fedkey_models.corpus import Source
from fedkey_models.errors import InputError
from fedkey_models.pretraining.settings import PretrainSettings
from fedkey_models.text import EMOTICONS, Kind, normalize, split
from fedkey_models.tokenizer import RESERVED_PIECES, START, Tokenizer

MIN_WORD_COUNT = 3
MIN_EMOJI_SET_COUNT = 15  # the rare words of tweets are mostly tags, handles and typos
MAX_WORDS = 40_000
CAPITAL_SHARE = 0.7


def build_vocabulary(
    sources: list[Source], settings: PretrainSettings
) -> tuple[Tokenizer, list[str]]:
    """The tokenizer, and the words that may be suggested, commonest first, as usually spelt."""
    rng = np.random.default_rng(settings.seed)
    emoji: Counter[str] = Counter()
    words: Counter[str] = Counter()
    trusted: Counter[str] = Counter()
    spellings: Counter[str] = Counter()
    sentences = []
    for source in sources:
        for text in source.training:
            units = split(text)
            emoji.update({unit.text for unit in units if unit.kind is Kind.EMOJI})
            if source.emoji_set and rng.random() > settings.emoji_set_share:
                continue
            sentences.append(" ".join(u.text for u in units if u.kind in (Kind.WORD, Kind.MARK)))
            found = [unit.text for unit in units if unit.kind is Kind.WORD]
            words.update(found)
            trusted.update([] if source.emoji_set else found)
            # A capital tells something only in the middle of a sentence.
            plain = normalize(text)
            spellings.update(
                plain[unit.start : unit.end]
                for before, unit in pairwise(units)
                if before.kind is unit.kind is Kind.WORD
            )
    common = [
        word
        for word, count in words.most_common()
        if (trusted or words)[word] >= MIN_WORD_COUNT or count >= MIN_EMOJI_SET_COUNT
    ][:MAX_WORDS]
    if not common:
        raise InputError(f"too little text: no word occurs {MIN_WORD_COUNT} times.")
    classes = list(dict.fromkeys([*EMOTICONS, *(e for e, _ in emoji.most_common())]))
    tokenizer = _train(sentences, classes[: settings.emoji], settings.vocabulary)
    return tokenizer, _spell(common, spellings)


def _spell(words: list[str], spellings: Counter[str]) -> list[str]:
    totals: Counter[str] = Counter()
    for spelling, count in spellings.items():
        totals[spelling.lower()] += count
    usual = {
        spelling.lower(): spelling
        for spelling, count in spellings.items()
        if count >= max(MIN_WORD_COUNT, CAPITAL_SHARE * totals[spelling.lower()])
    }
    return [usual.get(word, word) for word in words]


def _train(sentences: list[str], emoji: list[str], size: int) -> Tokenizer:
    model = io.BytesIO()
    try:
        SentencePieceTrainer.train(
            sentence_iterator=filter(None, sentences),
            model_writer=model,
            model_type="unigram",
            vocab_size=size,
            hard_vocab_limit=False,
            treat_whitespace_as_suffix=True,
            normalization_rule_name="identity",
            split_by_unicode_script=False,
            split_by_number=False,
            byte_fallback=True,
            character_coverage=0.9999,
            max_sentencepiece_length=20,
            bos_id=START,
            eos_id=-1,
            control_symbols=[*RESERVED_PIECES, *emoji],
            num_threads=2,
            minloglevel=2,
        )
    except RuntimeError as error:
        raise InputError(f"cannot build a vocabulary of {size} tokens: {error}") from None
    return Tokenizer(model.getvalue())
