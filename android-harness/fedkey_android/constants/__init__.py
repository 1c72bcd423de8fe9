"""The values that the Java engine takes from the Python engine, so that the two cannot drift.

Each group becomes a nested class of the generated `org.fedkey.engine.Constants`.
"""

from fedkey_android.constants import decoder, emoji, federated, keyboard, model, text, words

CONSTANTS = (
    decoder.CONSTANTS
    | emoji.CONSTANTS
    | federated.CONSTANTS
    | keyboard.CONSTANTS
    | model.CONSTANTS
    | text.CONSTANTS
    | words.CONSTANTS
)
