"""A fleet that writes unlike the public text, made by respelling the default log.

`python -m fedkey_studies.defences.respelt FILE.jsonl` writes it as a log for `fedkey simulate`.
The spellings and the slang are model-written, in the manner of text messages.
"""

import json
import random
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from fedkey_sim.logs import by_user, read_logs

RESPELLING_USERS = 0.8  # the share of the users who write this way
SLANG_MESSAGES = 0.3  # the share of their messages that end with slang
SPELLINGS = {
    "you": "u", "your": "ur", "are": "r", "what": "wat", "don't": "dun", "because": "cos",
    "that": "dat", "with": "wif", "and": "n", "why": "y", "yes": "ya", "though": "tho",
    "people": "ppl", "about": "abt", "know": "noe", "think": "tink", "really": "rly",
    "good": "gd", "school": "sch", "already": "oredi",
}  # fmt: skip
SLANG = "lah", "lor", "leh", "sia", "liao", "shiok"
_WORD = re.compile(r"[A-Za-z]+(?:['’][a-z]+)?")


def respelt(users: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """Return the users' messages, with those of most users respelt. Each user's id is the seed."""
    fleet = {}
    for user, messages in users.items():
        rng = random.Random(user)
        respells = rng.random() < RESPELLING_USERS
        fleet[user] = [_respell(text, rng) for text in messages] if respells else messages
    return fleet


def _respell(text: str, rng: random.Random) -> str:
    text = _WORD.sub(lambda word: SPELLINGS.get(word[0].lower().replace("’", "'"), word[0]), text)
    if rng.random() < SLANG_MESSAGES:
        return f"{text.rstrip('.!? ')} {rng.choice(SLANG)}"
    return text


def write_log(path: Path) -> None:
    with path.open("w", encoding="utf-8") as log:
        for user, messages in respelt(by_user(read_logs([]))).items():
            log.writelines(json.dumps({"user": user, "text": text}) + "\n" for text in messages)


if __name__ == "__main__":
    write_log(Path(sys.argv[1]))
