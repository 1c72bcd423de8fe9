import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkey_models.text import EMOTICONS, Kind, count_emoji, emoji_form, normalize, split

typing = st.lists(
    st.text(max_size=4)
    | st.sampled_from([":)", "xD", "<3", " ", "'", "👩‍👩‍👧", "1️⃣", "@a", "İ", "é"])
).map("".join)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don’t STOP!!!", ["don't", "stop", "!!"]),
        ("cafe\u0301 नमस्ते", ["café", "नमस्ते"]),
        ("see https://a.example/x, @bo or [NAME]", ["see", "", "or", ""]),
        ("ok:) :-((( <3", ["ok", "🙂", "🙁", "❤"]),
        ("at 8:00 :Do <30", ["at", "8", ":", "00", ":", "do", "<", "30"]),
        ("👍🏽👍 👩‍👩‍👧 🇺🇸 ❤️", ["👍", "👩‍👩‍👧", "🇺🇸", "❤"]),
    ],
)
def test_units(text, expected):
    assert [unit.text for unit in split(text)] == expected


def test_every_emoticon_is_its_emoji():
    for emoji, faces in EMOTICONS.items():
        for face in faces.split():
            assert [unit.text for unit in split(f"so {face}")] == ["so", emoji]
            assert count_emoji(face) == 1


@given(typing)
def test_units_lie_in_order_and_the_quick_count_agrees(text):
    units = split(text)
    edges = [0, *(edge for unit in units for edge in (unit.start, unit.end)), len(normalize(text))]
    assert edges == sorted(edges)
    assert count_emoji(text) == sum(unit.kind is Kind.EMOJI for unit in units)


def test_emoji_are_shown_in_colour():
    assert [emoji_form(e) for e in ("❤", "😂", "🇺🇸", "🤷‍♀")] == ["❤️", "😂", "🇺🇸", "🤷‍♀️"]


@given(st.lists(typing | st.sampled_from(["so", ":)", "🦩", "🦚", "@a", "\u0301", "a" * 41])))
def test_encoding_by_the_run_gives_the_tokens_of_the_whole_text(base, runs):
    text = " ".join(runs + runs[-1:] * (len(runs) % 2))
    assert base.tokenizer.encode(text) == base.tokenizer.encode_units(split(text))
