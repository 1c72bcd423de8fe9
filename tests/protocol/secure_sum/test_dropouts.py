"""How often a group is lost when each device drops, independently, after sharing its keys."""

import numpy as np
import pytest
from scipy.stats import binom

from fedkey_protocol.messages import MAX_GROUP
from fedkey_protocol.secure_sum.neighbours import (
    FULL_GRAPH_UP_TO,
    RING_DEGREES,
    Graph,
    degree_and_threshold,
)

DROPPING, RARELY = 0.15, 0.01


def ring_loss_bound(size, degree, quorum):
    """If any neighbourhood has too many dropouts, then either the first one has, or some
    neighbourhood has one too many while the one before it has just few enough.
    """
    spare = degree + 1 - quorum
    crossing = DROPPING * (1 - DROPPING) * binom.pmf(spare, degree, DROPPING)
    return binom.sf(spare, degree + 1, DROPPING) + size * crossing


def test_a_full_graph_of_28_or_more_is_rarely_lost():
    for size in range(28, FULL_GRAPH_UP_TO + 1):
        assert binom.sf(size - Graph(size, b"").quorum, size, DROPPING) < RARELY, size


def test_a_ring_of_any_size_is_rarely_lost():
    for size in range(FULL_GRAPH_UP_TO + 1, MAX_GROUP + 1):
        assert ring_loss_bound(size, *degree_and_threshold(size)) < RARELY, size


@pytest.mark.parametrize(("size", "degree"), RING_DEGREES)
def test_no_smaller_degree_meets_the_bound(size, degree):
    for smaller in range(2, degree, 2):
        assert ring_loss_bound(size, smaller, 3 * (smaller + 1) // 4 + 1) > RARELY


@pytest.mark.parametrize("size", [65, 87, 200, 256, 512, 1024])
def test_random_dropouts_on_the_real_graph_rarely_lose_a_group(size):
    graph, holds = Graph(size, b"a roster"), np.zeros((size, size), np.float32)
    for seat in range(size):
        holds[list(graph.holders(seat)), seat] = 1
    stayed = np.random.default_rng(size).random((4000, size)) > DROPPING
    lost = (stayed.astype(np.float32) @ holds < graph.quorum).any(axis=1)
    assert lost.mean() < RARELY
