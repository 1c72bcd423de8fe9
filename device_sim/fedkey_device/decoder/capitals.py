"""Capital letters: those that a suggestion takes from the typed word, and those that are mended."""

# A word list's capitals are trusted from this frequency on. A rarer word has been seen too seldom.
TRUSTED_FREQUENCY = 1.5e-6
# A very short word has to be this common: "i" and "WAs" are slips, while "g" and "IDs" are not.
COMMON_FREQUENCY = 1e-4
# From this length, a misspelt word with two capitals is a slip too. "DMing" is not.
SLOW_SHIFT_LENGTH = 6


def is_shouted(typed: str) -> bool:
    return typed.isupper() and sum(map(str.isupper, typed)) > 1


def has_inner_capital(word: str) -> bool:
    return any(map(str.isupper, word[1:]))


def shift_was_slow(typed: str) -> bool:
    return is_shouted(typed[:2]) and typed[2:].islower()


def with_capitals(spelling: str, typed: str) -> str:
    """Return a word's usual spelling with the capitals that the person typed."""
    if is_shouted(typed):
        return spelling.upper()
    if typed[:1].isupper() and spelling.split(" ")[0].islower():
        return spelling[0].upper() + spelling[1:]
    return spelling


def mended(typed: str, spelling: str, frequency: float) -> str:
    """Return a correctly spelt word with its capitals put right, as in "monday" and "THe"."""
    if has_inner_capital(spelling):  # people write "ok" and "tv" on purpose
        return typed
    if typed.islower() and frequency >= (TRUSTED_FREQUENCY if typed[1:] else COMMON_FREQUENCY):
        return spelling
    if shift_was_slow(typed) and (len(typed) > 3 or frequency >= COMMON_FREQUENCY):
        return typed.capitalize()
    return typed
