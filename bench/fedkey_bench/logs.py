"""`fedkey bench logs`: the time and memory of `fedkey logs` on a large log of each format."""

import json
import logging
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from pydantic import BaseModel

from fedkey_common.errors import InputError
from fedkey_sim.workers.usage import wait_for_usage

log = logging.getLogger(__name__)

USERS = 1000
WORDS = "i you the to and it that so we see at home later really café tomorrow it's good yes no 😂"


class Shape(NamedTuple):
    """How to write a log in one format."""

    opening: str
    message: Callable[[int, datetime, str], str]  # takes a user's number, a time and a text
    separator: str = "\n"
    closing: str = "\n"


def _json(**fields: Any) -> str:
    return json.dumps(fields)


def _telegram(user: int, at: datetime, text: str) -> str:
    who = {"from": f"Person {user}", "from_id": f"user{user}"}
    when = {"date": f"{at:%Y-%m-%dT%H:%M:%S}", "date_unixtime": f"{at.timestamp():.0f}"}
    parts = [{"type": "plain", "text": text}]
    return _json(id=1, type="message", **when, **who, text=text, text_entities=parts)


def _meta(user: int, at: datetime, text: str) -> str:
    content, time = text.encode().decode("latin-1"), int(1000 * at.timestamp())
    return _json(sender_name=f"Person {user}", timestamp_ms=time, content=content)


def _slack(user: int, at: datetime, text: str) -> str:
    text = text.replace("😂", ":joy:")
    return _json(type="message", user=f"U{user}", ts=f"{at.timestamp():.6f}", text=text)


def _discord(user: int, at: datetime, text: str) -> str:
    author = {"id": str(user), "name": f"person{user}", "isBot": False}
    return _json(type="Default", timestamp=at.isoformat(), content=text, author=author, mentions=[])


def _sms(user: int, at: datetime, text: str) -> str:
    body, time = text.replace("😂", "&#55357;&#56834;"), int(1000 * at.timestamp())
    return f'<sms protocol="0" address="{user}" date="{time}" type="2" body="{body}" read="1" />'


SHAPES = {
    "jsonl": Shape("", lambda u, at, text: _json(user=u, time=at.isoformat(), text=text)),
    "json": Shape("[", lambda u, at, text: _json(user=u, time=at.isoformat(), text=text), ",", "]"),
    "csv": Shape("User;Date;Text\n", lambda u, at, text: f"{u};{at:%d.%m.%Y %H:%M:%S};{text}"),
    "text": Shape("", lambda u, at, text: text),
    "whatsapp-android": Shape(
        "", lambda u, at, text: f"{at:%m/%d/%y, %I:%M}\u202f{at:%p} - Person {u}: {text}"
    ),
    "whatsapp-ios": Shape("", lambda u, at, text: f"[{at:%d.%m.%y, %H:%M:%S}] Person {u}: {text}"),
    "telegram": Shape('{"chats": {"list": [{"messages": [', _telegram, ",\n", "]}]}}"),
    "meta": Shape('{"participants": [], "messages": [', _meta, ",\n", "]}"),
    "slack": Shape("[", _slack, ",\n", "]"),
    "discord": Shape('{"guild": {}, "messages": [', _discord, ",\n", "]}"),
    "sms": Shape("<?xml version='1.0' encoding='UTF-8' ?>\n<smses>", _sms, "\n", "</smses>"),
}


class LogTiming(BaseModel):
    messages: int
    file_mb: float
    seconds: float  # including the program's start
    cpu_seconds: float
    peak_mb: float


class Speed(BaseModel):
    tenth: LogTiming
    whole: LogTiming


def measure(formats: Sequence[str], messages: int) -> dict[str, Speed]:
    if unknown := set(formats) - set(SHAPES):
        raise InputError(f"--format: {min(unknown)} is not one of {', '.join(SHAPES)}.")
    speeds = {}
    for name in formats or SHAPES:
        log.info(f"writing and reading {name}")
        tenth, whole = (_run(SHAPES[name], count) for count in (messages // 10, messages))
        speeds[name] = Speed(tenth=tenth, whole=whole)
    return speeds


def made_up_log(shape: Shape, count: int) -> Iterator[str]:
    """Yield the pieces of a log whose messages average ten words and are 61 seconds apart."""
    rng, words, start = random.Random(0), WORDS.split(), datetime(2019, 1, 13, tzinfo=UTC)
    texts = [" ".join(rng.choices(words, k=rng.randint(1, 19))) for _ in range(10_007)]
    yield shape.opening
    for n in range(count):
        message = shape.message(n % USERS, start + timedelta(0, 61 * n), texts[n % len(texts)])
        yield shape.separator + message if n else message
    yield shape.closing


def _run(shape: Shape, count: int) -> LogTiming:
    with TemporaryDirectory() as folder:
        path = Path(folder, "log")
        with path.open("w", encoding="utf-8") as file:
            file.writelines(made_up_log(shape, count))
        command, start = [sys.executable, "-m", "fedkey", "logs", str(path)], time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
            used = wait_for_usage(child.pid)
            seconds, summary = time.perf_counter() - start, child.communicate()[1].decode()
        if f"Messages: {count:,}\n" not in summary:
            raise RuntimeError(f"not all {count:,} messages were read:\n{summary}")
        return LogTiming(
            messages=count,
            file_mb=path.stat().st_size / 1e6,
            seconds=seconds,
            cpu_seconds=used.seconds,
            peak_mb=used.peak_bytes / 1e6,
        )
