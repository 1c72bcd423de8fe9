"""The analytic Gaussian mechanism (Balle and Wang 2018, Theorem 8), for a sensitivity of 1.

The theorem gives the exact δ of a noise deviation σ at any ε. That δ falls as either σ or ε grows,
so bisection finds one from the other. It returns the safe end of its last interval: the larger σ,
or the larger ε.
"""

import math
from collections.abc import Callable

LARGEST_EXPONENT = 700  # a float overflows at e^710; a smaller exponent only overstates δ


def delta_for(sigma: float, epsilon: float) -> float:
    """Return the least δ for which noise of deviation `sigma` gives (ε, δ) privacy."""
    centre, half_gap = -epsilon * sigma, 1 / (2 * sigma)
    factor = math.exp(min(epsilon, LARGEST_EXPONENT))
    return _normal_cdf(centre + half_gap) - factor * _normal_cdf(centre - half_gap)


def sigma_for(epsilon: float, delta: float) -> float:
    """Return the least deviation of noise that gives (ε, δ) privacy."""
    return _least(lambda sigma: delta_for(sigma, epsilon) <= delta)


def epsilon_for(sigma: float, delta: float) -> float:
    """Return the least ε for which noise of deviation `sigma` gives (ε, δ) privacy."""
    if delta_for(sigma, 0) <= delta:
        return 0.0
    return _least(lambda epsilon: delta_for(sigma, epsilon) <= delta)


def _normal_cdf(x: float) -> float:
    """Unlike erf, erfc keeps its precision far into the tail."""
    return math.erfc(-x / math.sqrt(2)) / 2


def _least(is_enough: Callable[[float], bool]) -> float:
    """Return the least positive float that is enough, given that every larger one is too."""
    low, high = 0.0, 1.0
    while not is_enough(high):
        low, high = high, 2 * high
    while low < (middle := (low + high) / 2) < high:
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    return high
