"""Shamir's sharing of a 32-byte secret. The holder in seat s gets the polynomial at s + 1."""

import secrets
from collections.abc import Iterable, Mapping
from functools import lru_cache

PRIME = 2**256 + 297
SHARE_BYTES = 33


def deal(secret: bytes, threshold: int, seats: Iterable[int]) -> dict[int, bytes]:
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
    """The secret if there are enough true shares; otherwise 32 meaningless bytes."""
    weights = _lagrange(tuple(shares))
    total = sum(w * int.from_bytes(s) for w, s in zip(weights, shares.values(), strict=True))
    return (total % PRIME).to_bytes(SHARE_BYTES)[1:]


@lru_cache(maxsize=16)  # in a full graph, every secret is rebuilt from the same seats
def _lagrange(seats: tuple[int, ...]) -> list[int]:
    weights = []
    for seat in seats:
        above = below = 1
        for other in seats:
            if other != seat:
                above, below = above * (other + 1), below * (other - seat)
        weights.append(above * pow(below, -1, PRIME) % PRIME)
    return weights
