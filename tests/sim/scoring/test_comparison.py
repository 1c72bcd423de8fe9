import numpy as np
import pytest

from fedkey_device.personal.mask_rule import MaskRule
from fedkey_device.suggest.predictor import Predictor
from fedkey_device.suggest.strip import suggest
from fedkey_models.scoring import WORD, word_ranks
from fedkey_sim.benchmark import split_users
from fedkey_sim.scoring import typist
from fedkey_sim.scoring.comparison import compare
from tests.samples import SENTENCES, typed_by, users


def test_the_typist_and_the_benchmark_agree_on_next_words(base):
    messages = [*SENTENCES[:40], "see http://a.example/the :D thanks"]
    expected = np.concatenate(word_ranks(base, messages))
    assert sorted(typist.next_word_ranks(Predictor.of(base), messages)) == sorted(expected)


def test_keystrokes_are_those_of_typing_and_picking_key_by_key(base):
    predictor, message = Predictor.of(base), "thank you so much, a quixotic zzyzx tomorrow"
    keys, done = 0, 0
    while done < len(message):
        word = next((m for m in WORD.finditer(message) if m.start() <= done < m.end()), None)
        shown = [w.lower() for w in suggest(predictor, message[:done]).words]
        picked = word and word.group() in shown
        done = word.end() + message.startswith(" ", word.end()) if picked else done + 1
        keys += 1
    counts = typist.keystrokes(predictor, [message])
    assert counts["characters"] - counts["saved"] == keys < len(message)


@pytest.mark.slow
def test_a_personal_model_gains_on_a_persons_own_phrase_and_never_sees_the_scored_text(tiny, base):
    log = {user: typed_by(user, 30, planted="ask Zebulon Quillon 🦦 :(") for user in users(12)}
    found = compare(base, tiny, split_users(log), MaskRule.SIGNED, workers=1)
    models = found.models
    assert models["base"].word.top3 != models["global"].word.top3
    assert models["personal"].word.gain > 0.03
    assert models["local"].keystrokes_saved > models["base"].keystrokes_saved
    assert found.parts["counts"].gain > 0.03

    log = {user: [*typed_by(user, 24), *["Zebulon Quillon"] * 6] for user in users(12)}
    unseen = compare(tiny, tiny, split_users(log), MaskRule.SIGNED, workers=1)
    assert unseen.models["personal"].word.top3 == 0
