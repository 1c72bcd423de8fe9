from collections import Counter

import numpy as np
import pytest

from fedkey_device import keyboard as keyboard_module
from fedkey_device.keyboard import Keyboard
from fedkey_device.personal import neighbours
from fedkey_device.personal.neighbours import Neighbours
from fedkey_device.personal.word_counts import USES_IN_A_MESSAGE
from fedkey_device.store import MASK_DAYS, MAX_DAYS, Store, window
from fedkey_device.store.dating import DAY
from fedkey_models.format.layout import Task
from fedkey_models.inference.network import softmax
from fedkey_models.text import Kind, split
from tests.planting import WORD, planted, raised
from tests.samples import SENTENCES


@pytest.fixture
def read(monkeypatch):
    """Collect the messages that are read for their keys, and store the keys after each."""
    found, keys = [], Neighbours._keys
    monkeypatch.setattr(Neighbours, "_keys", lambda own, new: found.extend(new) or keys(own, new))
    monkeypatch.setattr(keyboard_module, "MAX_UNSAVED", 1)
    return found


def cosines(keyboard):
    predictor = keyboard.predictor
    predictor.memory()
    return predictor.neighbours.cosines(predictor.reader.read(split("thank you")))


def test_a_sent_message_counts_at_once_and_in_places_that_are_only_alike(base):
    keyboard, prompt = Keyboard(), "tomorrow we are driving to "
    assert "Norway" not in keyboard.suggest(prompt).words
    for message in ("she is flying to Norway", "they moved to Norway", "I went back to Norway"):
        keyboard.learn(message)
    assert "Norway" in keyboard.suggest(prompt, conversation="another").words
    assert "Norway" not in keyboard.suggest("I would like to ").words


@pytest.mark.parametrize("phrase", ["ha", "zorblat", "we all want more pizza", "ha, ha ha!"])
def test_one_repetitive_message_does_not_fill_the_strip(phrase):
    keyboard, word = Keyboard(), phrase.strip("!").split()[-1]
    keyboard.learn(*SENTENCES[:100], f"{phrase} " * 300, conversation="other")
    prompts = [" ".join(sentence.split()[:3]) + " " for sentence in SENTENCES[100:140]]
    assert sum(word in keyboard.suggest(prompt).words for prompt in prompts) <= 4
    assert keyboard.predictor.word_counts.uses(word) >= USES_IN_A_MESSAGE


def test_every_word_of_a_long_message_counts(tiny):
    keyboard = Keyboard(bundle=tiny)
    keyboard.learn(" ".join(SENTENCES[:60]))
    [text] = keyboard.store.texts_after(0)[1].values()
    typed = Counter(unit.text for unit in split(text) if unit.kind is Kind.WORD)
    assert max(typed.values()) > USES_IN_A_MESSAGE
    assert {word: keyboard.predictor.word_counts.uses(word) for word in typed} == typed


