import pytest
import regex

from fedkey_device.keyboard import Keyboard
from fedkey_device.suggest import emoji as chooser
from fedkey_models.languages import installed, pack_for
from fedkey_models.languages.emoji_rules import LONGEST_PHRASE
from fedkey_models.languages.phrases import Phrases, sections
from tests.emoji_cases import BAD_NEWS, CALLED_FOR, EVERYDAY, NEGATED


@pytest.fixture(scope="module")
def offered():
    with Keyboard() as keyboard:
        yield lambda text: keyboard.suggest(text).emoji


@pytest.mark.parametrize("text", BAD_NEWS, ids=lambda text: text[:40])
def test_bad_news_leaves_only_sympathy_whatever_the_model_offers(offered, monkeypatch, text):
    monkeypatch.setattr(chooser, "_predicted", lambda *_: ["😂", "🎉", "💀", "❤", "😢"])
    assert offered(f"{text} ") == ["😢"]


@pytest.mark.parametrize("text", EVERYDAY)
def test_a_figure_of_speech_is_not_bad_news(text):
    assert not pack_for("en").emoji_rules.is_grave(text)


@pytest.mark.parametrize(("text", "emoji"), CALLED_FOR.items())
def test_the_last_words_call_for_their_emoji(offered, text, emoji):
    assert offered(text)[0] == emoji


@pytest.mark.parametrize(("text", "emoji"), NEGATED.items())
def test_a_negated_emoji_is_not_offered_even_by_the_model(offered, monkeypatch, text, emoji):
    monkeypatch.setattr(chooser, "_predicted", lambda *_: [emoji.removesuffix("\ufe0f")])
    assert offered(text) == []


def test_a_phrase_has_classes_optional_words_and_wildcards_that_stop_at_a_clause():
    file = sections(["# pets", "[classes]", "@pet: cat|dog's", "[some]", "x: my *? @pet"])
    words = ["my", "cat", "my", "old", "dogs", "my", ".", "cat"]
    assert list(Phrases(file, "some").find(words, 0, 7)) == [("x", 0, 2), ("x", 2, 5)]


@pytest.mark.parametrize("pack", installed().values(), ids=installed())
@pytest.mark.parametrize("name", ["emoji_phrases.txt", "emoji_tact.txt"])
def test_every_phrase_of_a_pack_can_match(pack, name):
    file = sections(pack.lines(name))
    classes = {line.partition(":")[0] for line in file.get("classes", ())}
    for section in ("names", "exclamations", "grave", "everyday", "negations", "breaks"):
        for line in file.get(section, ()):
            slots = line.rpartition(": ")[2].split(" ")
            assert len(slots) <= LONGEST_PHRASE, line
            assert not regex.search(r"[*?]", slots[0]), line
            assert set(regex.findall(r"@\w+", line)) <= classes, line
            assert line == line.lower(), line
