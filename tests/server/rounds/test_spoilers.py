"""The search for devices that keep spoiling sums."""

import random

import pytest

from fedkey_models.format.layout import Task
from fedkey_protocol.messages import State
from fedkey_protocol.rule_name import RuleName
from fedkey_server.privacy.mechanism import CHECK_SHARE, Privacy
from fedkey_server.rounds.spoilers import SpoilerSearch, SumOutcome
from fedkey_server.settings import TaskSettings
from fedkey_server.storage.tables import Account
from tests.server.rounds.phones import Phone, open_fleet, phones


def searched(seed, fleet, present, spoilers, rate=1.0, accidents=0.0, rounds=80):
    """Return the round in which each account was left out, and the number of sound sums."""
    rng, search, found, sound = random.Random(seed), SpoilerSearch(), {}, 0
    for number in range(1, rounds + 1):
        names = [f"p{n}" for n in range(fleet) if f"p{n}" not in found]
        came = rng.sample(names, min(present, len(names)))
        seated = frozenset(came) - search.sitting_out(came, 12)
        assert len(seated) >= 12
        spoilt = any(f"p{n}" in seated and rng.random() < rate for n in range(spoilers))
        spoilt |= rng.random() < accidents
        sound += not spoilt
        found |= dict.fromkeys(search.record([SumOutcome(seated, spoilt)]), number)
    return found, sound


@pytest.mark.parametrize(
    ("fleet", "present", "spoilers", "rate"),
    [(14, 14, 1, 1), (30, 16, 1, 1), (30, 18, 2, 1), (20, 20, 1, 0.5), (60, 40, 3, 1)],
)
def test_the_spoilers_are_found_and_nobody_else(fleet, present, spoilers, rate):
    for seed in range(3):
        found, sound = searched(seed, fleet, present, spoilers, rate)
        assert found.keys() == {f"p{n}" for n in range(spoilers)}
        assert sound >= 40


@pytest.mark.parametrize("accidents", [0.03, 1])
def test_nobody_is_blamed_for_spoilt_sums_that_have_another_cause(accidents):
    assert not any(searched(seed, 30, 16, 0, accidents=accidents)[0] for seed in range(3))


@pytest.mark.slow
def test_a_spoiler_is_left_out_and_shown_until_it_is_let_back_in(tmp_path, tiny):
    broken = Phone("broken", spoils=True, training=1)
    with open_fleet(tmp_path, tiny) as fleet:
        fleet.meet([broken, *phones(13, training=1)])
        assert fleet.aggregator.overview().left_out == ["broken"]
        assert (broken.told.reason, broken.told.leave) == (State.LEFT_OUT, True)
        assert min(len(fleet.sums(task)) for task in Task) >= 3
    with open_fleet(tmp_path, tiny) as fleet:
        assert not fleet.aggregator.check_in("broken", [Task.WORD]).selected
        with fleet.aggregator.storage.write() as db:
            db.get(Account, "broken").left_out = False
        assert fleet.aggregator.check_in("broken", [Task.WORD]).selected


@pytest.mark.slow
@pytest.mark.parametrize("honest", [11, 19])
def test_under_privacy_a_spoilt_sum_costs_only_its_check(tmp_path, tiny, honest):
    privacy, tasks = Privacy(8), {Task.WORD: TaskSettings(cohort=16)}
    with open_fleet(tmp_path, tiny, rule=RuleName.CLIPPED, privacy=privacy, tasks=tasks) as fleet:
        fleet.meet([Phone("broken", spoils=True, training=1), *phones(honest, training=1)])
        history = fleet.aggregator.history
        spoilt = sum(bool(it.abandoned) for it in history.rounds(Task.WORD))
        shares = [account.spent / privacy.budget for account in history.accounts()]
        summed = sum(fleet.sums(Task.WORD))
    assert spoilt == 3 if honest == 11 else summed >= 12
    assert max(shares) <= 1 + 1e-9
    assert sum(0 < share < 1.001 * spoilt * CHECK_SHARE for share in shares) == honest + 1 - summed
