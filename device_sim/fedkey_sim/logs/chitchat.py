"""The default log: the Chit-Chat Dataset (Myers, Etchart and Fulda 2020; MIT licence)."""

from collections.abc import Iterator
from datetime import datetime

from chitchat_dataset import Dataset

from fedkey_sim.logs.entry import Entry


def read_default_log() -> Iterator[Entry]:
    for conversation in Dataset().values():
        for turn in conversation["messages"]:
            for message in turn:
                time = datetime.fromisoformat(message["timestamp"])
                yield Entry(message["sender"], time, message["text"])
