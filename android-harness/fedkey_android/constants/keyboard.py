"""The constants of suggestions, the store and the personal model."""

from fedkey_android.constants.java_source import Double, Pattern
from fedkey_android.resources.patterns import portable
from fedkey_device import draft, keyboard, store
from fedkey_device.personal import conversations, mask, memory, model, neighbours, word_counts
from fedkey_device.store import dating, entries, forgetting
from fedkey_device.suggest import autocorrect, cursor, predictor, spacing, strip

CONSTANTS: dict[str, dict[str, object]] = {
    "Autocorrect": {
        "CLOSERS": autocorrect.CLOSERS,
        "MAX_PARTS": autocorrect.MAX_PARTS,
        "OPEN_SINGLE_QUOTE": Pattern(portable(autocorrect.OPEN_SINGLE_QUOTE)),
    },
    "Conversations": {
        "CONTEXT_SECONDS": conversations.CONTEXT_SECONDS,
        "MAX_CONVERSATIONS": conversations.MAX_CONVERSATIONS,
        "MAX_MESSAGES": conversations.MAX_MESSAGES,
    },
    "Cursor": {
        "ABBREVIATION": Pattern(portable(cursor.ABBREVIATION)),
        "ATTACHED": Pattern(portable(cursor.ATTACHED)),
        "CONTEXT_CHARACTERS": cursor.CONTEXT_CHARACTERS,
        "CONTEXT_UNITS": cursor.CONTEXT_UNITS,
        "DIGIT_SLIP": Pattern(portable(cursor.DIGIT_SLIP)),
        "MAX_CONTEXT_TOKENS": cursor.MAX_CONTEXT_TOKENS,
        "SHORTEST_PART": cursor.SHORTEST_PART,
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
        "ENDS_A_WORD": Pattern(portable(draft.ENDS_A_WORD)),
        "REST_OF_WORD": Pattern(portable(draft.REST_OF_WORD)),
    },
    "Entries": {
        "MAX_ENTRIES": entries.MAX_ENTRIES,
        "MAX_PHRASE": entries.MAX_PHRASE,
        "SHORTCUT": Pattern(portable(entries.SHORTCUT)),
    },
    "Forgetting": {
        "IGNORED": Pattern(forgetting.IGNORED),
        "MAX_PARTS": forgetting.MAX_PARTS,
        "SEAM": Pattern(forgetting.SEAM),
        "WORD": forgetting.WORD,
    },
    "Mask": {
        "MIN_TOKENS": mask.MIN_TOKENS,
        "PASSES": mask.PASSES,
        "RATE_SCALES": mask.RATE_SCALES,
        "SIGN_GAIN": mask.SIGN_GAIN,
    },
    "Memory": {
        "HABIT_DOUBT": memory.HABIT_DOUBT,
        "HABIT_FADING": memory.HABIT_FADING,
        "HABIT_POWER": memory.HABIT_POWER,
        "HABIT_SHARE": memory.HABIT_SHARE,
        "HABIT_SPAN": memory.HABIT_SPAN,
        "SHARPNESS": memory.SHARPNESS,
        "VOTE_DOUBT": memory.VOTE_DOUBT,
        "VOTE_HALF_LIFE": memory.VOTE_HALF_LIFE,
        "VOTE_SHARE": memory.VOTE_SHARE,
    },
    "Personal": {
        "MARGIN": model.MARGIN,
        "MAX_WEIGHED": model.MAX_WEIGHED,
        "STEP_STRENGTHS": model.STEP_STRENGTHS,
    },
    "Places": {
        "KEY_LENGTH": neighbours.KEY_LENGTH,
        "MAX_PLACES": neighbours.MAX_PLACES,
        "MAX_UNSAVED": keyboard.MAX_UNSAVED,
        "MAX_WIDTH": neighbours.MAX_WIDTH,
    },
    "Predictor": {
        "ADDED_FREQUENCY": Double(predictor.ADDED_FREQUENCY),
        "HABITUAL_USES": predictor.HABITUAL_USES,
        "UNSEEN_UNITS": predictor.UNSEEN_UNITS,
    },
    "Spacing": {
        "APART": [*spacing.FACES, "- ", "/ "],
        "JOINERS": spacing.JOINERS,
        "OPEN_END": Pattern(portable(spacing._OPEN_END.pattern)),
        "SEEN": spacing._SEEN,
        "SENTENCE_END": Pattern(portable(spacing._SENTENCE_END.pattern)),
    },
    "Store": {
        "HOLD_BACK_EVERY": store.HOLD_BACK_EVERY,
        "INSISTED_BYTES": store.INSISTED_BYTES,
        "MASK_DAYS": store.MASK_DAYS,
        "MAX_CHARACTERS": store.MAX_CHARACTERS,
        "MAX_DAYS": store.MAX_DAYS,
        "MAX_INSISTED": store.MAX_INSISTED,
        "MAX_MESSAGE": store.MAX_MESSAGE,
    },
    "Strip": {
        "OPENING_MARKS": strip.OPENING_MARKS,
    },
    "WordCounts": {
        "DISTINCT_PER_USE": word_counts.DISTINCT_PER_USE,
        "USES_IN_A_MESSAGE": word_counts.USES_IN_A_MESSAGE,
        "USES_TO_LEARN": word_counts.USES_TO_LEARN,
    },
}
