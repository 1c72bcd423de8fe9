"""Checking in, and rounds with devices that are slow, vanish, retry and lie."""

import httpx
import numpy as np
import pytest

from fedkey_device.federated.client import Client, LeftOut, Refused, TooEarly
from fedkey_models.format.layout import Task
from fedkey_protocol.messages import Later, Plan, Revealed, Roster, State, Status, Step
from fedkey_protocol.secure_sum.device import SecureDevice
from fedkey_server.privacy.randomness import RandomSource
from fedkey_server.settings import TaskSettings
from fedkey_server.storage.tables import Account, Progress, RoundRecord
from tests.server.service import advance, taking_part

BOTH = list(Task)


def status(service, task=Task.WORD):
    return service.client().get("status", Status).tasks[task]


def counts(service):
    (it,) = service.rows(RoundRecord)
    return it.advertised, it.shared, it.submitted, it.revealed, it.abandoned


def finish(service, running, steps=Step):
    for _ in steps:
        advance(running)
        service.deadline()


def test_too_few_devices_show_as_such_and_use_up_no_round(service):
    devices = service.devices(12)
    running = [taking_part(device) for device in devices[:5]]
    advance(running)
    found = status(service)
    assert (found.state, found.online, found.needed) == (State.TOO_FEW_DEVICES, 5, 12)
    service.deadline()
    assert advance(running) == [None] * 5
    service.deadline()  # They counted as online for as long as they waited for the roster.
    assert (status(service).online, status(service).round, service.rows(RoundRecord)) == (0, 1, [])
    running = [taking_part(device) for device in devices]
    advance(running)
    assert status(service).state is State.GATHERING
    service.deadline()
    assert status(service).state is State.SUMMING


def test_a_round_takes_more_than_its_cohort_and_spreads_the_rest_over_a_window(service):
    clients = [service.enrol(f"d{n}") for n in range(60)]
    answers = [client.check_in([Task.WORD]) for client in clients]
    assert [isinstance(answer, Plan) for answer in answers] == [True] * 19 + [False] * 41
    assert 0 < answers[19].earliest < answers[19].latest < answers[59].latest
    assert clients[0].check_in([Task.WORD]) == answers[0]


@pytest.mark.slow
def test_a_round_finishes_when_three_in_four_selected_devices_never_show_up(start):
    service = start(word=TaskSettings(cohort=12))
    running, selected = [], 0
    for device in service.devices(90):
        service.clock.now += 0.6
        service.aggregator.tick()
        if isinstance(plan := device.client.check_in([Task.WORD]), Plan):
            selected += 1
            if selected % 4 == 0:
                device.update()
                running.append(device.steps(plan))
                advance(running[-1:])
    service.deadline()
    finish(service, running, list(Step)[1:])
    (record,) = service.rows(RoundRecord)
    assert record.selected >= 4 * record.revealed >= 48
    assert not record.abandoned


@pytest.mark.slow
def test_a_roster_is_drawn_again_when_three_in_four_vanish_before_sharing(start):
    service = start(word=TaskSettings(cohort=40))
    devices = service.devices(52)
    running = [taking_part(device) for device in devices]
    advance(running)
    service.aggregator.tick()
    advance(running[:13])
    service.deadline()
    assert advance(running[:13]) == [None] * 13
    assert isinstance(devices[13].client.check_in([Task.WORD]), Later)
    service.run_round(devices[:13])
    assert counts(service) == (52, 13, 13, 13, None)


def test_steps_close_at_once_when_all_have_answered(start):
    service = start(over_selection=1)
    running = [taking_part(device) for device in service.devices(14)]
    for step in Step:
        assert advance(running) == [step] * 14
        if step is not Step.UNMASK:
            assert advance(running[:1]) == [1.0]  # seconds to wait
        service.aggregator.tick()
    assert service.aggregator.plan(Task.WORD).number == 2


