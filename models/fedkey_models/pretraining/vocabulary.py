"""The tokenizer and its emoji classes, from public text alone."""

import io

import numpy as np
from sentencepiece import SentencePieceTrainer

from fedkey_common.errors import InputError
from fedkey_models.pretraining.mixing import Mix
from fedkey_models.pretraining.settings import PretrainSettings
from fedkey_models.pretraining.split_text import SplitText
from fedkey_models.text import EMOTICONS, Kind
from fedkey_models.text.tokenizer import RESERVED_PIECES, START, Tokenizer

MAX_COUNTED_WORDS = 150_000  # rarer words change no piece, and would only slow the training


def build_tokenizer(text: SplitText, mix: Mix, settings: PretrainSettings) -> Tokenizer:
    """Build the tokenizer from how often training will read each word, mark and emoji."""
    kinds, texts = {form.text: form.kind for form in text.forms}, list(text.texts)

    def commonest(uses: list[float], *wanted: Kind) -> list[tuple[str, float]]:
        names = [kind.value for kind in wanted]
        found = [(t, n) for t, n in zip(texts, uses, strict=True) if n and kinds[t] in names]
        return sorted(found, key=lambda entry: -entry[1])

    words = commonest(np.ceil(text.uses(mix.word)).tolist(), Kind.WORD, Kind.MARK)
    emoji = commonest(text.uses(mix.emoji).tolist(), Kind.EMOJI)
    classes = list(dict.fromkeys([*EMOTICONS, *(found for found, _ in emoji)]))
    counts = [f"{word}\t{count:.0f}" for word, count in words[:MAX_COUNTED_WORDS]]
    return _train(counts, classes[: settings.emoji], settings.vocabulary)


def _train(counts: list[str], emoji: list[str], size: int) -> Tokenizer:
    model = io.BytesIO()
    try:
        SentencePieceTrainer.train(
            sentence_iterator=iter(counts),
            input_format="tsv",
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
            num_threads=1,
            minloglevel=2,
        )
    except RuntimeError as error:
        raise InputError(f"cannot build a vocabulary of {size} tokens: {error}") from None
    return Tokenizer(model.getvalue())
