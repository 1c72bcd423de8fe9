"""An aggregator that tells each device its own story about who dropped, to unmask a small sum."""

from collections import defaultdict
from contextlib import suppress
from itertools import pairwise, permutations
from typing import NamedTuple

import numpy as np
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import dok_array

from fedkey_protocol.errors import PeerError
from fedkey_protocol.keys import agree, commit, derive, public
from fedkey_protocol.messages import Shares, UnmaskRequest
from fedkey_protocol.secure_sum import shamir
from tests.protocol.secure_sum.cohorts import PLAN


class Story(NamedTuple):
    victims: list[int]  # the seats whose sum is to be unmasked
    requests: list[UnmaskRequest]  # for each seat, whose inbox is from just the seats listed


def find_story(size, quorum, threshold, most_victims):
    """Search all stories on the full graph for one that unmasks so few devices, or return None.

    The integer program knows only what a device accepts and how pads cancel.
    """
    # survives[i, j] and dropped[i, j] are what seat i is told about seat j.
    survives, dropped = np.arange(2 * size * size).reshape(2, size, size)
    victim, key_known = 2 * size * size + np.arange(2 * size).reshape(2, size)
    rows = []

    def at_least(bound, plus=(), minus=(), times=1):
        rows.append((bound, dict.fromkeys(plus, 1) | dict.fromkeys(minus, -times)))

    at_least(1, victim)
    at_least(-most_victims, minus=victim)
    for i in range(size):
        at_least(1, [survives[i, i]])
        at_least(0, minus=[dropped[i, i]])
        at_least(quorum, survives[i])
        at_least(0, survives[:, i], [victim[i]], times=threshold)
        at_least(0, dropped[:, i], [key_known[i]], times=threshold)
        at_least(-1, minus=[victim[i], key_known[i]])  # as the threshold is above a half
    for i, j in permutations(range(size), 2):
        padded = [survives[i, j], dropped[i, j]]
        at_least(-1, minus=padded)
        # A victim's pad with j is removed with j's key, or cancels against the victim j's pad.
        at_least(-1, [victim[j], key_known[j]], [victim[i], *padded])
        at_least(-2, [survives[j, i], dropped[j, i]], [victim[i], victim[j], *padded])
    for i, j in pairwise(range(size)):  # Seats are alike, so put victims first and keys last.
        at_least(0, [victim[i]], [victim[j]])
        at_least(0, [key_known[j]], [key_known[i]])

    cost = np.zeros(key_known[-1] + 1)  # any story will do
    matrix = dok_array((len(rows), len(cost)))
    for row, (_, terms) in enumerate(rows):
        matrix[row, list(terms)] = list(terms.values())
    constraints = LinearConstraint(matrix.tocsr(), lb=[bound for bound, _ in rows])
    found = milp(cost, constraints=constraints, integrality=1, bounds=Bounds(0, 1))
    if found.x is None:
        assert "infeasible" in found.message
        return None

    def chosen(variables):
        return np.flatnonzero(found.x[variables] > 0.5).tolist()

    told = zip(survives, dropped, strict=True)
    requests = [UnmaskRequest(survivors=chosen(s), dropped=chosen(d)) for s, d in told]
    return Story(chosen(victim), requests)


def tell(story, cohort):
    """Run the story against real devices. Return the victims' sum, or None if it stays masked."""
    cohort.share()
    uploads, seed_shares, key_shares = {}, defaultdict(dict), defaultdict(dict)
    for seat, request in enumerate(story.requests):
        sealed = cohort.server.inbox(seat).sealed
        senders = {*request.survivors, *request.dropped} - {seat}
        with suppress(PeerError):
            uploads[seat] = cohort.upload(
                seat, Shares(sealed={peer: sealed[peer] for peer in senders})
            )
            for about, share in cohort.devices[seat].unmask(request).shares.items():
                kind = key_shares if about in request.dropped else seed_shares
                kind[about][seat] = bytes.fromhex(share)

    total, context = cohort.encoding.vector(), PLAN.digest() + cohort.roster.digest()
    for seat in story.victims:
        keys, request = cohort.roster.keys[seat], story.requests[seat]
        seed = shamir.rebuild(seed_shares[seat])
        if seat not in uploads or commit(seed) != keys.commitment:
            return None
        total.add(cohort.encoding.unpack(uploads[seat]))
        total.pad(derive(seed, context, "own pad"), add=False)
        for peer in {*request.survivors, *request.dropped} - {*story.victims}:
            key = X25519PrivateKey.from_private_bytes(shamir.rebuild(key_shares[peer]))
            if public(key) != cohort.roster.keys[peer].padding:
                return None
            total.pad(derive(agree(key, keys.padding), context, "pair pad"), add=peer < seat)
    return total.update & (1 << cohort.encoding.bits) - 1
