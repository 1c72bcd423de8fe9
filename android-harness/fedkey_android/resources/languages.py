"""The language packs as JSON resources, which the Java engine's `Language` class reads."""

import json

from fedkey_android.resources.decoder_packs import describe_decoder
from fedkey_android.resources.key_layouts import describe_keys
from fedkey_android.resources.patterns import portable
from fedkey_models.languages import Language, installed, secret_patterns
from fedkey_models.languages.phrases import sections


def language_resources() -> dict[str, str]:
    """Return the resources of each pack, by name, and an index with what all bundles need."""
    index = {"codes": list(installed()), "secrets": list(map(portable, secret_patterns()))}
    packs = {f"languages/{code}.json": _describe(pack) for code, pack in installed().items()}
    for code, pack in installed().items():
        packs[f"languages/{code}.decoder.json"] = describe_decoder(pack)
        packs[f"languages/{code}.keys.json"] = describe_keys(pack)
    return {name: json.dumps(value) for name, value in {"languages.json": index, **packs}.items()}


def _describe(pack: Language) -> dict[str, object]:
    return {
        "rows": [row.letters for row in pack.rows],
        "possessives": pack.possessives,
        "offensive": portable(pack.offensive.pattern),
        "emoji_names": pack.emoji_names,
        "emoji_phrases": sections(pack.lines("emoji_phrases.txt")),
        "emoji_tact": sections(pack.lines("emoji_tact.txt")),
    }
