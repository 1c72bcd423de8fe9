from pathlib import Path

import numpy as np
import pytest

from fedkey_device.federated.contribution import Work, contribute
from fedkey_device.store import round_text
from fedkey_models.format.layout import Task
from fedkey_protocol.robust import Combine
from fedkey_protocol.rule_name import RuleName
from fedkey_protocol.rules.base import Master, Total
from fedkey_protocol.vectors import Counts
from fedkey_server.privacy.mechanism import denoised
from fedkey_server.privacy.randomness import RandomSource
from fedkey_server.rounds.group_sums import GroupSum, credible, pooled
from fedkey_server.settings import Settings, TaskSettings
from fedkey_server.storage.tables import RoundRecord
from fedkey_server.training.server_step import server_step
from fedkey_sim.fleet.cheats import Cheat, Reversed
from tests.protocol.secure_sum.cohorts import PLAN


def test_groups_follow_from_neither_names_nor_rounds():
    names = [f"d{n:02}" for n in range(48)]
    draws = [RandomSource(None, Task.WORD, 1).shuffled("groups", names) for _ in range(600)]
    assert all(sorted(it) == names for it in draws)
    together = np.mean([it.index("d00") % 3 == it.index("d03") % 3 for it in draws])
    assert together == pytest.approx(15 / 47, abs=0.1)


@pytest.mark.parametrize("task", Task)
def test_an_update_holds_the_rows_of_common_words_and_none_of_rare_ones(base, task):
    layout, (_, rare, common, _) = base.layout(task), base.tokenizer.encode("evil good 😂")
    size = base.update_size(task)
    plan = PLAN.model_copy(update={"task": task, "rule": RuleName.FEDAVG, "size": size})
    text = round_text(["evil good 😂"] * 3)
    work = Work(plan, {plan.training: base}, text, np.random.default_rng(0), 0, 12, bytes(32))
    placed = np.full(layout.size, -1)
    placed[base.shared(task)] = contribute(work).update
    sent = layout.split(placed)
    assert set(sent["embedding"][rare]) == {-1}
    assert len(set(sent["embedding"][common])) > 1
    assert task is Task.EMOJI or sent["head_bias"][rare] == -1 < sent["head_bias"][common]
    assert size < 0.4 * layout.size


def test_the_server_moves_no_rare_row(base):
    layout, (_, rare, common) = base.layout(Task.WORD), base.tokenizer.encode("evil good")
    start = Master.start(base.weights(Task.WORD))
    total = Total(np.full(base.update_size(Task.WORD), 12), 12, 0)
    after = server_step(start, [total], base, Task.WORD, 1, Settings(Path()))
    moved = layout.split(after.weights != start.weights)["embedding"]
    assert (moved[rare].any(), moved[common].all()) == (False, True)


def test_one_groups_false_counts_do_not_reach_the_gate():
    claims = (30, 20), (0, 900), (25, 22)
    sums = [GroupSum(Total(np.zeros(0), 16, 0), Counts(wins=w, losses=n)) for w, n in claims]
    assert pooled(credible(sums, Combine.TRIMMED_MEAN)) == Counts(wins=25, losses=22)


@pytest.mark.parametrize(
    ("cheat", "abandoned"), [(Cheat(), False), (Reversed(votes=9), True)], ids=["bits", "not bits"]
)
def test_the_range_check_catches_counts_that_are_not_bits(start, cheat, abandoned):
    service = start(word=TaskSettings(cohort=12))
    devices = service.devices(12)
    devices[0].contribute = cheat
    service.run_round(devices)
    assert service.rows(RoundRecord)[0].abandoned == (
        "the sum is out of range" if abandoned else None
    )


def test_the_filter_keeps_what_stands_above_the_noise():
    rng, steps = np.random.default_rng(0), np.float32([100] * 100 + [0.1] * 9900)
    signal = 0.5 * steps * rng.standard_normal(len(steps), np.float32)
    noisy = signal + rng.standard_normal(len(steps), np.float32)
    assert np.linalg.norm(denoised(noisy, steps) - signal) < 0.15 * np.linalg.norm(noisy - signal)
