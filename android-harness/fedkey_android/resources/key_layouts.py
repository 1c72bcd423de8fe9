"""A language pack's letter keys as JSON, which the app's `Alphabet` class reads."""

import unicodedata

from fedkey_models.languages import Language


def describe_keys(pack: Language) -> dict[str, object]:
    """Return the rows, and what a long press on each letter offers.

    The pack's `long_press.txt` gives the order. Every accented letter of the pack that the file
    leaves out is added to the key of its plain letter, so that it can always be typed.
    """
    offers = {key: more for key, *more in map(str.split, pack.lines("long_press.txt"))}
    for letter in pack.accented:
        offers.setdefault(unicodedata.normalize("NFD", letter)[0], []).append(letter)
    long_press = {key: list(dict.fromkeys(more)) for key, more in offers.items()}
    return {"rows": pack.rows, "long_press": long_press}
