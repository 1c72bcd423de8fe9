"""dp-accounting and scipy are the independent answers. Earlier releases computed with them."""

import numpy as np
import pytest
from dp_accounting import get_epsilon_gaussian, get_sigma_gaussian
from scipy.special import ndtri

from fedkey_server.privacy.gaussian import epsilon_for
from fedkey_server.privacy.mechanism import LIMITS, Privacy
from fedkey_server.privacy.randomness import RandomSource

EPSILONS = np.geomspace(*LIMITS["epsilon"], 9).tolist()
DELTAS = np.geomspace(*LIMITS["delta"], 4).tolist()


@pytest.mark.parametrize("delta", DELTAS)
def test_no_allowed_budget_gets_less_noise_than_it_needs_or_visibly_more(delta):
    for epsilon in EPSILONS:
        privacy = Privacy(epsilon, delta)
        assert 1 < privacy.budget**-0.5 / get_sigma_gaussian(epsilon, delta) < 1 + 2e-6
        assert privacy.epsilon_of(privacy.budget) <= epsilon


@pytest.mark.parametrize("delta", DELTAS)
def test_a_stored_ledger_allows_the_same_sums_as_when_it_was_written(delta):
    for epsilon in EPSILONS:
        stored_cost = (get_sigma_gaussian(epsilon, delta) * (1 + 1e-6)) ** -2 / 1000
        privacy = Privacy(epsilon, delta, turns=1000)
        assert privacy.cost == pytest.approx(stored_cost, rel=1e-10, abs=0)
        assert privacy.allows(999 * stored_cost)
        assert not privacy.allows(1000 * stored_cost)


@pytest.mark.parametrize("delta", DELTAS)
def test_epsilon_is_right_for_any_spending_under_any_earlier_budget(delta):
    least = Privacy(EPSILONS[0], DELTAS[0], turns=1000).cost
    most = Privacy(EPSILONS[-1], DELTAS[-1]).budget
    for sigma in np.geomspace(least, most, 12) ** -0.5:
        expected = get_epsilon_gaussian(sigma, delta)
        assert epsilon_for(sigma, delta) == pytest.approx(expected, rel=1e-9, abs=1e-11)


def test_an_epsilon_too_large_for_floats_is_overstated():
    assert get_epsilon_gaussian(1e-3, 1e-10) <= epsilon_for(1e-3, 1e-10) < 1e6


def test_normal_draws_are_the_quantiles_of_their_bits_out_to_nine_deviations(monkeypatch):
    extremes = np.array([0, 1, 2, 2**64 - 2, 2**64 - 1], np.uint64)
    words = np.concatenate([extremes, np.random.PCG64(0).random_raw(2000) >> np.uint64(30)])
    words = np.concatenate([words, np.random.PCG64(1).random_raw(2000)])
    monkeypatch.setattr("secrets.token_bytes", lambda _: words.tobytes())
    drawn = RandomSource(None, "word", 1).normal("noise", len(words))
    expected = ndtri(((words >> 1) + 0.5) / 2.0**64) * np.where(words & 1, 1, -1)
    assert drawn == pytest.approx(expected, rel=1e-13, abs=1e-15)
    assert drawn[0] == -drawn[1] > 9