@pytest.mark.parametrize(("slow", "waits"), [(1, 60), (3, 300)])
def test_stragglers_get_a_fifth_of_the_deadline_unless_they_are_needed(service, slow, waits):
    running = [taking_part(device) for device in service.devices(19)]
    finish(service, running, range(2))
    advance(running[slow:])
    waited = 0
    while advance(running[-1:]) == [1.0]:
        service.aggregator.tick()
        service.clock.now, waited = service.clock.now + 10, waited + 10
    assert waited == waits + 10


def test_a_small_fleet_takes_the_tasks_in_turn_without_splitting(service):
    devices, tasks = service.devices(14), []
    for _ in range(4):
        plans = [device.client.check_in(BOTH) for device in devices]
        assert len(set(plans)) == 1
        tasks.append(plans[0].task)
        for device in devices:
            device.update()
        running = [device.steps(plans[0]) for device in devices]
        for _ in Step:
            advance(running)
            service.aggregator.tick()
            service.clock.now += 13
            service.aggregator.tick()
    assert tasks == ["word", "emoji", "word", "emoji"]


def test_those_who_have_just_finished_sit_out_while_others_are_expected(start):
    service = start(over_selection=1)
    devices = service.devices(28)
    running = [taking_part(device) for device in devices]
    for _ in Step:
        advance(running)
        service.aggregator.tick()

    def selected(some):
        return {isinstance(device.client.check_in([Task.WORD]), Plan) for device in some}

    assert selected(devices[:14]) == {False}
    service.deadline()  # the others have gone, so it stops waiting for them
    assert selected(devices[:14]) == {True}


def test_an_account_has_one_seat_however_many_devices_hold_its_token(service):
    clients = [service.enrol(f"d{n:02}") for n in range(12)]
    for client in [*clients, service.client(clients[0].token)]:
        plan = client.check_in([Task.WORD])
        client.put(f"rounds/{plan.id}/keys", keys := SecureDevice(plan).keys)
    service.deadline()
    roster = clients[0].get(f"rounds/{plan.id}/roster", Roster).keys
    assert (len(roster), roster[0]) == (12, keys)


def test_keys_that_neighbours_would_refuse_cost_only_their_sender(service):
    honest, *others = (service.enrol(name) for name in "abcde")
    plan = honest.check_in([Task.WORD])
    path, keys = f"rounds/{plan.id}/keys", SecureDevice(plan).keys
    honest.put(path, keys)
    with pytest.raises(LeftOut):
        others[3].put(path, SecureDevice(plan).keys)  # was never selected
    changes = {"padding": "00" * 32}, {"padding": keys.sealing}, {"commitment": "short"}
    for client, change in zip(others, changes, strict=False):
        client.check_in([Task.WORD])
        with pytest.raises(Refused, match=r"400|422"):
            client.put(path, SecureDevice(plan).keys.model_copy(update=change))
        with pytest.raises(LeftOut):
            client.put(path, SecureDevice(plan).keys)
    with pytest.raises(TooEarly):
        honest.get(f"rounds/{plan.id}/roster", Roster)


