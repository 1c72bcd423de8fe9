import io
import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkey_common.errors import InputError
from fedkey_sim.logs.tables import json_stream

times = st.none() | st.datetimes(datetime(1901, 1, 1), datetime(2199, 12, 31)).map(
    datetime.isoformat
)
rows = st.tuples(st.sampled_from(["ann", "bø", "7"]), times, st.text().filter(str.strip))
values = st.recursive(
    st.none() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=4,
)


@given(st.lists(rows, min_size=1), st.sampled_from(["\n", "\r\n", "\n\n", 0, 2]), st.booleans())
def test_a_log_reads_back_however_it_was_saved(scratch, log, layout, windows):
    keys = ["Sender", "Created At", " text"] if windows else ["user", "time", "text"]
    objects = [dict(zip(keys, row, strict=True)) for row in log]
    if isinstance(layout, str):
        text = layout.join(json.dumps(row, ensure_ascii=not windows) for row in objects)
    else:
        text = json.dumps({"data": objects} if windows else objects, indent=layout or None)
    assert scratch.read(text.encode("utf-8-sig" if windows else "utf-8")) == log


@given(st.lists(values, max_size=60), values)
def test_a_stream_finds_the_same_messages_wherever_its_buffer_ends(messages, other):
    text = json.dumps({"about": other, "chats": [{"messages": messages}] * 2}, indent=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "MAX_LINE", 300)
        found = list(json_stream.JsonStream(io.StringIO(text), "log").items())
    assert [item for _, item, _ in found] == messages * 2
    lines = text.split("\n")
    assert all(lines[line - 1].strip()[0] == json.dumps(item)[0] for line, item, _ in found)


@given(st.data())
def test_a_document_that_is_cut_anywhere_is_refused(scratch, data):
    text = json.dumps({"messages": [{"user": "a", "text": "é", "n": [1.5, None]}] * 2})
    with pytest.raises(InputError, match=r"cut short|not JSON"):
        scratch.read(text[: data.draw(st.integers(1, len(text) - 1))])


def test_rows_need_only_a_text(folder):
    assert folder.read(["hi", "there"], "ann.json") == [("ann", None, "hi"), ("ann", None, "there")]
    log = '{"user": {"id": 7}, "text": "cut \\ud83d"}\n{"user": 8}\n{"user": null, "text": "x"}'
    assert folder.read(log) == [("7", None, "cut \ufffd")]
    assert "rows without text: 1" in folder.summary
    assert "rows without a user: 1" in folder.summary


@pytest.mark.parametrize(
    "row",
    [
        {"type": "message", "ts": "2024-01-31", "user": "a", "text": "hi"},
        {"sender_name": "a", "timestamp_ms": 1, "text": "hi"},
        {"author": {"id": "a", "name": "b"}, "timestamp": 1, "content": "hi"},
        {"user": "a", "body": "hi", "messages": 3, "items": []},
    ],
)
def test_rows_that_resemble_an_apps_are_still_rows(folder, row):
    assert [(user, text) for user, _, text in folder.read(json.dumps(row))] == [("a", "hi")]


def test_options_name_other_keys(folder):
    options = {"user_column": "Wer", "time_column": "wann", "text_column": "was"}
    row = {"wer": "a", "wann": 1700000000123, "was": "hi", "text": "not this"}
    assert folder.read([row], **options) == [("a", "2023-11-14T22:13:20.123000+00:00", "hi")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no message"),
        (b'{"user": "a", "text": "x"}\n{"text": "private"}', 'line 2: "user"'),
        (b'{"user": "private"}', "--text-column"),
        (b'{"text": ["private"]}', 'line 1: "text"'),
        (b'{"user": "a", "text": "x", "time": "private"}', "ISO 8601"),
        (
            b'{"user": "a", "text": "x", "time": NaN}\n{"user": "a", "text": "x", "time": 1e999}',
            "line 2",
        ),
        (b'{"user": "a", "text": private}', "line 1, column 23: not JSON"),
        (b'[\n{"text": "x"},\n{"text": private}]', "line 3: not JSON"),
        (b'{"text": "x"}\n{"user": "a", "text": "priv\xe9"}', "line 2: not UTF-8"),
        (b'{"a":' * 100_000, "nested too deeply"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"text": "x", "a":' + b"[" * 100 + b"]" * 100 + b"}", "limit is 100 levels"),
        (b'[{"text": "' + b"x" * (4 << 20), "limit of 1,048,576 characters"),
        (b"x" * (2 << 20), "limit of 1,048,576 characters"),
    ],
    ids=range(14),
)
def test_bad_input_names_the_place_and_cause_but_not_the_text(folder, content, message):
    assert message in folder.refusal(content)


def test_only_a_number_loses_its_point_and_zero(folder):
    users = [7.0, {"id": 7.0}, {"username": "web2.0"}]
    log = "\n".join(json.dumps({"user": user, "text": "hi"}) for user in users)
    assert [user for user, _, _ in folder.read(log)] == ["7", "7", "web2.0"]
