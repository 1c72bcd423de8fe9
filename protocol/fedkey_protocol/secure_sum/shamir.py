"""Shamir's secret sharing, for a secret of 32 bytes.

The secret is the constant term of a random polynomial over a prime field, and the holder in seat s
gets the polynomial's value at s + 1. Any `threshold` of the values determine the polynomial, and
fewer say nothing about the secret.
"""

import secrets
from collections.abc import Iterable, Mapping
from functools import lru_cache

PRIME = 2**256 + 297
SHARE_BYTES = 33


def deal(secret: bytes, threshold: int, seats: Iterable[int]) -> dict[int, bytes]:
    """Return a share for each seat, of which any `threshold` rebuild the secret."""
    coefficients = [secrets.randbelow(PRIME) for _ in range(threshold - 1)]
    coefficients.append(int.from_bytes(secret))
    shares = {}
    for seat in seats:
        value = 0
        for coefficient in coefficients:
            value = (value * (seat + 1) + coefficient) % PRIME
        shares[seat] = value.to_bytes(SHARE_BYTES)
    return shares


def rebuild(shares: Mapping[int, bytes]) -> bytes:
    """Return the secret, or 32 meaningless bytes if the shares are too few or one is false."""
    weights = _lagrange(tuple(shares))
    total = sum(w * int.from_bytes(s) for w, s in zip(weights, shares.values(), strict=True))
    return (total % PRIME).to_bytes(SHARE_BYTES)[1:]


@lru_cache(maxsize=16)  # in a full graph, every secret is rebuilt from the same seats
def _lagrange(seats: tuple[int, ...]) -> list[int]:
    """Return the weight of each seat's share in the polynomial's value at zero."""
    weights = []
    for seat in seats:
        numerator = denominator = 1
        for other in seats:
            if other != seat:
                numerator, denominator = numerator * (other + 1), denominator * (other - seat)
        weights.append(numerator * pow(denominator, -1, PRIME) % PRIME)
    return weights
