from dataclasses import replace

import numpy as np
import pytest

from fedkey_device.keyboard import Keyboard
from fedkey_device.personal.mask_rule import MaskRule
from fedkey_device.suggest.predictor import Predictor
from fedkey_device.suggest.strip import suggest
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_models.inference.memo import Memo
from fedkey_models.scoring import MISS, WORD, word_ranks
from fedkey_sim.benchmark import split_users
from fedkey_sim.scoring import one_user, replay, typist
from fedkey_sim.scoring.comparison import compare
from fedkey_sim.scoring.evaluation import default_base
from tests import ROOT
from tests.samples import SENTENCES, typed_by, users


def test_the_typist_and_the_benchmark_agree_on_next_words(base):
    messages = [*SENTENCES[:40], "see http://a.example/the :D thanks"]
    expected = np.concatenate(word_ranks(base, messages))
    ((ranks, _),) = typist.type_alone([Predictor.of(base)], messages)
    assert sorted(ranks) == sorted(expected)


def test_a_model_is_compared_with_what_it_was_trained_from(base, tiny):
    spanish, name = Bundle.load(ROOT / "models/bundles/es"), Task.WORD.weights_file
    for first in base, tiny, spanish:
        assert default_base(first.with_trained(Task.WORD, b"new")).files[name] == first.files[name]
    assert default_base(spanish) is spanish
    assert default_base(tiny).manifest == base.manifest  # a rival base, which no fleet has trained


def test_keystrokes_are_those_of_typing_and_picking_key_by_key(base):
    predictor, message = Predictor.of(base), "thank you so much, a quixotic zzyzx tomorrow"
    keys, done = 0, 0
    while done < len(message):
        word = next((m for m in WORD.finditer(message) if m.start() <= done < m.end()), None)
        shown = [w.lower() for w in suggest(predictor, message[:done]).words]
        picked = word and word.group() in shown
        done = word.end() + message.startswith(" ", word.end()) if picked else done + 1
        keys += 1
    ((_, counts),) = typist.type_alone([predictor], [message])
    assert counts["characters"] - counts["saved"] == keys < len(message)


@pytest.mark.slow
def test_a_personal_model_gains_on_a_persons_own_phrase_and_never_sees_the_scored_text(tiny, base):
    log = {user: typed_by(user, 30, planted="ask Zebulon Quillon 🦦 :(") for user in users(12)}
    found = compare(base, tiny, split_users(log), MaskRule.SIGNED, workers=1)
    models = found.models
    assert models["base"].word.top3 != models["global"].word.top3
    assert models["personal"].word.gain > 0.03
    assert models["local"].keystrokes_saved > models["base"].keystrokes_saved
    assert found.replay["personal"].word.top3 > found.replay["global"].word.top3 + 0.03

    log = {user: [*typed_by(user, 24), *["Zebulon Quillon"] * 6] for user in users(12)}
    unseen = compare(tiny, tiny, split_users(log), MaskRule.SIGNED, workers=1)
    assert unseen.models["personal"].word.top3 == 0
    # The replay learns each scored message afterwards, and offers a word after its second use.
    assert 0 < unseen.replay["personal"].word.top3 <= 4 / 6


@pytest.mark.slow
def test_the_scores_depend_neither_on_the_workers_nor_on_the_memos(tiny, monkeypatch):
    parts = split_users({user: typed_by(user, 15) for user in users(12)})
    one, two = (compare(tiny, tiny, parts, MaskRule.SIGNED, workers) for workers in (1, 2))
    assert one == two
    user = next(iter(parts.histories)), parts.scored[0]
    remembering = one_user.Scorer(tiny, tiny, MaskRule.SIGNED).user(*user)
    monkeypatch.setattr(Memo, "answer", lambda _, key, compute: compute())
    assert one_user.Scorer(tiny, tiny, MaskRule.SIGNED).user(*user) == remembering


def test_the_replay_counts_what_a_keyboard_shows_before_each_message_is_sent(base, monkeypatch):
    monkeypatch.setattr(replay, "READ_AHEAD", 4)
    tasks = {task: base.layout(task).description for task in base.tasks}
    tasks[Task.WORD] = tasks[Task.WORD]._replace(context_tokens=48)
    bundle = Bundle(replace(base.manifest, tasks=tasks), base.files)
    history, long = SENTENCES[:10], " ".join(SENTENCES[20:26])
    texts = [
        *SENTENCES[10:14],
        "ask Zebulon",
        "hi\nsee you at 4821 or so",
        *["ask Zebulon"] * 2,
        long,
    ]
    expected = []
    with Keyboard(None, bundle) as keyboard:
        keyboard.learn(*history)
        for text in texts:
            for word in WORD.finditer(text):
                shown = [w.lower() for w in keyboard.suggest(text[: word.start()]).words]
                typed = word.group().lower()
                expected.append(shown.index(typed) if typed in shown else MISS)
            keyboard.learn(text)
    with Keyboard(None, bundle) as keyboard:
        keyboard.learn(*history)
        _, personal = replay.replay(Predictor.of(bundle), keyboard, texts)
    assert personal.ranks == expected
