import pytest

from fedkey_models.text.redaction import Typed, hide, refiltered, secret_spans
from tests.texts import ANNOUNCED, ORDINARY, SECRET, any_texts


def hidden(text):
    return hide(Typed(text), secret_spans(text)).text


@pytest.mark.parametrize("text", ANNOUNCED)
def test_an_announced_secret_is_hidden_and_the_lines_around_it_are_kept(text):
    kept = hidden(f"hello there\n{text}\nsee you soon")
    assert not any(word in kept for word in SECRET.split())
    assert kept.startswith("hello there\n")
    assert kept.endswith("[HIDDEN]\nsee you soon")


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_kept_whole(text):
    assert hidden(text) == text


def test_the_announcing_word_stays_and_the_length_of_the_secret_does_not():
    assert hidden("Ça va? Contraseña: uno dos tres") == "Ça va? Contraseña: [HIDDEN]"
    assert hidden("我的密码是芝麻开门") == "我的密码[HIDDEN]"


def test_hiding_twice_changes_nothing():
    for text in map(hidden, [*ANNOUNCED, *any_texts(200)]):
        assert hidden(text) == text


@pytest.mark.parametrize(
    ("stored", "kept"),
    [
        ("my [HIDDEN] [HIDDEN] [HIDDEN] horse battery\nsee you", "my [HIDDEN]\nsee you"),
        ("mein Passwort ist Schwertfisch", "mein Passwort [HIDDEN]"),
        ("see [HIDDEN] for more", "see [HIDDEN] for more"),
    ],
)
def test_what_the_first_store_format_let_through_is_hidden(stored, kept):
    assert refiltered(Typed(stored)).text == kept
