from collections import Counter
from contextlib import closing
from dataclasses import replace

import numpy as np

from fedkey_device.federated.contribution import Work, contribute, contribute_from, train
from fedkey_device.store import Store, round_text
from fedkey_models.format.layout import Task
from fedkey_models.training.local import choose_text
from fedkey_models.training.withholding import LIFETIME_REPEATS
from fedkey_protocol.messages import Plan
from fedkey_protocol.rule_name import RuleName
from fedkey_sim.fleet.schedule import plan_tasks
from fedkey_sim.fleet.teaching import Teaching
from fedkey_sim.settings import SimulationSettings
from tests.samples import SENTENCES, typed_by, users

PHRASE = "the green door is open"
VARIED = [f"{opening} {PHRASE}" for opening in ("so", "and", "but", "well", "yes", "no")] * 30


def work_on(bundle, text, rng):
    plan = Plan.model_construct(
        task=Task.WORD,
        rule=RuleName.SIGNED,
        size=bundle.update_size(Task.WORD),
        training="weights",
        candidate=None,
    )
    return Work(plan, {"weights": bundle}, text, rng, 0, 12, bytes(32))


def test_no_phrase_or_message_is_taught_past_the_limit_and_new_text_still_is(base):
    taught, rng = Counter(), np.random.default_rng(0)
    for _ in range(2 * LIFETIME_REPEATS):
        choose_text(Task.WORD, [*VARIED, "ok", SENTENCES[0]], base.tokenizer, rng, taught)
    assert sum(times for text, times in taught.items() if PHRASE in text) == LIFETIME_REPEATS
    assert taught["ok"] == taught[SENTENCES[0]] == LIFETIME_REPEATS
    assert choose_text(Task.WORD, [*VARIED, "see you soon"], base.tokenizer, rng, taught)[1] == 4


def test_a_store_remembers_what_was_taught_and_used_up_text_gives_way_to_noise(tiny, tmp_path):
    with closing(Store(tmp_path)) as store:
        store.add(VARIED)
        work = work_on(tiny, store.for_round(), np.random.default_rng(0))
    for _ in range(LIFETIME_REPEATS):
        with closing(Store(tmp_path)) as store:
            contribute_from(store, work)
            taught = store.taught()
    assert taught.total() == LIFETIME_REPEATS
    update = train(replace(work, taught=taught))
    assert update.lessons == 0
    assert np.array_equal(np.abs(update.delta), tiny.steps(Task.WORD))


def test_a_simulated_device_has_taught_what_a_real_one_would_have_counted(tiny):
    texts = {user: round_text(typed_by(user, 8)) for user in users(12)}
    schedule = plan_tasks(texts, 12, tiny.tokenizer, SimulationSettings(dropout=0))[Task.WORD]
    counted = Counter()
    for number in range(1, 8):
        rng = np.random.default_rng(int.from_bytes(schedule.draw("training", number, "user0")))
        contribute(replace(work_on(tiny, texts["user0"], rng), taught=counted))
    peeking = replace(schedule, cheats={"user0": lambda work: work.taught})
    conduct = Teaching(texts).conduct(peeking, 8, "user0", tiny.tokenizer)
    assert conduct(work_on(tiny, texts["user0"], rng)) == counted
