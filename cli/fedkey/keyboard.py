"""The command that suggests."""

import json
import sys

from fedkey.options import Json, Model


def suggest(model: Model = None, as_json: Json = False) -> None:
    """Suggest words and emoji for each line of standard input: the text before the cursor.

    A line that is empty or ends in a space asks for the next word, any other for completions.
    """
    from fedkey_device import suggestions
    from fedkey_models.bundle import Bundle

    bundle = Bundle.load(model)
    for line in sys.stdin.buffer:
        found = suggestions.suggest(bundle, line.decode("utf-8-sig", "replace").rstrip("\r\n"))
        plain = "  ".join(found.words + found.emoji)
        print(json.dumps(found._asdict(), ensure_ascii=False) if as_json else plain, flush=True)
