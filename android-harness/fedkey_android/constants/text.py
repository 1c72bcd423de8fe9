"""The constants of the text rules and the word list."""

from fedkey_android.constants.java_source import Pattern
from fedkey_android.resources.patterns import patterns, portable
from fedkey_models import languages, text
from fedkey_models.inference import lexicon
from fedkey_models.text import announcements, redaction, tokenizer

CONSTANTS: dict[str, dict[str, object]] = {
    "Announcements": {
        "FOLDED": {chr(code): plain for code, plain in announcements._FOLDED.items()},
    },
    "Languages": {
        "DEFAULT": languages.DEFAULT,
    },
    "Lexicon": {
        "MAX_REMEMBERED": lexicon.MAX_REMEMBERED,
        "MAX_STEPS": lexicon.MAX_STEPS,
        "UNREAD_TOKEN": lexicon.UNREAD_TOKEN,
    },
    "Patterns": {name.upper(): Pattern(portable(source)) for name, source in patterns().items()},
    "Redaction": {
        "PLACEHOLDER": redaction.PLACEHOLDER,
    },
    "Text": {
        "EMOJI_OF": text._EMOJI_OF,
        "MAX_WORD_LENGTH": text.MAX_WORD_LENGTH,
        "PLAIN": {chr(sign): plain for sign, plain in text._PLAIN.items()},
    },
    "Tokenizer": {
        "CONTINUE": tokenizer.CONTINUE,
        "FIRST_EMOJI": tokenizer.FIRST_EMOJI,
        "GAP": tokenizer.GAP,
        "OTHER_EMOJI": tokenizer.OTHER_EMOJI,
        "START": tokenizer.START,
    },
}
