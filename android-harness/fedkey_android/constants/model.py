"""The constants of bundles, inference and training."""

from fedkey_android.java_source import Double
from fedkey_models import bundle, scoring
from fedkey_models.format import step_sizes
from fedkey_models.inference import emoji_ranking
from fedkey_models.training import batches, local, withholding

CONSTANTS: dict[str, dict[str, object]] = {
    "Batches": {
        "LOOKAHEAD_WEIGHT": batches.LOOKAHEAD_WEIGHT,
        "TRIGGER_WEIGHT": batches.TRIGGER_WEIGHT,
    },
    "Bundle": {
        "DICTIONARY": bundle.DICTIONARY,
        "FILES": bundle.FILES,
        "FORMAT": bundle.FORMAT,
        "GRAPHS": bundle.GRAPHS,
        "TOKENIZER": bundle.TOKENIZER,
        "WORDS": bundle.WORDS,
    },
    "EmojiRanking": {
        "OFFER_FROM": emoji_ranking.OFFER_FROM,
        "VARIETY": emoji_ranking.VARIETY,
    },
    "Scoring": {
        "SHOWN": scoring.SHOWN,
    },
    "StepSizes": {
        "FLOOR": step_sizes.FLOOR,
    },
    "Training": {
        "LENGTH": local.LENGTH,
        "MAX_GRADIENT_NORM": local.MAX_GRADIENT_NORM,
        "MAX_TOKENS": local.MAX_TOKENS,
        "RATE": local.RATE,
        "ROWS": local.ROWS,
        "SAMPLED_TOKENS": local.SAMPLED_TOKENS,
    },
    "Withholding": {
        "FULL_SAY": withholding.FULL_SAY,
        "PHRASE": withholding.PHRASE,
        "RARE": Double(withholding.RARE),
        "REPEATS": withholding.REPEATS,
    },
}
