"""The emoji picker's table, which the app's `Catalogue` class reads.

It is made from the `emoji-data-python` package, whose notice is licenses/emoji-data.txt. Each line
has four fields with tabs between them: the category's number, the emoji followed by its five skin
tones if it has them, the words that a search finds it by, and the names that put it first.
An underscore joins the words of such a name.
"""

import re
from collections import defaultdict

from emoji_data_python import EmojiChar, emoji_data

from fedkey_models.languages import installed

# In the order of the app's tabs, and of its `emoji_categories` strings.
CATEGORIES = (
    "Smileys & Emotion",
    "People & Body",
    "Animals & Nature",
    "Food & Drink",
    "Travel & Places",
    "Activities",
    "Objects",
    "Symbols",
    "Flags",
)
TONES = ("1F3FB", "1F3FC", "1F3FD", "1F3FE", "1F3FF")
EMOJI_STYLE = "\ufe0f"


def emoji_catalogue() -> str:
    everyday = defaultdict(list)
    for pack in installed().values():
        for name, emoji in pack.emoji_names.items():
            everyday[emoji.replace(EMOJI_STYLE, "")].append(name)
    lines = []
    for entry in sorted(emoji_data, key=lambda entry: entry.sort_order):
        if entry.category in CATEGORIES:
            forms = [entry.char, *_skin_tones(entry)]
            names = [*entry.short_names, *everyday[entry.char.replace(EMOJI_STYLE, "")]]
            words = re.findall(r"[^\W_]+", " ".join([entry.name or "", *names]).lower())
            fields = [str(CATEGORIES.index(entry.category))], forms, words, names
            lines.append("\t".join(" ".join(dict.fromkeys(field)) for field in fields))
    return "\n".join(lines)


def _skin_tones(entry: EmojiChar) -> list[str]:
    """Return the emoji in each tone. Where it shows two people, both get the same tone."""
    variations = entry.skin_variations
    found = (variations.get(tone) or variations.get(f"{tone}-{tone}") for tone in TONES)
    return [variation.char for variation in found if variation]
