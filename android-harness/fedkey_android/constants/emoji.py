"""The constants that choose the emoji to offer."""

from fedkey_android.constants.java_source import Pattern
from fedkey_android.resources.patterns import portable
from fedkey_device.suggest import emoji
from fedkey_models.languages import emoji_rules, phrases

CONSTANTS: dict[str, dict[str, object]] = {
    "Emoji": {
        "CANDIDATES": emoji.CANDIDATES,
        "CLAUSE_MARKS": emoji_rules.CLAUSE_MARKS,
        "EDGE": phrases.EDGE,
        "LONGEST_NAME": emoji_rules.LONGEST_NAME,
        "LONGEST_PHRASE": emoji_rules.LONGEST_PHRASE,
        "MAX_OWN_SHARE": emoji.MAX_OWN_SHARE,
        "MESSAGE_CHARACTERS": emoji_rules.MESSAGE_CHARACTERS,
        "MODEL_WORTH": emoji.MODEL_WORTH,
        "NEGATION_REACH": emoji_rules.NEGATION_REACH,
        "SENTENCE_MARKS": emoji_rules.SENTENCE_MARKS,
        "SHORTEST_PLURAL": emoji_rules.SHORTEST_PLURAL,
        "STRETCHED": Pattern(emoji_rules.STRETCHED.pattern),
        "TOKEN": Pattern(portable(emoji_rules.TOKEN.pattern)),
    },
}
