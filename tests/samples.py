"""Text and logs for tests."""

import json
import random

from fedkey_models.languages import pack_for
from fedkey_models.pretraining.settings import PretrainSettings
from fedkey_models.text import count_emoji

SENTENCES = pack_for("en").guard.read_text("utf-8").splitlines()
TINY = PretrainSettings(vocabulary=700, width=16, units=32, passes=3, emoji_passes=2)


def typed_by(user, count=30, planted=None):
    rng = random.Random(user)
    return [planted if planted and n % 3 == 0 else rng.choice(SENTENCES) for n in range(count)]


def write_log(path, users, count=30, planted=None, emoji=True):
    rows = (
        {"user": user, "time": f"2024-03-01T10:{n // 60:02}:{n % 60:02}", "text": text}
        for user in users
        for n, text in enumerate(typed_by(user, count, planted))
        if emoji or not count_emoji(text)
    )
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def users(count, stem="user"):
    return [f"{stem}{n}" for n in range(count)]
