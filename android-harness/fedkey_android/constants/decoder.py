"""The constants of the decoder. Its tables and word lists are in `resources/decoder_packs.py`."""

from types import ModuleType

from fedkey_android.constants.java_source import Double, Pattern
from fedkey_android.resources.patterns import portable
from fedkey_device.decoder import (
    capitals,
    corrector,
    decoder,
    language_model,
    pack,
    protection,
    word_lists,
)
from fedkey_device.decoder.search import costs, glide, spelling, vocabulary
from fedkey_device.decoder.touch import keys, touches


def _of(module: ModuleType, names: str) -> dict[str, object]:
    """Return the named constants of a module. The decoder computes in double precision."""

    def exact(value: object) -> object:
        if isinstance(value, tuple):
            return list(map(exact, value))
        return Double(value) if isinstance(value, float) else value

    return {name.lstrip("_"): exact(getattr(module, name)) for name in names.split()}


CONSTANTS: dict[str, dict[str, object]] = {
    "Capitals": _of(capitals, "COMMON_FREQUENCY SLOW_SHIFT_LENGTH TRUSTED_FREQUENCY"),
    "Costs": _of(costs, "IMPOSSIBLE NAT"),
    "Decoder": {
        **_of(decoder, "SHOWN_FOR_GLIDE SURE_OF_TYPO MARKING_ODDS REVISING_ODDS SPLIT_CHANCE"),
        **_of(pack, "NUMBER"),
        **_of(word_lists, "SHOWN FREQUENCY_SHARE MAX_READINGS MAX_SPLITS"),
        **_of(word_lists, "EXTRA_BEAM GLIDE_BEAM LISTED_BEAM UNLISTED_BEAM"),
        **_of(word_lists, "COMPLETED_DESPITE_A_SLIP_FROM UNFINISHED"),
        **_of(corrector, "SURE SURE_IF_ALONE ALONE_SHARE RIVAL_CHANCE RIVAL_ODDS"),
        **_of(corrector, "RECENT_WORDS FOREIGN_SHARE STRANGE_SHARE"),
        "STRETCHED": Pattern(portable(protection._STRETCHED.pattern)),
        "WORD_LIKE": Pattern(portable(protection._WORD_LIKE.pattern)),
    },
    "Glide": {
        **_of(glide, "STEP MAX_STEP MIN_POINTS MAX_POINTS MAX_INPUT_POINTS"),
        **_of(glide, "FARTHEST SLOWEST AHEAD DRIFT _TINY"),
    },
    "Keys": _of(keys, "APOSTROPHE NO_KEY OTHER ROW_HEIGHT"),
    "LanguageModel": _of(language_model, "MAX_STEPS"),
    "Spelling": _of(
        spelling, "LETTER_FOR_SPACE MISSING_SPACE NEIGHBOUR_FALL STRAY_NEIGHBOUR SWAPPED"
    ),
    "Touches": {
        **_of(touches, "FARTHEST_LEARNT MEMORY PRIOR_TOUCHES SPREAD"),
        "DEGREES_OF_FREEDOM": Double(touches.DEGREES_OF_FREEDOM),
    },
    "Vocabulary": {
        **_of(vocabulary, "MAX_LENGTH NO_WORD TAIL_FROM ZIPF_SHARE ZIPF_SHIFT"),
        "SMOOTHING": Double(vocabulary.LetterModel.SMOOTHING),
    },
}
