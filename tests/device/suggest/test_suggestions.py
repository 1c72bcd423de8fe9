import random

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from fedkey_device.decoder.pack import Pack
from fedkey_device.keyboard import Field, Keyboard
from fedkey_export.emoji_names import table
from fedkey_models.languages import pack_for
from fedkey_models.pretraining.typos import slips
from fedkey_models.text import Kind, split
from fedkey_models.text.redaction import looks_secret
from fedkey_sim.scoring.typist import slip

PACK = Pack.load(pack_for())


@pytest.fixture(scope="module")
def suggest():
    return Keyboard().suggest


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("thank you so ", "much"),
        ("how are y", "you"),
        ("", "I"),
        ("I know. ", "I"),
        ("I know! 🙂 wh", "what"),
        ("thank you so\n", "I"),
        ("i don'", "don't"),
        ("i don’", "don't"),
        ("We flew to lond", "London"),
        ("Than", "Thanks"),
        ("THANK YO", "YOU"),
        ("what a beauyi", "beautiful"),
        ("I got it form", "from"),
        ("i cant", "can't"),
        ("the peas are froz", "frozen"),
        ("on my iph", "iPhone"),
        ("going to japa", "Japan"),
    ],
)
def test_words(suggest, text, word):
    assert word in suggest(text).words


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("see you tomorrpw", "tomorrow"),
        ("I am goign", "going"),
        ("thank you very muuch", "much"),
        ("see you tomorow", "tomorrow"),
        ("I dont", "don't"),
        ("Teh", "The"),
        ("did you recieve", "receive"),
        ("I live in londno", "London"),
    ],
)
def test_a_clear_slip_is_corrected_on_space(suggest, text, meant):
    found = suggest(text)
    assert found.autocorrect == found.words[0] == meant
    assert found.typed == text.split()[-1]


@pytest.mark.parametrize(
    "text",
    [
        "I got it form",
        "two brigs",
        "what colour",
        "the wren's",
        "oh shit",
        "I met Tadhg",
        "TEH",
        "#teh",
        "src/teh",
        "a 100",
        "привет",
    ],
)
def test_a_right_word_a_name_and_a_path_are_never_replaced(suggest, text):
    assert suggest(text).autocorrect is None


@given(st.from_regex("[a-z]{2,6}'?[a-z]{2}", fullmatch=True), st.integers(0, 99))
def test_every_slip_of_the_typist_is_one_edit(word, seed):
    typo = slip(word, random.Random(seed))
    assert typo != word
    assert word in dict(slips(typo, "abcdefghijklmnopqrstuvwxyz"))


def test_a_neighbouring_key_is_a_likelier_slip_than_a_far_one():
    chances = dict(slips("cst", "aeu"))
    assert chances["cat"] > chances["cet"] > chances["cut"]


def test_emoji_come_only_where_they_fit(suggest):
    assert "🎉" in suggest("Congratulations on the new job! ").emoji
    assert suggest("I think that the ").emoji == []
    assert suggest("").emoji == []


@pytest.mark.parametrize(
    ("text", "emoji"),
    [("I want pizza", "🍕"), ("Pizza ", "🍕"), ("off to Japan", "🇯🇵"), ("my teacher", "🧑‍🏫")],
)
def test_a_word_offers_the_emoji_that_it_names(suggest, text, emoji):
    assert suggest(text).emoji[0] == emoji


@pytest.mark.parametrize("code", ["en", "es"])
def test_the_emoji_names_are_those_of_the_emoji_package_and_each_is_whole(code):
    rows = [row.split() for row in table(code).splitlines()]
    assert pack_for(code).emoji_names == {word: emoji for emoji, *words in rows for word in words}
    assert all(len(regex.findall(r"\X", emoji)) == 1 for emoji, *_ in rows)


def test_an_emoji_is_offered_in_the_persons_own_skin_tone():
    keyboard = Keyboard()
    keyboard.learn("my mum 🧑🏽‍🏫🧑🏽‍🏫")
    assert keyboard.suggest("my teacher").emoji[0] == "🧑🏽‍🏫"


def test_offensive_words_and_emoji_need_the_switch():
    keyboard = Keyboard()
    keyboard.learn(*["clusterfuckery indeed"] * 2)

    def offered():
        texts = ("what the fuc", "clusterf", "eggplant")
        return {item for text in texts for part in keyboard.suggest(text)[:2] for item in part}

    rude = {"fuck", "clusterfuckery", "🍆"}
    assert not rude & offered()
    keyboard.allow_offensive(True)
    assert rude <= offered()


@pytest.mark.parametrize("text", ["see https://exam", "hunter2", "my password is th", "a" * 999])
def test_nothing_completes_a_secret_or_a_paste(suggest, text):
    assert suggest(text).words == []


def test_only_the_last_words_matter(suggest):
    tail = "and then we said thank you so " * 12
    assert suggest("中文 https://a.example/ " * 50_000 + tail) == suggest(tail)


def test_a_password_field_gets_nothing(suggest):
    assert suggest("thank you so ", Field.PASSWORD)[:2] == ([], [])


@pytest.mark.slow
@given(st.text(st.characters(), max_size=40))
def test_any_text_gets_at_most_three_real_words(base, suggest, text):
    words, emoji, _, typed = suggest(text)
    assert len(set(words)) == len(words) <= 3 >= len(emoji) == len(set(emoji))
    known = base.lexicon.numbers.keys() | map(str.lower, PACK.loanwords.values())
    assert known.issuperset(" ".join(words).lower().split())
    assert text.endswith(typed)


def test_the_word_list_holds_no_fragment_placeholder_secret_or_common_typo(base):
    words = base.lexicon.words
    assert all([unit.kind for unit in split(word)] == [Kind.WORD] for word in words)
    assert not any(map(looks_secret, words))
    assert not {"teh", "wierd", "thier", "dont", "recieve", "alot", "happyeaster"} & set(words)


def test_the_offensive_list_takes_in_compounds_and_spares_look_alikes():
    is_offensive = pack_for("en").is_offensive
    assert all(
        map(
            is_offensive,
            ["shitbag", "chickenshit", "fück", "asssss", "niga", "raghead", "dickwad's"],
        )
    )
    assert not any(
        map(
            is_offensive, ["shiitake", "class", "cocktail", "dickens", "night", "mustard", "scrape"]
        )
    )
