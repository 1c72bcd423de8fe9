"""The constants of suggestions, the store and the personal model."""

from fedkey_android.java_source import Pattern
from fedkey_device import draft, store
from fedkey_device.personal import model, word_counts
from fedkey_device.store import dating, forgetting
from fedkey_device.suggest import predictor, strip

CONSTANTS: dict[str, dict[str, object]] = {
    "Dating": {
        "DAY": dating.DAY,
        "GRAIN": dating.GRAIN,
        "LEAP": dating.LEAP,
        "PROBATION": dating.PROBATION,
        "STEP": dating.STEP,
        "UNDATED": dating.UNDATED,
    },
    "Draft": {
        "CLOSERS": draft.CLOSERS,
        "ENDS_A_WORD": draft.ENDS_A_WORD,
        "OPENERS": draft.OPENERS,
    },
    "Forgetting": {
        "IGNORED": Pattern(forgetting.IGNORED),
        "MAX_PARTS": forgetting.MAX_PARTS,
        "SEAM": Pattern(forgetting.SEAM),
        "WORD": forgetting.WORD,
    },
    "Personal": {
        "TRUSTS": model.TRUSTS,
    },
    "Predictor": {
        "COMPLETED_DESPITE_A_SLIP_FROM": predictor.COMPLETED_DESPITE_A_SLIP_FROM,
        "CORRECTED_LENGTHS": list(predictor.CORRECTED_LENGTHS),
        "SURE": predictor.SURE,
        "UNFINISHED": predictor.UNFINISHED,
        "UNLISTED_LETTER": predictor.UNLISTED_LETTER,
        "UNLISTED_LETTERS": predictor.UNLISTED_LETTERS,
        "UNLISTED_WORD": predictor.UNLISTED_WORD,
    },
    "Store": {
        "HOLD_BACK_EVERY": store.HOLD_BACK_EVERY,
        "MAX_CHARACTERS": store.MAX_CHARACTERS,
        "MAX_DAYS": store.MAX_DAYS,
        "MAX_MESSAGE": store.MAX_MESSAGE,
    },
    "Strip": {
        "CONTEXT_CHARACTERS": strip.CONTEXT_CHARACTERS,
        "CONTEXT_UNITS": strip.CONTEXT_UNITS,
        "MAX_CONTEXT_TOKENS": strip.MAX_CONTEXT_TOKENS,
    },
    "WordCounts": {
        "DEFERENCE": word_counts.DEFERENCE,
        "DEFERENCE_PER_WORD": word_counts.DEFERENCE_PER_WORD,
        "DISCOUNT": word_counts.DISCOUNT,
        "HALF_LIFE": float(word_counts.HALF_LIFE),
        "ORDERS": word_counts.ORDERS,
        "USES_TO_LEARN": word_counts.USES_TO_LEARN,
        "WORD_SHARE": word_counts.WORD_SHARE,
    },
}
