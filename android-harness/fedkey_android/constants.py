"""The values that the Java engine takes from the Python engine, so that the two cannot drift.

Each group becomes a nested class of the generated `org.fedkey.engine.Constants`.
"""

from fedkey_android.java_source import Double, Pattern
from fedkey_android.patterns import patterns, portable
from fedkey_device import (
    client,
    contribution,
    dating,
    device,
    draft,
    emoji,
    forgetting,
    habits,
    personal,
    pinning,
    predictor,
    store,
    suggestions,
)
from fedkey_models import (
    announcements,
    batches,
    bundle,
    discretion,
    emoji_ranking,
    lexicon,
    local_training,
    redaction,
    scoring,
    slips,
    steps,
    text,
    tokenizer,
)
from fedkey_protocol import enrolment, graph, messages, shamir, vectors
from fedkey_protocol.rules import RULES, clipped, floats, signed

CONSTANTS: dict[str, dict[str, object]] = {
    "Announcements": {
        "FOLDED": {chr(code): plain for code, plain in announcements._FOLDED.items()},
    },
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
    "Client": {
        "ATTEMPTS": client.ATTEMPTS,
        "LONGEST_PAUSE": client.LONGEST_PAUSE,
        "MAX_FILE": client.MAX_FILE,
        "MAX_MESSAGE": client.MAX_MESSAGE,
    },
    "Clipped": {
        "LENGTH": clipped.LENGTH,
        "RADIUS": Double(clipped.RADIUS),
    },
    "Contribution": {
        "MAX_SCORED_CHARACTERS": contribution.MAX_SCORED_CHARACTERS,
    },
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
    "Emoji": {
        "MAX_OWN_SHARE": emoji.MAX_OWN_SHARE,
        "MODEL_WORTH": emoji.MODEL_WORTH,
        "NAMES": emoji.names(),
    },
    "EmojiRanking": {
        "OFFER_FROM": emoji_ranking.OFFER_FROM,
        "VARIETY": emoji_ranking.VARIETY,
    },
    "Enrolment": {
        "LINK": enrolment.LINK,
        "MIN_PASSWORD": enrolment.MIN_PASSWORD,
    },
    "Floats": {
        "CLIP": floats.CLIP,
        "UNIT": Double(floats.UNIT),
        "ZERO": floats.ZERO,
    },
    "Forgetting": {
        "IGNORED": Pattern(forgetting.IGNORED),
        "MAX_PARTS": forgetting.MAX_PARTS,
        "SEAM": Pattern(forgetting.SEAM),
        "WORD": forgetting.WORD,
    },
    "Lexicon": {
        "MAX_ALPHABET": lexicon.MAX_ALPHABET,
        "MAX_STEPS": lexicon.MAX_STEPS,
        "UNREAD_TOKEN": lexicon.UNREAD_TOKEN,
    },
    "Messages": {
        "MAX_GROUP": messages.MAX_GROUP,
    },
    "Neighbours": {
        "RAISED_QUORUMS": graph.RAISED_QUORUMS,
        "RAISED_THRESHOLDS": graph.RAISED_THRESHOLDS,
        "FULL_GRAPH_UP_TO": graph.FULL_GRAPH_UP_TO,
        "MIN_SURVIVORS": graph.MIN_SURVIVORS,
        "RING_DEGREES": graph.RING_DEGREES,
    },
    "Patterns": {name.upper(): Pattern(portable(source)) for name, source in patterns().items()},
    "Personal": {
        "TRUSTS": personal.TRUSTS,
    },
    "Pinning": {
        "TIMEOUT_SECONDS": pinning.TIMEOUT_SECONDS,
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
    "Redaction": {
        "PLACEHOLDER": redaction.PLACEHOLDER,
    },
    "Round": {
        "MIN_LESSONS": device.MIN_LESSONS,
        "PATIENCE_SECONDS": device.PATIENCE_SECONDS,
    },
    "Rules": {
        "BY_NAME": {
            name: {"largest": rule.largest, "pull": rule.pull} for name, rule in RULES.items()
        },
    },
    "Scoring": {
        "SHOWN": scoring.SHOWN,
    },
    "Shamir": {
        "PRIME": str(shamir.PRIME),
        "SHARE_BYTES": shamir.SHARE_BYTES,
    },
    "Signed": {
        "SPREAD": signed.SPREAD,
    },
    "StepSizes": {
        "FLOOR": steps.FLOOR,
    },
    "Store": {
        "HOLD_BACK_EVERY": store.HOLD_BACK_EVERY,
        "MAX_CHARACTERS": store.MAX_CHARACTERS,
        "MAX_DAYS": store.MAX_DAYS,
        "MAX_MESSAGE": store.MAX_MESSAGE,
    },
    "Strip": {
        "CONTEXT_CHARACTERS": suggestions.CONTEXT_CHARACTERS,
        "CONTEXT_UNITS": suggestions.CONTEXT_UNITS,
        "MAX_CONTEXT_TOKENS": suggestions.MAX_CONTEXT_TOKENS,
    },
    "Text": {
        "EMOJI_OF": text._EMOJI_OF,
        "MAX_WORD_LENGTH": text.MAX_WORD_LENGTH,
        "PLAIN": {chr(sign): plain for sign, plain in text._PLAIN.items()},
    },
    "Tokenizer": {
        "FIRST_EMOJI": tokenizer.FIRST_EMOJI,
        "GAP": tokenizer.GAP,
        "OTHER_EMOJI": tokenizer.OTHER_EMOJI,
        "START": tokenizer.START,
    },
    "Training": {
        "LENGTH": local_training.LENGTH,
        "MAX_GRADIENT_NORM": local_training.MAX_GRADIENT_NORM,
        "MAX_TOKENS": local_training.MAX_TOKENS,
        "RATE": local_training.RATE,
        "ROWS": local_training.ROWS,
        "SAMPLED_TOKENS": local_training.SAMPLED_TOKENS,
    },
    "Typos": {
        "DOUBLED": slips.DOUBLED,
        "KEYS": slips.KEYS,
        "MISSING": slips.MISSING,
        "MISSING_ACCENT": slips.MISSING_ACCENT,
        "MISSING_APOSTROPHE": slips.MISSING_APOSTROPHE,
        "MISSING_DOUBLE": slips.MISSING_DOUBLE,
        "NEIGHBOUR": slips.NEIGHBOUR,
        "OTHER": slips.OTHER,
        "STRAY_NEIGHBOUR": slips.STRAY_NEIGHBOUR,
        "SWAPPED": slips.SWAPPED,
        "VOWEL": slips.VOWEL,
    },
    "Vectors": {
        "COUNTS": vectors.Counts._fields,
        "COUNT_CAP": vectors.COUNT_CAP,
        "MAX_SCORED": vectors.MAX_SCORED,
    },
    "Withholding": {
        "FULL_SAY": discretion.FULL_SAY,
        "PHRASE": discretion.PHRASE,
        "RARE": Double(discretion.RARE),
        "REPEATS": discretion.REPEATS,
    },
    "WordCounts": {
        "DEFERENCE": habits.DEFERENCE,
        "DEFERENCE_PER_WORD": habits.DEFERENCE_PER_WORD,
        "DISCOUNT": habits.DISCOUNT,
        "HALF_LIFE": float(habits.HALF_LIFE),
        "ORDERS": habits.ORDERS,
        "USES_TO_LEARN": habits.USES_TO_LEARN,
        "WORD_SHARE": habits.WORD_SHARE,
    },
}
