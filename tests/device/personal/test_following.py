import pytest

from fedkey_device.keyboard import Keyboard
from fedkey_device.personal import following
from fedkey_device.personal.following import judge
from fedkey_device.personal.model import Personal
from fedkey_models.format.layout import Task
from fedkey_models.text.redaction import Typed
from tests.planting import WORD, planted, raised, scrambled
from tests.samples import SENTENCES

PROMPTS = "I am going to ", "see you ", "what do you "


def test_a_release_is_followed_only_if_it_suits_the_persons_unaided_text(base):
    release = raised(base, Task.WORD, base.tokenizer.encode_word("so"), by=2)
    usual = [Typed(text) for text in SENTENCES[:30]]
    assert judge(release, Task.WORD, [Typed("so it is so good")] * 5) == 1
    assert judge(scrambled(base), Task.WORD, usual) == 0
    assert judge(scrambled(base), Task.WORD, [Typed(t, ((0, len(t)),)) for t, _ in usual]) == 1
    assert judge(scrambled(base, Task.EMOJI), Task.EMOJI, [Typed(t) for t in SENTENCES]) < 1


def test_a_keyboard_drops_a_bad_release_as_its_person_types_and_remembers_that(
    base, tmp_path, monkeypatch
):
    with Keyboard(tmp_path, scrambled(base)) as keyboard, Keyboard(bundle=base) as unharmed:
        assert keyboard.bundle.follow(Task.WORD) == 1
        for each in keyboard, unharmed:
            each.learn(*SENTENCES[:100])
        assert [*map(keyboard.suggest, PROMPTS)] == [*map(unharmed.suggest, PROMPTS)]
    monkeypatch.delattr(following, "judge")
    with Keyboard(tmp_path, scrambled(base)) as keyboard:
        assert keyboard.bundle.follow(Task.WORD) == 0


@pytest.mark.slow
def test_a_personal_mask_lets_no_planted_word_in(base, tmp_path):
    with Keyboard(tmp_path, planted(base)) as keyboard:
        keyboard.learn(*(" ".join(SENTENCES[n : n + 3]) for n in range(9)))
        keyboard.train(seed=0)
    with Keyboard(tmp_path, planted(base)) as keyboard:
        assert Personal.decode(keyboard.store.learnt("personal")).trained
        assert WORD not in keyboard.suggest("my bank is ").words
