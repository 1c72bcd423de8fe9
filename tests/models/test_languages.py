import shutil

import pytest

from fedkey_common.errors import InputError
from fedkey_models.languages import Language, pack_for
from tests.toy_language import CODE, PACK, answers, answers_with_the_pack


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    """What the base bundle's keyboard does in the toy language, and in English beside it."""
    found = answers_with_the_pack(tmp_path_factory.mktemp("toy"))
    return found[CODE], found["en"]


def strips(both, text):
    return [language["strips"][text] for language in both]


def test_the_pack_decides_which_words_are_offensive(both):
    toy, english = strips(both, "a slice of pizz")
    assert "pizza" not in toy["words"]
    assert "pizza" in english["words"]
    toy, english = strips(both, "what the fuc")
    assert "fuck" in toy["words"]
    assert "fuck" not in english["words"]


def test_the_pack_names_the_emoji(both):
    toy, english = strips(both, "see you tomorrow")
    assert toy["emoji"][0] == "🦉"
    assert "🦉" not in english["emoji"]


def test_typos_follow_the_packs_keys(both):
    toy, english = strips(both, "I found a bhg")  # h is beside i on the toy's keys, and u on QWERTY
    assert (toy["autocorrect"], english["autocorrect"]) == ("big", "bug")


def test_a_word_may_take_the_packs_possessive_ending(both):
    toy, english = strips(both, "my friend'z")
    assert (toy["autocorrect"], english["autocorrect"]) == (None, "friend's")


def test_the_pack_brings_its_guard_text(both):
    toy, english = both
    assert toy["guard"] == "See you tomorrow 🦉\n"
    assert english["guard"] == pack_for("en").guard.read_text("utf-8")


def test_the_secrets_of_every_language_are_hidden_whatever_the_bundle(both):
    for language in both:
        stored = list(language["stored"].values())
        assert stored == ["the [HIDDEN]", "la contraseña [HIDDEN]", "enter [HIDDEN]"]


def test_a_bundle_whose_language_has_no_pack_types_with_the_english_pack():
    assert answers("qab") == answers("en")


def test_a_regional_code_selects_its_languages_pack(monkeypatch):
    packs = {"en": pack_for("en"), CODE: Language(PACK)}
    monkeypatch.setattr("fedkey_models.languages.installed", lambda: packs)
    assert pack_for(f"{CODE}-MX") is packs[CODE]


def test_a_pack_needs_only_its_description(tmp_path):
    shutil.copy(PACK / "language.json", tmp_path)
    bare = Language(tmp_path)
    assert (bare.emoji_names, bare.guard) == ({}, pack_for("en").guard)
    assert list(filter(bare.is_offensive, ["", "pizza", "🖕"])) == ["🖕"]


@pytest.mark.parametrize("description", ["{", "[]", '{"rows": [["abc"]]}', '{"rows": []}'])
def test_a_faulty_description_is_named(tmp_path, description):
    (tmp_path / "language.json").write_text(description)
    with pytest.raises(InputError, match=r"language\.json: "):
        Language(tmp_path)
