"""The store under a wrong clock, with damage, on a full disk and beside other processes."""

import hmac
import json
import math
import random
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from fedkey_common.errors import InputError
from fedkey_device.keyboard import Keyboard
from fedkey_device.store import NAME, Store, wipe
from fedkey_device.store.database import Locked
from fedkey_sim.fleet.base import Clock
from tests.device.store.test_store import live, on_disk

CASES = json.loads(Path(__file__).with_name("store_cases.json").read_bytes())  # Java's too
DAY, START = 86400, Clock().now
FORMAT_1 = """
CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL, text TEXT, assisted TEXT);
CREATE TABLE forgotten (hash BLOB PRIMARY KEY);
CREATE TABLE learnt (name TEXT PRIMARY KEY, time REAL, data BLOB);
CREATE TABLE state (salt BLOB, joins_rounds INTEGER, offensive INTEGER, shown INTEGER,
    picked INTEGER, generation INTEGER);
INSERT INTO state VALUES (x'01', 1, 1, 5, 2, 0);
PRAGMA user_version = 1;
"""


def at(folder, day):
    return Store(folder, lambda: START + day * DAY)


def released_store(folder, messages, forgotten=()):
    with closing(sqlite3.connect(folder / NAME)) as db, db:
        db.executescript(FORMAT_1)
        rows = [(START + day * DAY, text) for day, text in messages]
        db.executemany("INSERT INTO messages VALUES (NULL, ?, ?, '[]')", rows)
        db.execute("INSERT INTO learnt VALUES ('personal', ?, x'07')", [START])
        for word in forgotten:
            db.execute("INSERT INTO forgotten VALUES (?)", [hmac.digest(b"\1", word, "sha256")])


@pytest.mark.parametrize("case", CASES["clocks"], ids=lambda case: case["name"])
def test_text_lives_its_year_whatever_the_clock_said(case):
    clock = Clock()
    clock.now = START + case["days"][0] * DAY
    store = Store(None, clock)
    for day in case["days"]:
        clock.now = START + day * DAY
        store.add(["hello"])
    live(store, clock, 360 - case["days"][-1])
    assert len(store.texts()) == len(case["days"])
    live(store, clock, 8 + case["days"][-1])
    assert store.texts() == []


def test_a_device_that_was_off_for_long_deletes_old_text_once_the_clock_holds(tmp_path):
    at(tmp_path, 0).add(["xylophone"])
    at(tmp_path, 400).add(["new"])
    assert at(tmp_path, 400).for_round().training == ["new"]
    assert at(tmp_path, -19675).texts() == ["xylophone", "new"]
    assert at(tmp_path, 405).texts() == ["new"]
    assert b"xylophone" not in on_disk(tmp_path)


@pytest.mark.parametrize("first_opened", [1, 400, -19675])
def test_a_released_store_opens_whole(tmp_path, first_opened):
    released_store(tmp_path, [(-300, "old"), (0, "new"), (-19675, "early")])
    at(tmp_path, first_opened)
    store = at(tmp_path, 1)
    assert store.for_round() == (["old", "new", "early"], [], 5, 2)
    assert (store.learnt("personal"), store.offensive) == (b"\7", True)
    at(tmp_path, 70)
    assert at(tmp_path, 75).texts() == ["new", "early"]


def test_what_a_released_store_let_through_is_taken_out(tmp_path):
    released_store(tmp_path, [(0, "ask l'Zebulon"), (0, "pw xylophone")], [b"zebulon"])
    assert at(tmp_path, 0).learnt("personal") is None
    assert b"zebulon" not in on_disk(tmp_path)
    assert b"xylophone" not in on_disk(tmp_path)


def test_every_form_of_a_word_is_forgotten(tmp_path):
    messages = [f"ask {form} now" for _, *forms in CASES["forgotten"] for form in forms]
    store = Store(tmp_path)
    store.add([*messages, CASES["kept"]])
    store.forget(*(word for word, *_ in CASES["forgotten"]))
    store.add(messages)
    left = [text.replace("anti-", "").replace("#", "").replace("_", "") for text in store.texts()]
    assert set(left) == {"ask [HIDDEN] now", CASES["kept"]}
    assert on_disk(tmp_path).count(b"zebulon") == 1  # in Zebulonia


def test_any_bad_byte_is_survived_or_refused_and_can_be_wiped(tmp_path, caplog):
    with closing(Store(tmp_path)) as store:
        store.add(["my xylophone purrs"] * 30)
        store.keep_learnt("personal", b"bits" * 20, store.training_text())
    sound, rng, refused = (tmp_path / NAME).read_bytes(), random.Random(0), 0
    places = [n for n, byte in enumerate(sound) if byte or n % 4096 < 8]
    for place in [0, 16, 18, 63, *rng.sample(places, 60)]:
        damaged = bytearray(sound)
        damaged[place] ^= rng.choice([1, 0x80, 0xFF])
        (tmp_path / NAME).write_bytes(damaged)
        try:
            with closing(Store(tmp_path)) as store:
                store.for_round(), store.training_text(), store.learnt("personal")
                assert len(store.texts()) >= 29
        except InputError as error:
            caplog.handler.stream.write(str(error))
            assert on_disk(tmp_path).count(b"xylophone") >= 29
            refused += 1
        wipe(tmp_path)
        assert b"xylophone" not in on_disk(tmp_path)
        with closing(Store(tmp_path)) as store:
            assert store.texts() == []
    assert refused
    assert "a stored message is damaged" in caplog.text
    assert "xylophone" not in caplog.text


def test_a_damaged_personal_model_is_left_out(tmp_path, caplog):
    released_store(tmp_path, [(0, "hello")])
    with Keyboard(tmp_path) as keyboard:
        assert keyboard.suggest("thank you so ").words
        keyboard.store.keep_learnt("other", b"xylophone", keyboard.store.training_text())
    assert "the personal model is damaged" in caplog.text
    (tmp_path / NAME).write_bytes((tmp_path / NAME).read_bytes().replace(b"xylo", b"sylo"))
    assert Store(tmp_path).learnt("other") is None


def test_forget_the_switch_and_wipe_need_no_room(tmp_path):
    released_store(tmp_path, [(0, "Al or Al, my xylophone")] * 500)
    size = (tmp_path / NAME).stat().st_size
    (tmp_path / f"{NAME}-journal").symlink_to("missing/journal")  # so none can be made
    store = at(tmp_path, 0)
    with pytest.raises(InputError, match="disk full"):
        store.add(["more"])
    store.forget("al")
    store.joins_rounds = False
    assert {" ".join(text.split()) for text in store.texts()} == {"or , my xylophone"}
    assert b"Al " not in (tmp_path / NAME).read_bytes()
    assert (tmp_path / NAME).stat().st_size <= size
    store.wipe()
    assert b"xylophone" not in on_disk(tmp_path)
    assert (store.texts(), store.joins_rounds, store.offensive) == ([], False, True)


def test_a_patient_store_outwaits_a_lock(tmp_path):
    hasty, patient = Store(tmp_path, patience=0), Store(tmp_path, patience=math.inf)
    with closing(sqlite3.connect(tmp_path / NAME, check_same_thread=False)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(Locked):
            hasty.for_round()
        threading.Timer(0.7, other.rollback).start()
        assert patient.joins_rounds


def test_a_log_that_is_added_twice_at_once_is_stored_once(tmp_path):
    log = ["hello there"] * 2000
    with ThreadPoolExecutor() as pool:
        added = pool.map(lambda _: Store(tmp_path).add_new(log), range(3))
    assert sorted(added) == [0, 0, 2000]
    assert Store(tmp_path).texts() == log
