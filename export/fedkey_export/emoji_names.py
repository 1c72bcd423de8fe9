"""Prints a pack's `emoji_names.txt`: python -m fedkey_export.emoji_names LANGUAGE

Each line has an emoji and its names. The names are Unicode's (CLDR) and, in English, the usual
short codes, as the `emoji` package has them. Everyday words that these lack are in the pack's
`emoji_phrases.txt`.
"""

import sys
from collections import defaultdict

import regex
from emoji import EMOJI_DATA, STATUS, config

from fedkey_models.languages.emoji_rules import LONGEST_NAME

NEWEST = 13  # a version of Unicode's emoji that older phones still draw
_NOT_A_PICTURE = regex.compile(r"button|arrow|keycap|_mark|_sign$|skin_tone|_square|_circle")
# Names that are far more often meant another way.
_AMBIGUOUS = {"man", "men", "woman", "person", "child", "adult", "link", "watch", "date", "mate"}
_AMBIGUOUS |= {"see", "back", "end", "free", "new", "one", "two", "three", "four", "ten", "top"}
_AMBIGUOUS |= {"fly", "saw", "hit", "run", "ram", "dash", "bow", "guard", "lying", "post"}
_AMBIGUOUS |= {"sound", "pick", "plus", "minus", "information", "metal", "georgia", "stars"}
_AMBIGUOUS |= {"cancer", "jordan", "chad", "leo", "jersey", "coffin", "dizzy", "couple", "thread"}
_AMBIGUOUS_IN = {
    "en": _AMBIGUOUS,
    "es": {"hombre", "mujer", "niño", "niña", "adulto", "bebé", "cáncer", "leo", "libra", "hilo"}
    | {"ataúd", "llama", "cometa", "sobre", "dado", "nota", "vela", "chile", "granada", "jersey"}
    | {"reunión", "más", "menos", "información", "enlace", "pareja", "cadenas", "salón", "tienda"}
    | {"busca", "mate", "lápida", "diana", "pico", "rosario", "infante", "obras", "bicho", "sal"},
}
# A plain name has few words, and is not one of the many kinds of person.
_PLAIN = regex.compile(
    rf"(?!(wo)?m[ae]n_|person_|people_|family_|flag_)\p{{L}}+(_\p{{L}}+){{,{LONGEST_NAME - 1}}}"
)


def table(language: str = "en") -> str:
    config.load_language(language)
    ambiguous = _AMBIGUOUS_IN.get(language, set())
    best: dict[str, tuple[int, str]] = {}
    for emoji, data in EMOJI_DATA.items():
        english, name = (data.get(code, "").strip(":").lower() for code in ("en", language))
        usable = data["status"] == STATUS["fully_qualified"] and data["E"] <= NEWEST
        if not usable or _NOT_A_PICTURE.search(english):
            continue
        if language != "en" and not _PLAIN.fullmatch(english):
            continue
        aliases = data.get("alias", []) if language == "en" else []
        codes = [code.strip(":").lower() for code in aliases]
        ranked = [(0, name), *((1, code) for code in codes), (2, name.removesuffix("_face"))]
        for rank, word in ranked:
            if _PLAIN.fullmatch(word) and len(word) > 2 and word not in ambiguous:
                best[word] = min((rank, emoji), best.get(word, (rank, emoji)))
    words = defaultdict(list)
    for word, (_, emoji) in sorted(best.items()):
        words[emoji].append(word)
    return "".join(f"{emoji} {' '.join(names)}\n" for emoji, names in words.items())


if __name__ == "__main__":
    print(table(*sys.argv[1:]), end="")