def test_expecting_readings_changes_no_cosine_and_ends_with_the_next_message(tiny, monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK", 16)
    expecting, other = Keyboard(bundle=tiny), Keyboard(bundle=tiny)
    for keyboard in expecting, other:
        keyboard.learn(*SENTENCES[:9], conversation="other")
    reader = expecting.predictor.reader
    expecting.predictor.expect([reader.read(split(text)) for text in ("so", "thank you", "so")])
    np.testing.assert_allclose(cosines(expecting), cosines(other), atol=1e-5)
    expecting.learn("one more", conversation="other", prepare=False)
    other.learn("one more", conversation="other")
    np.testing.assert_allclose(cosines(expecting), cosines(other), atol=1e-5)


def test_each_key_belongs_to_the_word_that_followed_as_the_window_moves(tiny, monkeypatch):
    monkeypatch.setattr(neighbours, "MAX_PLACES", 90)
    monkeypatch.setattr(neighbours, "BLOCK", 16)
    stepwise, at_once = Keyboard(bundle=tiny), Keyboard(bundle=tiny)
    messages = [*SENTENCES[:20], "ok", "ok", "thank you kindly", "ok", "ok"]
    for message in messages:
        stepwise.learn(message, conversation="other")
    at_once.learn(*messages, conversation="other")
    found, counts = cosines(stepwise), stepwise.predictor.word_counts
    assert 70 < len(found) <= 90
    np.testing.assert_allclose(found, cosines(at_once), atol=0.01)
    assert counts.history[found.argmax() - len(found)] == counts.number("kindly")
    assert found.max() == pytest.approx(1, abs=0.02)


def test_learning_message_by_message_gives_what_an_opening_gives(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(window, "MAX_CHARACTERS", 300)
    keyboard = Keyboard(tmp_path, tiny)
    for n in range(0, 24, 3):
        Store(tmp_path).add([SENTENCES[n]])  # as another process would
        keyboard.learn(*SENTENCES[n + 1 : n + 2 + n % 2], conversation="other")
    opened = Keyboard(tmp_path, tiny)
    assert len(keyboard.predictor.word_counts.sizes) == opened.store.message_count() < 12
    np.testing.assert_allclose(cosines(keyboard), cosines(opened), atol=0.01)


def test_only_typed_words_are_raised_and_the_chances_sum_to_one(base):
    keyboard, units = Keyboard(), split(SENTENCES[0])[:3]
    keyboard.learn(*SENTENCES * 2)
    predictor, lexicon = keyboard.predictor, base.lexicon
    reading = predictor.reader.read(units)
    of_tokens = softmax(reading.logits[0])
    scale, extra, own = predictor.memory().leaning(units, reading, of_tokens)
    unused = predictor.word_counts.totals[: len(scale)] == 0
    assert (scale[unused] == scale.min()).all()
    assert scale.min() < 1
    assert not extra[unused].any()
    chances = of_tokens[lexicon.firsts] * (lexicon.lengths == 1)
    for_the_rest = scale.min() * (1 - chances.sum())  # marks, and words of several tokens
    assert scale @ chances + extra.sum() + own.sum() + for_the_rest == pytest.approx(1, abs=1e-3)


def test_the_memory_lets_no_planted_word_in(base):
    keyboard = Keyboard(bundle=planted(base))
    keyboard.learn(*["my bank is closed"] * 5)
    assert keyboard.bundle.follow(Task.WORD) == 1
    assert WORD not in keyboard.suggest("my bank is ").words


def test_an_opening_reads_only_what_is_new_unless_the_first_model_differs(
    base, tiny, tmp_path, read
):
    with Keyboard(tmp_path, tiny) as keyboard:
        for message in SENTENCES[:5]:
            keyboard.learn(message)
        before = cosines(keyboard)
    Store(tmp_path).add(["one more"])
    release = raised(tiny, Task.WORD, tiny.tokenizer.encode_word("so"), by=2)
    with Keyboard(tmp_path, release) as keyboard:
        assert read == [*SENTENCES[:5], "one more"]
        np.testing.assert_array_equal(cosines(keyboard)[: len(before)], before)
        keyboard.use(base)
        assert read[6:] == read[:6]


def test_a_new_mask_gives_new_keys(tiny, read):
    keyboard = Keyboard(bundle=tiny)
    keyboard.learn(*[" ".join(SENTENCES[:3])] * 9)
    before = cosines(keyboard)
    keyboard.train(seed=0)
    assert len(read) == 18
    assert not np.allclose(cosines(keyboard), before, atol=0.01)


@pytest.mark.parametrize("end", ["wipe", "forget", "age"])
def test_the_keys_go_with_the_text(tiny, tmp_path, read, end):
    now = [2e9]
    with Keyboard(tmp_path, tiny, clock=lambda: now[0]) as keyboard:
        keyboard.learn("meet Zebulon at the secret place")
        keys, file = [*keyboard.store.memory_keys()][-1][-60:], tmp_path / "store.sqlite"
        assert keys in file.read_bytes()
        if end == "wipe":
            keyboard.wipe()
        elif end == "forget":
            keyboard.forget("zebulon")
        for days in (MAX_DAYS, 6) if end == "age" else ():  # a jump is believed after five days
            now[0] += days * DAY
            keyboard.store.expire()
        assert keys not in file.read_bytes()


def test_keys_of_text_that_will_soon_expire_are_not_stored(tiny, tmp_path, read):
    now = [2e9]
    with Keyboard(tmp_path, tiny, clock=lambda: now[0]) as keyboard:
        keyboard.learn("an old message")
        for days in (MASK_DAYS, 6):
            now[0] += days * DAY
            keyboard.store.expire()
        keyboard.learn("so")
    with Keyboard(tmp_path, tiny, clock=lambda: now[0]) as keyboard:
        assert len(cosines(keyboard)) == len(tiny.tokenizer.edges(split("so")))
