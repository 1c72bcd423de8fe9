"""When a device comes, on a simulated clock, against an aggregator that answers as it is told."""

import json
from contextlib import suppress

import httpx
import pytest

from fedkey_device.federated.client import Client, Outdated
from fedkey_device.federated.loop import DeviceLoop
from fedkey_device.federated.round import Device
from fedkey_device.federated.timetable import JOB_SECONDS, Timetable
from fedkey_device.store import RoundText
from fedkey_protocol.digests import HEADER, content_digest
from fedkey_protocol.messages import ROUND_SECONDS, Meetings, State, Status

HOUR, EVERY = 3600, 1800
WORD = {"state": State.GATHERING, "round": 1, "online": 0, "needed": 12, "min_lessons": 640}


def answer(status, body, **headers):
    stream = httpx.ByteStream(json.dumps(body).encode())
    return httpx.Response(status, stream=stream, headers=headers)


def client_of(handle, **options):
    http = httpx.Client(base_url="http://localhost", transport=httpx.MockTransport(handle))
    return Client(http, "", **options)


class Night:
    """Runs a device's loop, and records the times of its requests."""

    def __init__(self, bundle, words=700, leave=True, status=lambda now: 200):
        self.now, self.times, self.check_ins, self.news = 700.0, [], [], []
        self._leave, self._status = leave, status
        client = client_of(self._handle, sleep=self._sleep, clock=lambda: self.now)
        device = Device(client, RoundText(["see you"] * (words // 2), []), bundle)
        device.update = lambda: None
        self.loop = DeviceLoop(device, self.news.append)

    def run(self, hours):
        self._end = hours * HOUR
        with suppress(KeyboardInterrupt):
            self.loop.run()
        return self

    def _sleep(self, seconds):
        self.now += seconds
        if self.now >= self._end:
            raise KeyboardInterrupt

    def _handle(self, request):
        self.times.append(self.now)
        if (status := self._status(self.now)) != 200:
            return answer(status, {"detail": "update the app"})
        if request.method == "GET":
            return answer(200, {"tasks": {"word": WORD}})
        self.check_ins.append(json.loads(request.content))
        later = {"reason": State.GATHERING, "earliest": 30, "latest": 30, "leave": self._leave}
        meetings = {"next": EVERY - self.now % EVERY, "every": EVERY, "open": 420}
        return answer(200, {"later": later, "meetings": meetings})


@pytest.mark.parametrize("words", [0, 700])
def test_a_device_comes_at_once_and_then_only_to_the_meetings(tiny, words):
    assert sorted(set(Night(tiny, words).run(2).times)) == [700, 1800, 3600, 5400]


def test_a_device_that_is_never_sent_away_leaves_before_android_would_stop_it(tiny):
    night = Night(tiny, leave=False).run(1)
    assert 300 < max(night.times) - 1800 <= JOB_SECONDS - ROUND_SECONDS
    assert all(ROUND_SECONDS <= asked["stay"] < JOB_SECONDS for asked in night.check_ins)


def test_a_device_with_less_text_than_asked_says_roughly_how_much(tiny):
    asked = Night(tiny, words=200).run(0.3).check_ins[0]
    assert (asked["tasks"], asked["less"]) == ([], {"word": 160})


def test_the_meetings_are_kept_while_the_aggregator_is_down(tiny):
    night = Night(tiny, status=lambda now: 503 if 1000 < now < 5000 else 200).run(2)
    assert all(time % EVERY < JOB_SECONDS for time in night.times if time > 700)
    assert len(night.check_ins) == 2


def test_an_outdated_device_says_so_and_asks_once_a_day(tiny):
    night = Night(tiny, status=lambda now: 426).run(30)
    assert night.times == [700, 700 + 24 * HOUR]
    assert "update the app" in night.news[0]
    with pytest.raises(Outdated):
        Night(tiny, status=lambda now: 426).loop.run(rounds=1)


def test_a_late_job_joins_its_meeting_or_waits_for_the_next():
    timetable = Timetable()
    timetable.hear(Meetings(next=100, every=EVERY, open=420), now=5000)
    waits = {5050: 50, 5100: 0, 5520: 0, 5600: 1300, 5100 + 9 * EVERY + 60: 0}
    assert {now: timetable.wait(now) for now in waits} == waits
    assert timetable.wait(30) == 0  # after a reboot


def test_a_slow_device_begins_its_last_round_sooner_but_always_tries_one():
    assert Timetable(work=5).stay(0, 400) > Timetable(work=90).stay(0, 400) == 0
    assert Timetable(work=HOUR).stay(0, 10) > 0


def test_what_is_put_has_a_digest_and_a_damaged_answer_is_fetched_again():
    intact, requests = content_digest(b'{"tasks": {}}'), []

    def handle(request):
        requests.append(request)
        return answer(200, {"tasks": {} if requests[1:] else []}, **{HEADER: intact})

    client = client_of(handle, sleep=lambda _: None)
    assert client.get("status", Status).tasks == {}
    client.put("upload", b"padded")
    assert [it.headers.get(HEADER) for it in requests] == [None, None, content_digest(b"padded")]
