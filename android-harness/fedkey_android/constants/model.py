"""The constants of bundles, inference and training."""

from fedkey_android.java_source import Double
from fedkey_models import bundle, scoring
from fedkey_models.format import recipe, step_sizes
from fedkey_models.format.layout import Task
from fedkey_models.inference import emoji_ranking
from fedkey_models.tasks import emoji
from fedkey_models.training import local, withholding

CONSTANTS: dict[str, dict[str, object]] = {
    "Batches": {
        "LOOKAHEAD_WEIGHT": emoji.LOOKAHEAD_WEIGHT,
        "TRIGGER_WEIGHT": emoji.TRIGGER_WEIGHT,
    },
    "Bundle": {
        "DICTIONARY": bundle.DICTIONARY,
        "FILES": bundle.FILES,
        "FORMAT": 1,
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
        "LENGTH": recipe.Recipe.length,
        "MAX_GRADIENT_NORM": local.MAX_GRADIENT_NORM,
        "MAX_TOKENS": local.MAX_TOKENS,
        "RATE": {task: task.spec.rate for task in Task},
        "ROWS": local.ROWS,
        "SAMPLED_TOKENS": recipe.Recipe.sampled_tokens,
    },
    "Withholding": {
        "FULL_SAY": Task.WORD.spec.full_weight_examples,
        "PHRASE": withholding.PHRASE,
        "RARE": Double(withholding.RARE),
        "REPEATS": withholding.REPEATS,
    },
}
