import sqlite3
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkey_common.errors import InputError
from fedkey_device.store import MAX_CHARACTERS, MAX_MESSAGE, NAME, Store, round_text
from fedkey_models.text.redaction import Typed
from fedkey_sim.fleet.base import Clock


def texts(store):
    return [typed.text for typed, _ in store.messages()]


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir()).lower()


def live(store, clock, days):
    for _ in range(days // 2):
        clock.now += 2 * 86400
        store.expire()


def test_every_tenth_message_is_held_back_from_training():
    text = round_text(map(str, range(25)))
    assert [typed.text for typed in text.held_back] == ["9", "19"]
    assert text.training == [str(n) for n in range(25) if n not in (9, 19)]


@pytest.mark.parametrize("long_ones", [0, 300])
def test_round_text_is_what_a_store_gives(long_ones):
    messages = [
        *(f"{n} {'ab ' * 700}" for n in range(long_ones)),
        *["hi", " ", "▁\0", "pin: 1234", "é\0"] * 9,
    ]
    store = Store()
    store.add(messages)
    assert round_text(messages) == store.for_round()


@pytest.mark.parametrize(
    "secret",
    [
        "4111 1111 1111 1111",
        "4111-1111-1111-1111",
        "123 456",
        "+1 (801) 555-0100",
        "٤٨٢٩١٣",
        "4829",
        "hunter2",
        "Tr0ub4dor&3",
        "G-48",
        "s@lmon",
        "xKqPzRm",
        "ABCD-EFGH",
        "ann.lee@example.org",
        "https://example.org/a?b",
        "example.com",
        "bit.ly/abc",
        "mysecretclinic.co.uk",
        "ftp://myhost",
        "@somebody",
        "123,456",
        "123\u202f456",
        "Glarp*Wizzle!",
        "$unshine!",
        "sk-abcdefghijklmnopqrstuvwxyz",
        "code XKCDQW",
    ],
)
def test_a_secret_is_never_stored(secret):
    (kept,) = round_text([f"use {secret} today"]).training
    assert set(kept.replace("+1", "").split()) == {"use", "[HIDDEN]", "today"}


@pytest.mark.parametrize(
    "plain",
    [
        "I'm 21, it's $4.50 at 7:30 and/or e.g. McDonald's on YouTube :D <3 well-known 👍🏽",
        "the spin is great, my code is slow and I forgot my keys again. R&B... ok",
    ],
)
def test_ordinary_text_is_kept_whole(plain):
    assert round_text([plain]).training == [plain]


@pytest.mark.parametrize("long", ["привет\n" * 400, "你好。" * 700])
def test_a_long_message_without_spaces_keeps_its_beginning(long):
    (kept,) = round_text([long]).training
    assert long.startswith(kept)
    assert MAX_MESSAGE - 9 < len(kept) <= MAX_MESSAGE


def test_what_was_learnt_goes_with_its_oldest_text_and_not_past_a_wipe():
    clock = Clock()
    store = Store(None, clock)
    store.add(["old"])
    live(store, clock, 300)
    store.add(["new"])
    store.keep_learnt("mask", b"bits", store.training_text())
    live(store, clock, 50)
    assert store.training_text().training == ["new"]
    store.keep_learnt("mask", b"weighed again", store.training_text(), afresh=False)
    assert store.learnt("mask") == b"weighed again"
    live(store, clock, 20)
    before_the_wipe = store.training_text()
    assert store.learnt("mask") is None
    store.wipe()
    store.keep_learnt("mask", b"bits", before_the_wipe)
    assert store.learnt("mask") is None


def test_marks_stay_on_their_words():
    store = Store()
    store.add([Typed("cafe\u0301 hunter2 nice day", ((6, 13), (14, 18), (19, 22)))])
    store.forget("nice")
    (((text, assisted), _),) = store.messages()
    assert [text[start:end] for start, end in assisted] == ["day"]


@given(st.lists(st.text(st.characters(), max_size=30), max_size=4))
def test_any_text_can_be_stored_and_storing_it_again_changes_nothing(messages):
    once = round_text(messages).training
    assert round_text(once).training == once


def test_old_text_is_really_deleted(tmp_path):
    clock = Clock()
    store = Store(tmp_path, clock)
    store.add(["my xylophone purrs"] * 300)
    live(store, clock, 200)
    store.add(["newer"])
    assert b"xylophone" in on_disk(tmp_path)
    live(store, clock, 200)
    assert texts(store) == ["newer"]
    assert b"xylophone" not in on_disk(tmp_path)


def test_the_window_and_a_message_are_bounded_by_size(tmp_path):
    store = Store(tmp_path)
    store.add(["xylophone"])
    store.add(["word " * 200_000] * 260)
    sizes = list(map(len, texts(store)))
    assert set(sizes) == {MAX_MESSAGE - 1}
    assert MAX_CHARACTERS - MAX_MESSAGE < sum(sizes) <= MAX_CHARACTERS
    assert b"xylophone" not in on_disk(tmp_path)


def test_a_forgotten_word_stays_forgotten_and_off_the_disk(tmp_path):
    store = Store(tmp_path)
    store.add(["ask Zebulon's dog", "hi zebulon'll"])
    store.keep_learnt("mask", b"bits", store.training_text())
    store.forget("ZEBULON")
    store = Store(tmp_path)
    store.add(["bye Zebulon"])
    assert texts(store) == ["ask [HIDDEN] dog", "hi [HIDDEN]", "bye [HIDDEN]"]
    assert store.learnt("mask") is None
    assert b"zebulon" not in on_disk(tmp_path)


def test_a_wipe_leaves_only_the_switches(tmp_path):
    store = Store(tmp_path)
    store.add(["xylophone"])
    store.count(5, 2)
    assert store.for_round() == (["xylophone"], [], 5, 2)
    store.joins_rounds = False
    assert store.for_round().training == []
    store.wipe()
    assert b"xylophone" not in on_disk(tmp_path)
    assert not Store(tmp_path).joins_rounds
    assert store.for_round() == ([], [], 0, 0)
    assert (tmp_path / NAME).stat().st_mode & 0o777 == 0o600


def test_a_newer_or_damaged_store_is_refused_and_left_alone(tmp_path):
    Store(tmp_path).close()
    sqlite3.connect(tmp_path / NAME).execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="newer fedkey"):
        Store(tmp_path)
    (tmp_path / NAME).write_bytes(b"not a database" * 99)
    with pytest.raises(InputError, match="is damaged"):
        Store(tmp_path)
    assert (tmp_path / NAME).read_bytes() == b"not a database" * 99


WRITER = """
import pathlib, sys
from fedkey_device.store import Store
store = Store(pathlib.Path(sys.argv[1]))
while True:
    store.add(["a"] * 7)
    print(flush=True)
"""


def test_a_kill_loses_nothing_that_was_added_and_halves_nothing(tmp_path):
    confirmed = 0
    for delay in (0, 0.003, 0.011, 0.03):
        with subprocess.Popen([sys.executable, "-c", WRITER, tmp_path], stdout=-1) as writer:
            writer.stdout.readline()
            time.sleep(delay)
            writer.kill()
            confirmed += 1 + len(writer.stdout.read())
        batches, rest = divmod(len(texts(Store(tmp_path))), 7)
        assert (batches >= confirmed, rest) == (True, 0)
