"""The tokenizer and the word list, from public text alone."""

import io
from collections import Counter

import numpy as np
from sentencepiece import SentencePieceTrainer

from fedkey_common.errors import InputError
from fedkey_models.corpus import Source
from fedkey_models.pretraining.settings import PretrainSettings
from fedkey_models.pretraining.word_list import CorpusCounts
from fedkey_models.text import EMOTICONS, Kind, split
from fedkey_models.text.tokenizer import RESERVED_PIECES, START, Tokenizer


def build_vocabulary(
    sources: list[Source], dictionary: dict[str, str], settings: PretrainSettings
) -> tuple[Tokenizer, list[str]]:
    """The tokenizer, and the words that may be suggested."""
    rng = np.random.default_rng(settings.seed)
    emoji: Counter[str] = Counter()
    counts, sentences = CorpusCounts(), []
    for source in sources:
        for text in source.training:
            units = split(text)
            emoji.update(sorted({unit.text for unit in units if unit.kind is Kind.EMOJI}))
            if source.emoji_set and rng.random() > settings.emoji_set_share:
                continue
            sentences.append(" ".join(u.text for u in units if u.kind in (Kind.WORD, Kind.MARK)))
            counts.add(text, units, trusted=not source.emoji_set)
    words = counts.words(dictionary)
    classes = list(dict.fromkeys([*EMOTICONS, *(e for e, _ in emoji.most_common())]))
    return _train(sentences, classes[: settings.emoji], settings.vocabulary), words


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
