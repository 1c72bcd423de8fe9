import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from fedkey_protocol.robust import CORRECTION, Combine, combine, screened
from fedkey_protocol.rule_name import RuleName
from fedkey_protocol.rules import RULES
from fedkey_protocol.rules.base import Total, Update
from fedkey_protocol.rules.clipped import LENGTH

SIZE = 64
STEPS = np.full(SIZE, 0.01, np.float32)
anything = arrays(np.float32, SIZE, elements=st.floats(width=32))


def sent(rule, delta, frozen=STEPS):
    u = np.random.default_rng(0).random(SIZE, np.float32).clip(0.01, 0.99)
    return RULES[rule].encode(Update(delta, frozen, STEPS, 4096), u).astype(np.int64)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@given(anything, anything)
def test_replacing_a_user_moves_the_integers_no_further_than_the_sensitivity(one, other):
    clipped = sent(RuleName.CLIPPED, one), sent(RuleName.CLIPPED, other)
    assert np.sum((clipped[0] - LENGTH) ** 2) <= LENGTH**2
    assert np.linalg.norm(clipped[0] - clipped[1]) <= RULES[RuleName.CLIPPED].sensitivity(SIZE)


@pytest.mark.parametrize("rule", RuleName)
def test_the_sensitivity_is_reached(rule):
    up, down = (sent(rule, np.full(SIZE, value, np.float32)) for value in (2, -2))
    assert np.linalg.norm(up - down) == pytest.approx(RULES[rule].sensitivity(SIZE), rel=1e-3)


def test_a_masks_sensitivity_is_the_root_of_its_size_however_short_its_update():
    short = STEPS / 1000
    u = np.full(SIZE, 0.5, np.float32)
    up, down = (
        RULES[RuleName.SIGNED].encode(Update(d, STEPS, STEPS, 1), u) for d in (short, -short)
    )
    assert np.linalg.norm(up != down) == RULES[RuleName.SIGNED].sensitivity(SIZE) == 8


def test_a_sum_of_clipped_floats_that_is_too_long_is_impossible():
    rule, longest = RULES[RuleName.CLIPPED], sent(RuleName.CLIPPED, np.ones(SIZE, np.float32))
    assert rule.is_possible(Total(12 * longest, 12, 0))
    assert not rule.is_possible(Total(12 * longest + 100, 12, 0))
    assert rule.is_possible(Total(12 * longest + 100, 12, 0, deviation=100))


@pytest.mark.parametrize("how", [Combine.MEDIAN, Combine.TRIMMED_MEAN])
@given(st.integers(3, 9), arrays(np.float32, SIZE, elements=st.floats(-1e6, 1e6, width=32)))
def test_one_group_cannot_take_a_weight_outside_what_the_others_asked_for(how, groups, cheat):
    honest = np.random.default_rng(groups).choice(np.float32([-1, 1]), (groups - 1, SIZE))
    found = combine(np.vstack([cheat, honest]), how)
    assert (honest.min(axis=0) <= found).all()
    assert (found <= honest.max(axis=0)).all()


def test_each_way_of_combining_against_its_definition():
    angles = np.float32([0.0, 0.1, 0.15, 0.4, 3.0])
    rows = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    longer = rows * np.float32([[1], [1], [1], [1], [50]])
    expected = {
        Combine.MEAN: rows.mean(axis=0),
        Combine.MEDIAN: np.median(rows, axis=0),
        Combine.TRIMMED_MEAN: (rows.sum(0) - rows.min(0) - rows.max(0)) / 3,
        Combine.KRUM: rows[1],
    }
    for how, value in expected.items():
        assert combine(longer.copy(), how) == pytest.approx(value, abs=1e-6)


def test_screening_leaves_out_a_nudge_that_the_median_lets_through():
    rng, size = np.random.default_rng(0), 20_000
    steps, nudge = np.ones(size, np.float32), rng.choice(np.float32([-0.05, 0.05]), size)
    momentum = nudge / 3 + rng.normal(0, 0.03, size).astype(np.float32)
    updates = rng.normal(0, 0.2, (3, size)).astype(np.float32)
    updates[1] += nudge

    def let_through(update):
        return update @ nudge / (nudge @ nudge)

    assert let_through(combine(updates.copy(), Combine.MEDIAN)) > 0.25
    assert let_through(screened(updates.copy(), Combine.MEDIAN, steps, momentum)) < 0.08


def test_a_group_that_screening_misses_moves_a_weight_only_a_little_past_the_others():
    updates, steps = np.float32([[1, 0], [0, 0], [0, 50]]), np.ones(2, np.float32)
    updates = np.hstack([updates, np.full((3, 1), 100, np.float32)])
    found = screened(
        updates, Combine.MEDIAN, np.append(steps, np.float32(1)), np.float32([1, 0, 0])
    )
    assert found[1] == pytest.approx(CORRECTION)
