"""Chooses the emoji to offer: the one that the last word names, then the emoji model's best."""

from collections.abc import Mapping, Sequence

import numpy as np

from fedkey_device.suggest.predictor import Predictor
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Floats, Task
from fedkey_models.inference.emoji_ranking import offered, ranked
from fedkey_models.inference.network import softmax
from fedkey_models.scoring import SHOWN
from fedkey_models.text import Unit, bare_emoji, emoji_form

MODEL_WORTH = 20.0  # the model counts for as much as this many of the person's own emoji
MAX_OWN_SHARE = 0.5


def with_word_counts(bundle: Bundle, logits: Floats, uses: Mapping[str, int]) -> Floats:
    """Return the model's logits, shifted towards the emoji that this person has used."""
    counts = np.array([uses.get(emoji, 0) for emoji in bundle.tokenizer.emoji], np.float32)
    own = counts / max(counts.sum() + MODEL_WORTH, counts.sum() / MAX_OWN_SHARE)
    mixed = (1 - own.sum()) * softmax(logits[1:]) + own
    return np.concatenate([logits[:1], np.log(mixed + 1e-30)], dtype=np.float32)


def choose_emoji(predictor: Predictor, units: Sequence[Unit]) -> list[str]:
    """Return the emoji to offer after these units, best first.

    There may be no units, as when the last word alone is too long to be the context.
    """
    if not units:
        return []
    bundle, word_counts, word = predictor.bundle, predictor.word_counts, units[-1].text
    named = bundle.language.emoji_names.get(word)
    found = {bare_emoji(named): named} if named and predictor.may_offer(word) else {}
    logits = bundle.network(Task.EMOJI).read_one(bundle.tokenizer.encode_units(units)).logits[0]
    if offered(logits):
        for n in ranked(
            with_word_counts(bundle, logits, word_counts.emoji), bundle.emoji_prior, 3 * SHOWN
        ):
            found.setdefault(bundle.tokenizer.emoji[n], emoji_form(bundle.tokenizer.emoji[n]))
    allowed = filter(predictor.may_offer, found)
    return [word_counts.spellings.get(bare, found[bare]) for bare in allowed][:SHOWN]
