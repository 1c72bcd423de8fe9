import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkey_models.errors import InputError
from fedkey_sim.logs import Entry, by_user, read_logs

entries = st.builds(
    Entry, st.sampled_from(["ann", "bø", "7"]), st.none() | st.datetimes(), st.text(min_size=1)
)


@given(st.lists(entries, min_size=1), st.sampled_from(["\n", "\r\n", "\n\n"]), st.booleans())
def test_a_log_reads_back_however_it_was_saved(tmp_path_factory, log, newline, windows):
    keys = ["User", "TIME", " text"] if windows else ["user", "time", "text"]
    rows = [dict(zip(keys, (u, t and t.isoformat(), x), strict=True)) for u, t, x in log]
    text = newline.join(json.dumps(row, ensure_ascii=not windows) for row in rows)
    path = tmp_path_factory.mktemp("log") / "log.jsonl"
    path.write_bytes(text.encode("utf-8-sig" if windows else "utf-8"))
    assert list(read_logs([path])) == log


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no message"),
        (b'{"user": "a", "text": "x"}\n{"text": "private"}', 'line 2: "user"'),
        (b'{"user": "private"}', 'line 1: "text"'),
        (b'{"user": "a", "text": "x", "time": "private"}', "ISO 8601"),
        (b'{"user": "a", "text": private}', "line 1, column 23: not JSON"),
        (b'{"user": "a", "text": "priv\xe9"}', "not UTF-8"),
        (b'{"a":' * 100_000, "nested too deeply"),
        (b"x" * (2 << 20), "limit"),
    ],
    ids=range(8),
)
def test_bad_input_names_the_place_and_cause_but_not_the_text(tmp_path, content, message):
    (tmp_path / "log.jsonl").write_bytes(content)
    with pytest.raises(InputError, match=message) as error:
        list(read_logs([tmp_path / "log.jsonl"]))
    assert "log.jsonl" in str(error.value)
    assert "priv" not in str(error.value).replace(str(tmp_path), "")


def test_messages_are_put_in_time_order_across_time_zones():
    times = ["2024-01-01T12:00+00:00", None, "2024-01-01T13:00+05:00", "2024-01-01T09:00"]
    log = [Entry("a", t and datetime.fromisoformat(t), str(n)) for n, t in enumerate(times)]
    assert by_user(log) == {"a": ["2", "3", "0", "1"]}
