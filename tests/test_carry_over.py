"""Aggregators and devices that began on an earlier base bundle, after the packaged one changes."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pyotp
import pytest
from numpy.testing import assert_array_equal
from typer.testing import CliRunner

from fedkey.admin import admin
from fedkey.personal import open_keyboard
from fedkey_common.errors import InputError
from fedkey_device.federated.phone import Phone
from fedkey_device.keyboard import Keyboard
from fedkey_device.personal.mask_rule import MaskRule
from fedkey_device.store import Store
from fedkey_models import bundle as packaged
from fedkey_models.bundle import TOKENIZER, Bundle
from fedkey_models.format.fleet_words import FLEET_WORDS
from fedkey_models.format.layout import Task
from fedkey_models.format.weights import quantize
from fedkey_models.scoring import hits
from fedkey_protocol.messages import Step
from fedkey_protocol.rule_name import RuleName
from fedkey_server.privacy.mechanism import Privacy
from fedkey_server.settings import TaskSettings
from fedkey_server.storage.tables import FoundWord
from fedkey_server.training import bases, releases
from tests.other_base import other_base
from tests.samples import SENTENCES, typed_by
from tests.server.service import PASSWORD, advance, running, taking_part

WORD = Task.WORD
QUICK = TaskSettings(cohort=14, gate_rounds=1, guard_margin=1)
HABIT = "meet me at the quenby bridge"


@pytest.fixture(scope="module")
def new(tiny):
    return other_base(tiny)


@pytest.fixture(autouse=True)
def new_package(monkeypatch, tiny, new):
    """The package holds `new`, and an earlier fedkey held `tiny`."""
    monkeypatch.setattr(packaged, "_base", lambda: new)
    monkeypatch.setattr(bases, "EARLIER_BASES", {bases.origin(tiny)})


def command(service, *arguments):
    data = str(service.aggregator.storage.data)
    result = CliRunner().invoke(admin, [*arguments, "--data", data], catch_exceptions=False)
    service.aggregator.tick()
    return result.output


def accept(service, *words):
    with service.aggregator.storage.write() as db:
        db.add_all(FoundWord(word=word.lower(), typists=10, voters=20) for word in words)
    service.admin.word_review().accept(words)
    service.aggregator.tick()


def shaken(bundle):
    """Return the next-word weights file, with a little noise."""
    weights = bundle.weights(WORD)
    noise = np.random.default_rng(0).normal(0, 0.02, len(weights))
    return quantize(bundle.layout(WORD), weights + noise.astype(np.float32))


def test_the_stand_in_has_other_ids_and_the_same_knowledge(tiny, new):
    assert new.layout(WORD).shapes == tiny.layout(WORD).shapes
    assert new.tokenizer.encode("see you 🙂") != tiny.tokenizer.encode("see you 🙂")
    for task in Task:
        old_hits, new_hits = (
            hits(each, task, SENTENCES[:1] + SENTENCES[-30:]) for each in (tiny, new)
        )
        assert old_hits.any()
        assert_array_equal(new_hits, old_hits)


@pytest.mark.slow
def test_the_packaged_base_has_no_effect_on_what_an_old_fleet_learns(tmp_path, tiny, monkeypatch):
    def learnt(folder):
        with running(tmp_path / folder, tiny, QUICK, seed=0):
            pass
        with running(tmp_path / folder, None, QUICK, seed=0, rule=RuleName.FEDAVG) as service:
            service.installed = Bundle.load()
            devices = service.devices(13)
            service.run_round(devices)
            service.run_round(devices)
            return service.aggregator.release, service.aggregator.history.decisions(WORD)

    release, decisions = learnt("after")
    monkeypatch.setattr(packaged, "_base", lambda: tiny)
    expected, expected_decisions = learnt("before")
    assert release.follow(WORD)
    assert (release.manifest, decisions) == (expected.manifest, expected_decisions)


@pytest.mark.slow
def test_an_upgrade_keeps_the_words_and_can_be_undone_much_later(tmp_path, tiny, new):
    with running(tmp_path / "data", tiny, QUICK, keep_releases=2) as service:
        aggregator, devices = service.aggregator, service.devices(13)
        service.run_round(devices)
        accept(service, "Shiok")
        before = aggregator.release
        assert bases.NEWER_BASE in command(service, "releases")

        assert "rollback 2" in command(service, "upgrade")
        assert bases.NEWER_BASE not in command(service, "releases")
        assert "already" in command(service, "upgrade")
        assert aggregator.release.fleet_words.keys() == {"Shiok"}
        assert aggregator.plan(WORD).candidate is None  # the old model's is dropped
        done, state = aggregator.history.server_state(WORD)
        assert (done, state.momentum.any()) == (1, False)
        assert_array_equal(state.weights, new.weights(WORD))

        accept(service, "oredi")
        accept(service, "liao")
        service.run_round(devices)
        assert [record.revealed for record in aggregator.history.rounds(WORD)] == [13, 13]
        assert devices[0].bundle.files[TOKENIZER] == new.files[TOKENIZER]
        service.admin.back_up(tmp_path / "backup.zip")
    with running(tmp_path / "restored", None) as service:
        service.admin.restore(tmp_path / "backup.zip", overwrite=True, no_rounds_since=True)
        command(service, "rollback", "2")
        assert service.aggregator.release.files == before.files


@pytest.mark.slow
def test_an_upgrade_drops_the_open_round_and_gives_no_budget_back(tmp_path, tiny, new):
    with running(
        tmp_path, tiny, QUICK, rule=RuleName.CLIPPED, privacy=Privacy(8, turns=3)
    ) as service:
        history, devices = service.aggregator.history, service.devices(13)
        service.run_round(devices)
        before = history.accounts(), history.guarantee(), history.rounds(WORD)
        assert all(account.spent for account in before[0])
        under_way = [taking_part(device) for device in devices]
        assert advance(under_way) == [Step.ADVERTISE] * 13
        service.deadline()

        command(service, "upgrade")
        assert advance(under_way) == [None] * 13
        assert (history.accounts(), history.guarantee(), history.rounds(WORD)) == before
        assert service.aggregator.training_weights(WORD) == new.files[WORD.weights_file]


def test_the_dashboard_names_the_newer_base_until_the_fleet_moves(tmp_path, tiny):
    with running(tmp_path, tiny) as service:
        code = pyotp.TOTP(service.admin.add_operator("root", PASSWORD).secret).at(
            int(service.clock())
        )
        service.http.post(
            "/dashboard/login", data={"name": "root", "password": PASSWORD, "code": code}
        )
        assert "newer base bundle" in service.http.get("/dashboard").text
        command(service, "upgrade")
        page = service.http.get("/dashboard").text
        assert "upgraded to the new base" in page
        assert "newer base bundle" not in page


def test_a_model_of_the_operators_own_is_not_replaced(tmp_path, tiny, monkeypatch):
    monkeypatch.setattr(bases, "EARLIER_BASES", set())
    with running(tmp_path, tiny) as service:
        assert bases.NEWER_BASE not in command(service, "releases")
        with pytest.raises(InputError, match="model of your own"):
            command(service, "upgrade")


def test_an_import_keeps_the_accepted_words_of_its_own_language(tiny, new):
    fleet = tiny.with_files({FLEET_WORDS: b"Shiok 0.001000\nlah 0.001000\n"})
    imported = new.with_files({FLEET_WORDS: b"shiok 0.002000\n"})
    assert imported.with_fleet_words_of(fleet).fleet_words == {"shiok": 0.002, "lah": 0.001}
    spanish = Bundle(replace(new.manifest, language="es"), new.files)
    assert not spanish.with_fleet_words_of(fleet).fleet_words


def test_an_accepted_word_that_the_new_word_list_has_is_offered_once(new):
    with Keyboard(None, new.with_files({FLEET_WORDS: b"Dinner 0.001000\n"})) as keyboard:
        assert "dinner" in new.lexicon.numbers
        assert [word.lower() for word in keyboard.suggest("for dinn").words].count("dinner") == 1


def test_a_release_without_first_weights_gets_them_from_its_own_base(tmp_path, tiny):
    with running(tmp_path, tiny) as service, service.aggregator.storage.write() as db:
        early = tiny.with_files({WORD.weights_file: shaken(tiny)})
        base = releases.newest(db, 1)[0].base
        releases.publish(db, service.aggregator.storage, early, "word round 5", base, 0)
    for _ in range(2):
        with running(tmp_path, None) as service:
            assert service.aggregator.latest.release.number == 3
            assert service.aggregator.release.files[WORD.first_file] == tiny.first_weights(WORD)
    with running(tmp_path, None) as service:
        command(service, "rollback", "2")
        assert service.aggregator.release.follow(WORD)


def used(folder, bundle, rule=MaskRule.SIGNED):
    """Type and train on a keyboard, and return what it has learnt."""
    with Keyboard(folder, bundle, rule) as keyboard:
        keyboard.learn(*typed_by(1, 60, planted=HABIT))
        keyboard.add_words("zorblat")
        keyboard.forget("dinner")
        keyboard.train(seed=0)
        return keyboard.learnt(), keyboard.store.texts(), keyboard.personal.mask


@pytest.mark.parametrize(
    ("change", "rule"),
    [("tokenizer", MaskRule.SIGNED), ("weights", MaskRule.SIGNED), ("tokenizer", MaskRule.PRUNED)],
)
def test_a_personal_model_is_rebuilt_for_another_base(tmp_path, tiny, new, change, rule):
    learnt, texts, mask = used(tmp_path, tiny, rule)
    other = new if change == "tokenizer" else tiny.with_files({WORD.weights_file: shaken(tiny)})
    with Keyboard(tmp_path, other) as keyboard:
        assert keyboard.personal.mask.is_signed == mask.is_signed
        assert not np.array_equal(keyboard.personal.mask.bits, mask.bits)
        assert keyboard.store.texts() == texts
        assert (keyboard.learnt().words, keyboard.learnt().added) == (learnt.words, learnt.added)
        assert keyboard.suggest("meet me at the ").words[0] == "quenby"
        assert "dinner" not in keyboard.suggest("dinne").words


def test_a_member_keeps_the_fleets_base_and_its_mask_until_the_fleet_moves(tmp_path, tiny, new):
    folder = tmp_path / "device"
    *_, mask = used(folder, tiny)
    with running(tmp_path / "data", tiny) as service, closing(Store(folder)) as store:
        accept(service, "Shiok")
        client = service.enrol("ana")
        for moved, base in (False, tiny), (True, new):
            if moved:
                command(service, "upgrade")
            Phone(folder, client, store).update()
            with open_keyboard(folder, None) as keyboard:
                assert keyboard.bundle.files[TOKENIZER] == base.files[TOKENIZER]
                assert np.array_equal(keyboard.personal.mask.steps, mask.steps) is not moved
                assert "Shiok" in keyboard.suggest("so shio").words
