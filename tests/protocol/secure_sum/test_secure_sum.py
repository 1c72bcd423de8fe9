import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from fedkey_protocol.errors import Abandoned, PeerError
from fedkey_protocol.messages import Revealed, Shares
from fedkey_protocol.rules.floats import FedAvg
from fedkey_protocol.secure_sum import shamir
from fedkey_protocol.secure_sum.neighbours import Graph, degree_and_threshold
from fedkey_protocol.vectors import UploadEncoding
from tests.protocol.secure_sum.cohorts import Cohort


@st.composite
def cohorts_with_dropouts(draw):
    devices = draw(st.integers(12, 26))
    spare = devices - max(12, Graph(devices, b"").quorum)
    leaving = draw(
        st.dictionaries(st.integers(0, devices - 1), st.sampled_from("abc"), max_size=spare)
    )
    largest = draw(st.sampled_from([1, 15, 1000, FedAvg.largest]))
    cohort = Cohort(devices, draw(st.integers(0, 70)), largest, draw(st.integers(0, 99)))
    return cohort, [[seat for seat in leaving if leaving[seat] == step] for step in "abc"]


@pytest.mark.slow
@given(cohorts_with_dropouts())
def test_secure_sum_equals_the_plain_sum_of_survivors(case):
    cohort, (before_sharing, before_submitting, before_unmasking) = case
    survivors = cohort.share(before_sharing).submit(before_submitting).seats
    total = cohort.unmask(before_unmasking)
    assert_array_equal(total.update, cohort.updates[survivors].sum(0))
    assert_array_equal(total.counts, cohort.counts[survivors].sum(0))


def test_a_group_sums_exactly_on_a_ring(monkeypatch):
    # The smallest real ring would take ten seconds.
    monkeypatch.setattr("fedkey_protocol.secure_sum.neighbours.FULL_GRAPH_UP_TO", 40)
    monkeypatch.setattr("fedkey_protocol.secure_sum.neighbours.RING_DEGREES", [(50, 32)])
    cohort = Cohort(50, size=70_000)
    survivors = cohort.share([1, 2]).submit([5, 30, 31, 40]).seats
    assert len(cohort.server.inbox(0).sealed) <= 32
    assert_array_equal(cohort.unmask([9, 10]).update, cohort.updates[survivors].sum(0))


def test_an_upload_is_uniform_whatever_the_device_sent():
    cohort = Cohort(16, size=64_000).share()
    cohort.updates[:] = 0
    seen = np.bincount(cohort.encoding.unpack(cohort.upload(3)).update, minlength=32)
    assert ((seen - 2000) ** 2 / 2000).sum() < 100  # chi-squared, 31 degrees of freedom


@pytest.mark.parametrize(("devices", "gone"), [(13, 2), (17, 5), (24, 8)])
@pytest.mark.parametrize("step", ["share", "submit"])
def test_a_group_is_abandoned_when_too_many_drop(devices, gone, step):
    cohort = Cohort(devices) if step == "share" else Cohort(devices).share()
    with pytest.raises(Abandoned, match="too few"):
        getattr(cohort, step)(range(gone))


def test_the_last_step_needs_only_the_threshold_and_not_the_quorum():
    cohort = Cohort(16).share().submit([0, 1, 2])
    assert_array_equal(cohort.unmask([3, 4]).update, cohort.updates[3:].sum(0))


def test_too_few_shares_unmask_nothing():
    with pytest.raises(Abandoned, match="helped to unmask"):
        Cohort(24).share().submit().unmask(range(8))


@pytest.mark.parametrize("about", [4, 5], ids=["a survivor", "a dropped device"])
def test_a_false_share_is_caught_by_the_commitments(about):
    cohort = Cohort(14).share().submit([5])
    honest = cohort.devices[0].unmask(cohort.server.unmask_request())
    cohort.server.take_revealed(0, Revealed(shares=honest.shares | {about: "00" + "5a" * 32}))
    with pytest.raises(Abandoned, match="false"):
        cohort.unmask([0])


def test_a_sum_that_bits_cannot_make_is_abandoned():
    cohort = Cohort(16)
    cohort.updates[:, 0] = [9, *[1] * 15]
    with pytest.raises(Abandoned, match="out of range"):
        cohort.share().submit().unmask()


def test_a_repeated_upload_counts_once_and_a_short_one_not_at_all():
    cohort = Cohort(12).share()
    upload = cohort.upload(0)
    with pytest.raises(PeerError, match="bytes"):
        cohort.server.take_upload(0, upload[:-1])
    cohort.server.take_upload(0, upload)
    cohort.server.take_upload(0, upload)
    cohort.submit([0]).seats.append(0)
    assert_array_equal(cohort.unmask().update, cohort.updates.sum(0))


def test_the_server_wants_a_share_for_each_neighbour():
    with pytest.raises(PeerError, match="each neighbour"):
        Cohort(12).server.take_shares(0, Shares(sealed={}))


@given(st.integers(0, 50), st.sampled_from([1, 3, 255, FedAvg.largest]), st.integers(1, 1024))
def test_an_upload_takes_the_bits_of_the_sum_and_unpacks_whole(size, largest, devices):
    encoding = UploadEncoding(size, largest, devices)
    values = np.random.default_rng(size).integers(largest * devices + 1, size=size)
    packed = encoding.pack(encoding.vector(values))
    assert_array_equal(encoding.unpack(packed).update, values)
    assert 0 <= len(packed) - 28 - size * np.ceil(np.log2(largest * devices + 1)) / 8 < 7


@given(st.binary(min_size=32, max_size=32), st.permutations(range(9)), st.integers(2, 9))
def test_a_threshold_of_shares_rebuilds_a_secret_and_fewer_do_not(secret, seats, threshold):
    shares = shamir.deal(secret, threshold, seats)
    assert shamir.rebuild({seat: shares[seat] for seat in seats[:threshold]}) == secret
    assert shamir.rebuild({seat: shares[seat] for seat in seats[: threshold - 1]}) != secret


@given(st.integers(12, 300), st.binary(max_size=4))
def test_the_graph_is_symmetric_with_a_threshold_above_two_thirds(size, roster_hash):
    graph, (degree, _) = Graph(size, roster_hash), degree_and_threshold(size)
    assert len(graph.holders(7)) == degree + 1
    assert all(7 in graph.holders(peer) for peer in graph.holders(7))
    assert 3 * graph.threshold > 2 * (degree + 1)