def tamper(device, ending, change):
    """The device's message to the path with that ending is changed on its way."""
    put = device.client.put
    device.client.put = lambda path, body: put(path, change(body) if ending in path else body)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "change", "expected"),
    [
        ("shares", lambda it: it.model_copy(update={"sealed": {}}), (14, 13, 13, 13)),
        ("shares", lambda it: b"{", (14, 13, 13, 13)),
        ("upload", lambda it: it[:-1], (14, 14, 13, 13)),
        ("upload", lambda it: it + b"x", (14, 14, 13, 13)),
        ("revealed", lambda it: Revealed(shares={}), (14, 14, 14, 13)),
    ],
)
def test_a_malformed_message_costs_its_senders_place_and_nobodys_time(
    start, ending, change, expected
):
    service = start(over_selection=1)
    cheat, *devices = service.devices(14)
    tamper(cheat, ending, change)
    cheating, running, refusals = taking_part(cheat), list(map(taking_part, devices)), []
    for _ in Step:
        try:
            next(cheating, None)
        except Refused as refusal:
            refusals.append(str(refusal)[-4:-1])
        advance(running)
        service.aggregator.tick()  # the clock stands still
    assert refusals in (["400"], ["413"], ["422"])
    assert counts(service) == (*expected, None)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "change"),
    [
        ("upload", lambda it: np.random.default_rng(0).bytes(len(it))),
        ("revealed", lambda it: Revealed(shares=dict.fromkeys(it.shares, "00" + "5a" * 32))),
    ],
    ids=["a corrupt sum", "a false share"],
)
def test_a_cheat_costs_only_its_own_group(start, caplog, ending, change):
    caplog.set_level("INFO", "fedkey_server")
    word = TaskSettings(cohort=24)
    services = [start(folder=name, group_size=12, word=word, seed=0) for name in "ab"]
    drawn = RandomSource(0, Task.WORD, 1).shuffled("groups", [*range(24)])
    for service, cheats in zip(services, (True, False), strict=True):
        devices = service.devices(24)
        for device in devices:
            device.rounding_key = lambda secure: bytes(32)
        if cheats:
            tamper(devices[min(drawn[::2])], ending, change)
        service.run_round(devices if cheats else [devices[n] for n in drawn[1::2]])
    spoilt, other_group_alone = (service.rows(Progress, task="word")[0] for service in services)
    assert spoilt.round == 1
    assert spoilt.master == other_group_alone.master
    assert "round 1: a sum of 12 devices; a group was abandoned: " in caplog.text


def test_with_too_few_survivors_no_share_is_asked_for_and_no_privacy_spent(service):
    running = [taking_part(device) for device in service.devices(14)]
    finish(service, running, range(2))
    finish(service, running[3:], range(1))
    assert advance(running) == [None] * 14
    assert counts(service) == (14, 14, 11, 0, "too few devices submitted")
    assert {row.sums for row in (*service.rows(Account), *service.rows(Progress))} == {0}


class LosesAnswers(httpx.HTTPTransport):
    """Each request arrives, but its first answer is lost. The round moves on in the meantime."""

    def __init__(self, service):
        super().__init__()
        self._service, self._lost = service, None

    def handle_request(self, request):
        response = super().handle_request(request)
        if request is self._lost:
            return response
        response.read()
        self._lost = request
        self._service.aggregator.tick()
        raise httpx.ReadError("lost")


def test_every_request_can_be_repeated_even_after_its_step_has_closed(start):
    services, masters = [start(folder=name, over_selection=1) for name in "ab"], []
    for service, flaky in zip(services, (True, False), strict=True):
        devices = service.devices(14)
        http = httpx.Client(base_url=service.http.base_url, transport=LosesAnswers(service))
        for device in devices:
            device.rounding_key = lambda secure: bytes(32)
            if flaky:
                device.client = Client(http, device.client.key, device.client.token, lambda _: None)
        running = [taking_part(device) for device in devices]
        for step in Step:
            assert advance(running) == [step] * 14
            service.aggregator.tick()
        masters.append(service.rows(Progress, task="word")[0].master)
        assert counts(service) == (14, 14, 14, 14, None)
    assert masters[0] == masters[1]


def test_shown_and_picked_reach_the_next_word_sum_within_the_cap(service):
    devices, reported = service.devices(14), []
    for device in devices:
        device.text, device.reported = device.text._replace(shown=10, picked=3), reported.append
    devices[-1].text = devices[-1].text._replace(shown=40_960, picked=20_480)
    service.run_round(devices, Task.EMOJI)
    service.run_round(devices, dropping={Step.SUBMIT: 1})
    found = {it.task: (it.shown, it.picked) for it in service.rows(RoundRecord)}
    assert found == {"emoji": (0, 0), "word": (120 + 4096, 36 + 2048)}
    assert reported == [device.text for device in devices[1:]]
