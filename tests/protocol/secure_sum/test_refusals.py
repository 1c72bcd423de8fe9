"""A device against a server that lies."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkey_protocol.errors import PeerError
from fedkey_protocol.messages import Roster, Shares, UnmaskRequest
from fedkey_protocol.secure_sum.device import SecureDevice
from fedkey_protocol.secure_sum.neighbours import Graph
from tests.protocol.secure_sum.cohorts import PLAN, Cohort


def test_a_group_below_the_floor():
    with pytest.raises(PeerError, match="floor of 12"):
        Cohort(11).share()


@pytest.mark.parametrize("seats", [range(1, 14), [0, 1, *range(1, 13)]], ids=["absent", "twice"])
def test_a_false_roster(seats):
    cohort = Cohort(14)
    with pytest.raises(PeerError, match="roster"):
        cohort.devices[0].share(Roster(keys=[cohort.roster.keys[seat] for seat in seats]))


def test_a_key_of_low_order():
    cohort = Cohort(12)
    weak = cohort.roster.keys[1].model_copy(update={"sealing": "00" * 32})
    with pytest.raises(PeerError, match="low order"):
        cohort.devices[0].share(Roster(keys=[cohort.roster.keys[0], weak, *cohort.roster.keys[2:]]))


@pytest.mark.parametrize(("devices", "shown"), [(13, 10), (17, 11), (24, 15)])
def test_an_inbox_with_too_few_neighbours(devices, shown):
    cohort = Cohort(devices).share()
    few = dict(list(cohort.server.inbox(0).sealed.items())[:shown])
    with pytest.raises(PeerError, match="only"):
        cohort.upload(0, Shares(sealed=few))


def test_a_graph_other_than_the_rosters():
    cohort = Cohort(201)
    cohort.devices[0].share(cohort.roster)
    stranger = min(set(range(201)) - Graph(201, cohort.roster.digest()).holders(0))
    inbox = {stranger: "0" * 164}
    with pytest.raises(PeerError, match="not a neighbour"):
        cohort.upload(0, Shares(sealed=inbox))


def test_a_neighbour_that_was_given_another_plan():
    cohort = Cohort(12)
    cohort.devices[1] = SecureDevice(PLAN.model_copy(update={"training": "b" * 64}))
    cohort.roster = Roster(keys=[device.keys for device in cohort.devices])
    with pytest.raises(PeerError, match="another plan"):
        cohort.share().upload(0)


@pytest.mark.parametrize(
    ("devices", "survivors", "dropped", "reason"),
    [
        (14, range(14), [3], "both dropped and surviving"),
        (14, range(11), range(11, 14), "only 11"),
        (17, range(12), range(12, 17), "only 12 devices survive; 13 must"),
        (24, range(16), range(16, 24), "only 16"),
        (14, range(1, 14), [0], "not listed as surviving"),
        (14, range(13), [], "not those that shared"),
    ],
)
def test_a_false_unmask_request_and_anything_after_it(devices, survivors, dropped, reason):
    cohort = Cohort(devices).share().submit()
    with pytest.raises(PeerError, match=reason):
        cohort.devices[0].unmask(UnmaskRequest(survivors=list(survivors), dropped=list(dropped)))
    with pytest.raises(PeerError, match="out of turn"):
        cohort.devices[0].unmask(cohort.server.unmask_request())


def test_a_second_unmask_request_or_upload():
    cohort = Cohort(14).share().submit()
    cohort.devices[0].unmask(cohort.server.unmask_request())
    with pytest.raises(PeerError, match="second time"):
        cohort.devices[0].unmask(UnmaskRequest(survivors=list(range(13)), dropped=[13]))
    with pytest.raises(PeerError, match="second time"):
        cohort.upload(1)


@given(st.integers(0, 14))
def test_different_stories_never_yield_both_secrets_of_a_device(told_it_dropped):
    cohort, kinds = Cohort(15).share().submit(), Counter()
    for seat, device in enumerate(cohort.devices):
        dropped = [14] if seat < told_it_dropped else []
        request = UnmaskRequest(survivors=list(range(15 - len(dropped))), dropped=dropped)
        kinds[bool(dropped)] += 14 in device.unmask(request).shares
    assert min(kinds[True], kinds[False]) < Graph(15, b"").threshold


def test_a_neighbour_that_was_given_another_roster():
    cohort = Cohort(13)
    planted = Roster(keys=[*cohort.roster.keys[:12], SecureDevice(PLAN).keys])
    cohort.server.take_shares(1, cohort.devices[1].share(planted))
    with pytest.raises(PeerError, match="another plan or roster"):
        cohort.share(without=[1]).upload(0)


def test_a_rounding_key_belongs_to_one_pair_and_one_round():
    keys = [device.rounding_key() for device in Cohort(13).share().devices]
    assert keys[0:12:2] == keys[1:12:2]
    assert len({*keys, Cohort(13).share().devices[0].rounding_key()}) == 8
