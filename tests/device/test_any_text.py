"""No text makes suggesting, drafting, learning or scoring raise."""

import pytest

from fedkey_device.draft import Draft
from fedkey_device.keyboard import Keyboard
from fedkey_device.suggest.cursor import MAX_CONTEXT_TOKENS
from fedkey_models.format.layout import Task
from fedkey_models.scoring import SHOWN, hits
from tests.texts import LONG_WORDS, any_texts


@pytest.mark.parametrize("word", LONG_WORDS)
def test_a_word_longer_than_the_context_is_learnt_completed_and_followed(base, word):
    assert len(base.tokenizer.encode_word(word)) > MAX_CONTEXT_TOKENS
    keyboard = Keyboard(bundle=base)
    assert len(keyboard.suggest(f"{word} ").words) == SHOWN
    keyboard.learn(word, word)
    assert keyboard.suggest(word[:-1]).words == keyboard.suggest(word).words == [word]


def test_any_text_is_drafted_learnt_and_trained_on(tiny):
    keyboard = Keyboard(bundle=tiny)
    draft, texts = Draft(keyboard), any_texts(100)
    for n, text in enumerate(texts):
        draft.paste(text[:-2])
        for key in f"{text[-2:]} ":
            draft.type(key)
            assert len(draft.strip) <= 2 * SHOWN
            assert draft.text.endswith(draft.suggestions.typed)
        draft.backspace()
        draft.pick(n % 4)
        draft.send()
    keyboard.train(seed=0)
    assert keyboard.learnt().messages > len(texts) / 2


@pytest.mark.parametrize("task", Task)
def test_any_text_is_scored(tiny, task):
    texts = [f"{text} the 🙂" for text in any_texts(100)]
    assert len(hits(tiny, task, texts)) == sum(map(task.spec.count_questions, texts))
