"""No set of stories about who dropped unmasks a sum of fewer than 12 devices."""

import pytest
from numpy.testing import assert_array_equal

from fedkey_protocol.messages import MAX_GROUP
from fedkey_protocol.secure_sum.neighbours import (
    FULL_GRAPH_UP_TO,
    MIN_SURVIVORS,
    Graph,
    degree_and_threshold,
)
from tests.protocol.secure_sum.cohorts import Cohort
from tests.protocol.secure_sum.stories import find_story, tell

TOO_FEW = MIN_SURVIVORS - 1


def quorum_and_threshold(size):
    graph = Graph(size, b"")
    return max(MIN_SURVIVORS, graph.quorum), graph.threshold


def fewest_by_counting(size, quorum, threshold):
    """Return the smallest sum that the inequality in docs/security.md allows."""
    spare = size - quorum
    for a in range(1, quorum):
        for d in range(quorum - a, size - a + 1):
            shares = a * (a + d - quorum) + d * min(d - 1, spare) + (size - a - d) * min(d, spare)
            if shares >= d * threshold:
                return a
    return quorum


def test_the_proof_holds_for_every_full_graph():
    for size in range(MIN_SURVIVORS, FULL_GRAPH_UP_TO + 1):
        quorum, threshold = quorum_and_threshold(size)
        assert 2 * threshold > size
        assert fewest_by_counting(size, quorum, threshold) >= MIN_SURVIVORS, size


def test_the_proof_holds_for_every_ring():
    sizes = range(FULL_GRAPH_UP_TO + 1, MAX_GROUP + 1)
    for size in {degree_and_threshold(size): size for size in sizes}.values():
        graph = Graph(size, b"a roster")
        holders = graph.holders(0)
        within_reach = set().union(*map(graph.holders, holders))
        revealed = len(within_reach) * (len(holders) - graph.quorum)
        assert 2 * graph.threshold > len(holders)
        assert revealed < (graph.quorum - TOO_FEW) * graph.threshold, size


@pytest.mark.slow
@pytest.mark.parametrize("size", range(12, 25))
def test_a_search_of_all_stories_finds_no_small_sum(size):
    assert find_story(size, *quorum_and_threshold(size), TOO_FEW) is None


@pytest.mark.slow
@pytest.mark.parametrize("size", range(16, 25))
def test_no_smaller_quorum_is_safe(size):
    """Not even with the highest threshold that so few survivors could meet."""
    smaller = quorum_and_threshold(size)[0] - 1
    assert find_story(size, smaller, smaller, TOO_FEW)


@pytest.mark.slow
@pytest.mark.parametrize(("size", "victims"), [(15, 11), (17, 10), (22, 11)])
def test_a_story_that_beats_two_thirds_fails_against_real_devices(size, victims, monkeypatch):
    two_thirds = 2 * size // 3 + 1
    group = size, max(MIN_SURVIVORS, two_thirds), two_thirds
    story = find_story(*group, victims)
    assert len(story.victims) == victims == fewest_by_counting(*group)
    assert tell(story, Cohort(size)) is None

    monkeypatch.setattr("fedkey_protocol.secure_sum.neighbours.RAISED_THRESHOLDS", {})
    monkeypatch.setattr("fedkey_protocol.secure_sum.neighbours.RAISED_QUORUMS", {})
    cohort = Cohort(size)
    assert_array_equal(tell(story, cohort), cohort.updates[story.victims].sum(0))
