"""The Spanish pack's keys and lists, and the Spanish bundle."""

import pytest

from fedkey_device.keyboard import Keyboard
from fedkey_models.bundle import Bundle
from fedkey_models.languages import pack_for
from fedkey_models.text import split
from tests import ROOT

SPANISH = pack_for("es-MX")


def test_enye_has_its_key_beside_l():
    assert (SPANISH.keys["l"], SPANISH.keys["ñ"]) == ((8, 1), (9, 1))


def test_only_the_offensive_word_of_a_similar_pair_is_held_back():
    pairs = {"coño": "cono", "puta": "disputa", "polla": "pollo", "culo": "cálculo"}
    assert all(map(SPANISH.is_offensive, pairs))
    assert not any(map(SPANISH.is_offensive, pairs.values()))


@pytest.mark.parametrize(
    ("text", "grave"),
    [("Ayer falleció mi abuela", True), ("se murio el perro", True), ("me muero de risa", False)],
)
def test_bad_news_is_told_from_a_figure_of_speech(text, grave):
    assert SPANISH.emoji_rules.is_grave(text) == grave


@pytest.mark.parametrize(
    ("text", "emoji"),
    [("¡Te quiero!", ["❤️"]), ("no te quiero", []), ("dos limones", ["🍋"]), ("jajajaja", ["😂"])],
)
def test_words_call_for_their_emoji_unless_they_are_negated(text, emoji):
    assert SPANISH.emoji_rules.called_for(list(split(text)))[:1] == emoji


@pytest.mark.parametrize(
    ("typed", "meant"), [("nos vemos manana", "mañana"), ("cancion", "canción")]
)
def test_the_spanish_bundle_restores_accents(typed, meant):
    keyboard = Keyboard(None, Bundle.load(ROOT / "models" / "bundles" / "es"))
    assert keyboard.suggest(typed).autocorrect == meant
