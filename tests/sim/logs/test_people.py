from collections import Counter
from datetime import datetime
from statistics import mean, pvariance

import pytest

from fedkey_common.errors import InputError
from fedkey_sim.logs import Entry, by_user, read_history
from fedkey_sim.logs.people import deal
from fedkey_sim.reading import Reading

LOG = [Entry("a", None, str(n)) for n in range(40_000)]


def test_messages_are_put_in_time_order_across_time_zones():
    times = ["2024-01-01T12:00+00:00", None, "2024-01-01T13:00+05:00", "2024-01-01T09:00"]
    log = [Entry("a", t and datetime.fromisoformat(t), str(n)) for n, t in enumerate(times)]
    assert by_user(log) == {"a": ["2", "3", "0", "1"]}


def test_a_history_is_one_persons(folder):
    path = folder.write("log.csv", "user,time,text\nZoe\u0308,2,b\nBo,3,c\nZoë,1,a\n")
    with pytest.raises(InputError, match=r"2 people: 'Zoë' \(2\), 'Bo' \(1\).*--user NAME"):
        read_history([path])
    assert [entry.text for entry in read_history([path], Reading(user="Zoë"))] == ["a", "b"]
    with pytest.raises(InputError, match=r"nobody is named 'zo'\. It has 'Zoë'"):
        read_history([path], Reading(user="zo"))


def test_an_even_deal_differs_by_one_message_at_most():
    dealt = list(deal(LOG, 30, None))
    assert [entry.text for entry in dealt] == [entry.text for entry in LOG]
    assert Counter(Counter(entry.user for entry in dealt).values()) == {1333: 20, 1334: 10}


@pytest.mark.parametrize("skew", [0.5, 5])
def test_a_skewed_deal_repeats_and_has_a_dirichlets_variance(skew):
    dealt = list(deal(LOG, 400, skew))
    assert dealt == list(deal(LOG, 400, skew))
    sizes = Counter(entry.user for entry in dealt)
    shares = [sizes[f"device-{n + 1}"] for n in range(400)]
    assert pvariance(shares) / mean(shares) ** 2 == pytest.approx(1 / skew, rel=0.3)


@pytest.mark.parametrize(
    "options",
    [{"devices": 0}, {"skew": 1}, {"devices": 9, "skew": float("nan")}, {"encoding": "hex"}],
)
def test_bad_options_are_named(folder, options):
    with pytest.raises(InputError, match=f"--{list(options)[-1]}"):
        folder.read("hi", **options)
