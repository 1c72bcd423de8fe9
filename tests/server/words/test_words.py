import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from fedkey.admin import admin
from fedkey_common.errors import InputError
from fedkey_device.store import round_text
from fedkey_models.bundle import DICTIONARY, WORDS
from fedkey_models.format.layout import Task
from fedkey_protocol.messages import Step
from fedkey_protocol.rule_name import RuleName
from fedkey_server.privacy.mechanism import Privacy
from fedkey_server.storage.tables import BallotRecord, FoundWord
from fedkey_server.words import poll
from fedkey_server.words.filters import Filters
from fedkey_server.words.review import WordReview
from tests.samples import typed_by
from tests.server.service import running


def review_of(service):
    return WordReview(service.aggregator.storage, service.aggregator.settings, service.clock)


def fleet(service, count):
    """Everyone types "shiok", every second person "oredi", and only the first "quenby"."""
    devices = service.devices(count)
    for n, device in enumerate(devices):
        own = ["so shiok", *["oredi"] * (n % 2), *["quenby quenby"] * 20 * (n == 0)]
        device.text = round_text([*typed_by(n), *own])
    return devices


def is_ballot_next(service):
    return service.aggregator.plan(Task.WORD).ballot is not None


def found_already(service, *words):
    with service.aggregator.storage.write() as db:
        db.add_all(FoundWord(word=word, typists=10, voters=20) for word in words)


@pytest.mark.slow
def test_votes_are_pooled_over_a_backup_and_no_device_votes_twice(tmp_path, tiny, monkeypatch):
    monkeypatch.setattr(poll, "FIRST_AFTER_ROUNDS", 1)
    with running(tmp_path / "old", tiny) as service:
        devices = fleet(service, 26)
        service.run_round(devices[:13])
        assert is_ballot_next(service)
        service.run_round(devices[:13])
        service.run_round(devices[:13])
        assert not is_ballot_next(service)  # these have all answered
        service.admin.back_up(tmp_path / "backup.zip")
    with running(tmp_path / "new", tiny) as service:
        service.admin.restore(tmp_path / "backup.zip", overwrite=True, no_rounds_since=True)
        service.aggregator.tick()
        for device in devices:
            device.client = service.client(device.client.token)
        for cohort in devices[:13], devices[13:]:  # the aggregator has forgotten who has answered
            service.run_round(cohort)
            assert is_ballot_next(service)
            service.run_round(cohort)
        (record,) = service.rows(BallotRecord)
        assert (record.answers, record.voters, record.counts) == (39, 26, "")
        found = {word.word: word.typists for word in review_of(service).words()}
        assert found["shiok"] >= 22
        assert 9 <= found["oredi"] <= 17
        assert "quenby" not in found
        assert [row.number for row in service.aggregator.history.rounds(Task.WORD)] == [1, 2, 3, 4]


@pytest.mark.slow
def test_the_devices_of_a_failed_first_sum_may_vote_again(service):
    devices = fleet(service, 13)
    review_of(service).search()
    for dropping in {Step.SUBMIT: 2}, {}:
        service.run_round(devices)
        service.run_round(devices, dropping=dropping)
    assert review_of(service).voters() == 13


def test_the_operator_decides_what_the_next_releases_hold(stored):
    found_already(stored, "byu", "lah", "shiok")
    review, aggregator = review_of(stored), stored.aggregator
    assert review.reject(["lah"]) is None
    assert (review.accept(["BYU"]), review.accept(), review.accept()) == (2, 3, None)
    aggregator.tick()
    (device,) = stored.devices(1)
    device.update()
    assert device.bundle.fleet_words == {"BYU": 0.001, "shiok": 0.001}
    assert review.reject(["Byu"]) == 4
    stored.admin.roll_back(1)
    states = {word.word: word.state for word in review.words()}
    assert states == {"shiok": "waiting", "byu": "rejected", "lah": "rejected"}
    with pytest.raises(InputError, match="no ballot has found"):
        review.accept(["shiok", "other"])


def test_the_command_lists_and_accepts(service):
    found_already(service, "shiok", "shit")

    def run(*arguments):
        data = str(service.aggregator.storage.data)
        return CliRunner().invoke(admin, ["words", *arguments, "--data", data])

    assert "about 10 of 20" in run().output
    assert "cannot be accepted" in str(run("accept", "shit").exception)
    assert "release 2" in run("accept", "--all").output
    assert [row["state"] for row in json.loads(run("--json").output)] == ["accepted", "filtered"]


def test_only_words_that_lack_a_mark_are_filtered_and_not_those_with_a_slip(base):
    filters = Filters(base.with_files({WORDS: base.files[WORDS] + "\npequeñín\n".encode()}))
    assert filters.objection("dont") == "is don't without its apostrophe"
    assert filters.objection("pequenin") == "is pequeñín without its accent"
    assert all(map(filters.objection, ["im", "youre", "thats"]))
    assert not any(map(filters.objection, ["lah", "hve", "tink", "wif", "byu", "привет"]))


def test_misspellings_are_doubted_and_slang_with_a_slip_is_not(base):
    misspelt = ["alot", "definately", "recieve", "wierd", "seperate", "begining"]
    slang = [
        "lah",
        "hve",
        "tink",
        "wif",
        "byu",
        "nite",
        "somethin",
        "chillin",
        "alreadi",
        "pleasee",
        "oredi",
        "привет",
    ]
    listed = "\n".join(["receive", "weird", "separate", "beginning", "something", "already", "buy"])
    filters = Filters(base.with_files({WORDS: listed.encode(), DICTIONARY: b"\n"}))
    assert filters.doubt("alot") == "looks like a misspelling of a lot"
    assert all(map(filters.doubt, misspelt))
    assert not any(map(filters.doubt, slang))


def test_a_misspelling_is_accepted_only_by_name(service):
    found_already(service, "alot", "shiok")
    review = review_of(service)
    review.accept()
    assert {w.word: w.state for w in review.words()} == {"shiok": "accepted", "alot": "filtered"}
    review.accept(["alot"])
    assert {w.state for w in review.words()} == {"accepted"}


@pytest.mark.parametrize(
    "change", [{"privacy": Privacy(4), "rule": RuleName.CLIPPED}, {"new_words": False}]
)
def test_no_ballot_is_held_under_epsilon_or_when_switched_off(service, change):
    aggregator, review = service.aggregator, review_of(service)
    review.search()
    settings, progress = replace(aggregator.settings, **change), aggregator.training.progress
    for given, is_held in (settings, False), (aggregator.settings, True):
        held = poll.Poll(aggregator.storage, given, service.clock)
        held.after_round(progress[Task.WORD], ["d00"], aggregator.release)
        assert bool(held.next_plan(progress[Task.WORD])) is is_held
    with pytest.raises(InputError, match="is off"):
        replace(review, settings=settings).search()
