import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkey_device.suggestions import suggest


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("thank you so ", "much"),
        ("how are y", "you"),
        ("", "I"),
        ("I know. ", "I"),
        ("i don'", "don't"),
        ("i don’", "don't"),
        ("We flew to lond", "London"),
        ("Than", "Thanks"),
        ("THANK YO", "YOU"),
    ],
)
def test_words(base, text, word):
    assert word in suggest(base, text).words


def test_emoji_come_only_where_they_fit(base):
    assert "🎉" in suggest(base, "Congratulations on the new job! ").emoji
    assert suggest(base, "I think that the ").emoji == []
    assert suggest(base, "").emoji == []


@pytest.mark.parametrize("text", ["see https://exam", "what the fuc", "zzqqx"])
def test_no_word_completes_a_link_an_obscenity_or_nonsense(base, text):
    assert not [
        word for word in suggest(base, text).words if word.startswith(("exam", "fuck", "z"))
    ]


@given(st.text(max_size=40))
def test_any_text_gets_at_most_three_real_words(base, text):
    words, emoji = suggest(base, text)
    assert len(set(words)) == len(words) <= 3
    assert len(emoji) in (0, 3)
    assert all(base.lexicon.find(word.lower()) is not None for word in words)
