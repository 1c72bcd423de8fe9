"""Meetings on default settings: who gets rounds, who is sent away, and what the operator sees."""

import math
from collections import Counter

import pytest

from fedkey_device.federated.client import Refused
from fedkey_models.format.layout import Task
from fedkey_protocol.digests import HEADER, content_digest, is_intact
from fedkey_protocol.messages import PROTOCOL, Latest, State, Step, coarse_amount
from fedkey_server.configuration import Configuration
from fedkey_server.rounds.meetings import Timetable
from fedkey_server.storage.tables import RoundRecord
from tests.server.rounds.phones import MEETING, Phone, open_fleet, phones
from tests.server.service import advance, taking_part


@pytest.fixture
def fleet(tmp_path, tiny):
    with open_fleet(tmp_path, tiny) as opened:
        yield opened


def test_a_small_fleet_meets_at_once_and_a_large_one_is_spread():
    def starts(enrolled):
        timetable = Timetable.for_fleet(enrolled, 48)
        return [timetable.meetings(f"p{n}", MEETING + 100).next for n in range(enrolled)]

    assert set(starts(30)) == {1700}
    for enrolled in 500, 20_000:
        assert max(Counter(start // 10 for start in starts(enrolled)).values()) < 50
    assert max(starts(20_000)) <= 4 * 3600


@pytest.mark.slow
def test_late_phones_finish_rounds_of_both_tasks_though_some_vanish(fleet):
    visitors = [Phone(f"p{n:02}", late=10 * n) for n in range(18)]
    visitors[3].training = visitors[8].training = math.inf
    fleet.meet(visitors)
    assert min(len(fleet.sums(task)) for task in Task) >= 2
    told = visitors[0].told
    assert (told.reason, told.leave) == (State.NEXT_MEETING, True)
    (record,) = fleet.aggregator.overview().meetings
    assert (record.came, record.most, record.failed) == (18, 18, 0)
    assert record.rounds == sum(len(fleet.sums(task)) for task in Task)
    assert not fleet.aggregator.overview().obstacles


@pytest.mark.slow
def test_a_slow_phone_is_waited_for_once_it_is_known_to_be_slow(fleet):
    slow = Phone("slow", training=130)
    fleet.meet([slow, *phones(15)])
    assert fleet.sums(Task.WORD)[0] == 15
    assert slow.summed


@pytest.mark.slow
@pytest.mark.parametrize("scarce", Task)
def test_a_task_that_starves_does_not_block_the_other(fleet, scarce):
    (other,) = set(Task) - {scarce}
    fleet.meet(
        [*phones(7, "both"), *phones(3, "few", tasks=[scarce]), *phones(7, tasks=[other], late=30)]
    )
    assert (fleet.sums(scarce), set(fleet.sums(other))) == ([], {14})
    (obstacle,) = fleet.aggregator.overview().obstacles
    assert (obstacle.task, "10 had enough text" in obstacle.why) == (scarce, True)


@pytest.mark.slow
def test_phones_with_text_for_one_task_do_not_make_it_come_first(fleet):
    fleet.meet([*phones(5, "few", tasks=[Task.EMOJI], training=60), *phones(14, training=60)])
    assert abs(len(fleet.sums(Task.WORD)) - len(fleet.sums(Task.EMOJI))) <= 1
    assert len(fleet.sums(Task.WORD)) >= 2


def test_too_few_phones_download_nothing_and_the_operator_is_told_why(tmp_path, tiny):
    with open_fleet(tmp_path, tiny) as fleet:
        (obstacle,) = fleet.aggregator.overview().obstacles
        assert "fedkey admin invite" in obstacle.remedy
        assert fleet.meet(short := phones(4, "short", tasks=())) < 5
        assert short[0].told.reason is State.TOO_LITTLE_TEXT
        fleet.meet(phones(4, "early"))
        assert fleet.meet(phones(6)) < 450
        overview = fleet.aggregator.overview()
        assert (overview.seen, overview.short_of_text) == (14, 4)
    with open_fleet(tmp_path, tiny) as fleet:
        kept = fleet.aggregator.overview().meetings
        assert [(it.came, it.most, it.short_of_text) for it in kept] == [
            (4, 0, 4),
            (4, 4, 0),
            (6, 6, 0),
        ]
        fleet.clock.now += 15 * 24 * 3600
        assert not fleet.aggregator.overview().meetings


def test_outside_a_meeting_devices_get_a_round_at_once_and_a_lone_one_is_sent_away(fleet):
    def check_in(name):
        return fleet.aggregator.check_in(name, [Task.WORD], stay=540)

    fleet.clock.now += 900
    assert not check_in("alone").later.leave
    for _ in range(5):
        fleet.clock.now += 61
        answer = check_in("alone")
    assert answer.later.leave
    assert answer.later.earliest == answer.meetings.next == 595
    assert [bool(check_in(f"p{n}").selected) for n in range(12)] == [False] * 11 + [True]


def test_a_device_tells_only_roughly_how_much_text_it_has():
    found = [coarse_amount(held, 640, 20) for held in (19, 20, 79, 639, 640, 9999)]
    assert found == [0, 20, 40, 320, 640, 640]


@pytest.mark.slow
@pytest.mark.parametrize(("rich", "middling", "needed"), [(48, 9, 640), (30, 18, 160), (9, 9, 20)])
def test_the_text_needed_follows_the_fleet(fleet, rich, middling, needed):
    for n in range(rich):
        fleet.aggregator.check_in(f"rich{n}", [Task.WORD])
    for n in range(middling):
        fleet.aggregator.check_in(f"middling{n}", [], {Task.WORD: 160})
    answer = fleet.aggregator.check_in("poor", [], {Task.WORD: 20})
    assert fleet.aggregator.overview().text_needed[Task.WORD] == needed
    assert bool(answer.selected) == (needed == 20)


def test_the_text_needed_can_be_set(tmp_path, tiny):
    (tmp_path / "settings.toml").write_text("min_words = 100")
    with open_fleet(tmp_path, tiny, Configuration.load(tmp_path).settings(tmp_path)) as fleet:
        refused = fleet.aggregator.check_in("a", [], {Task.WORD: 50}).later
        assert refused.reason is State.TOO_LITTLE_TEXT
        assert fleet.aggregator.check_in("b", [Task.WORD]).selected.plan.min_lessons == 100
        assert fleet.aggregator.check_in("c", [], {Task.EMOJI: 1}).selected


def test_an_outdated_app_is_told_to_update_and_is_counted_until_it_has(service):
    client = service.enrol("ann")

    def check_in(**body):
        headers = {"authorization": f"Bearer {client.token}"}
        return service.http.post("/v1/check-ins", json=body, headers=headers)

    for _ in range(2):
        old = check_in(tasks=["word"])
    assert (old.status_code, "update" in old.json()["detail"]) == (426, True)
    newer = check_in(protocol=PROTOCOL + 1, unknown=1)
    assert (newer.status_code, "operator" in newer.json()["detail"]) == (426, True)
    assert service.aggregator.overview().outdated == 1
    assert client.check_in(["word"]).protocol == PROTOCOL
    client.get(f"releases/latest?protocol={PROTOCOL}", Latest)
    overview = service.aggregator.overview()
    assert (overview.outdated, overview.seen, overview.meetings[0].came) == (0, 1, 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "expected"), [("shares", (13, 13)), ("upload", (13, 13)), ("revealed", (14, 13))]
)
def test_damage_in_transit_costs_only_its_senders_place(start, ending, expected):
    service = start(over_selection=1)
    unlucky, *devices = service.devices(14)
    put = unlucky.client.put

    def damaging(path, message):
        if ending not in path:
            return put(path, message)
        body = message if ending == "upload" else message.model_dump_json().encode()
        damaged = body[:-9] + (b"1" if body[-9:-8] == b"0" else b"0") + body[-8:]
        headers = {"authorization": f"Bearer {unlucky.client.token}", HEADER: content_digest(body)}
        headers["content-type"] = "application/json"
        raise Refused(service.http.put(f"/v1/{path}", content=damaged, headers=headers).text)

    unlucky.client.put = damaging
    prompts = []
    service.http.event_hooks["response"] = [lambda it: prompts.append(it.headers.get(HEADER))]
    damaged, running, refusals = taking_part(unlucky), list(map(taking_part, devices)), []
    for _ in Step:
        try:
            next(damaged, None)
        except Refused as refusal:
            refusals.append(str(refusal))
        advance(running)
        service.aggregator.tick()
    (record,), (refusal,) = service.rows(RoundRecord), refusals
    assert "damaged" in refusal
    assert (record.abandoned, record.submitted, record.revealed) == (None, *expected)
    assert len([*filter(None, prompts)]) >= 3 * 13


def test_the_digest_is_that_of_rfc_9530():
    header = "sha-256=:RK/0qy18MlBSVnWgjwz6lZEWjP/lF5HF9bvEF8FabDg=:"
    assert content_digest(b'{"hello": "world"}\n') == header
    assert not is_intact(b'{"hello": "world"}', header)
