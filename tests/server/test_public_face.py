import re
from pathlib import Path

import httpx
import numpy as np

from fedkey_models.format.layout import Task
from fedkey_server.accounts.simulated import add_accounts, issue_invites, issue_tokens
from fedkey_server.configuration import Configuration
from fedkey_server.history import open_history
from fedkey_server.serve import on_loopback
from fedkey_server.settings import Settings, TaskSettings
from tests.server.service import PASSWORD


def test_the_operators_defaults_are_the_aggregators(tmp_path):
    assert Configuration.load(tmp_path).settings(tmp_path) == Settings(tmp_path)


def test_no_repr_shows_the_databases_password(tmp_path):
    configuration = Configuration.load(tmp_path, database="postgresql://ann:hunter2@host/name")
    assert "hunter2" in configuration.settings(tmp_path).database
    assert "hunter2" not in f"{configuration!r} {configuration.settings(tmp_path)!r}"


def test_simulated_accounts_get_tokens_that_work_and_keep_their_place(stored):
    aggregator = stored.aggregator
    add_accounts(aggregator, ["ann"])
    old = issue_tokens(aggregator, ["ann", "bob"])
    add_accounts(aggregator, ["ann", "bob"])
    new = issue_tokens(aggregator, ["ann", "bob"])
    assert list(old) == ["ann"]
    owners = [aggregator.accounts.owner(token) for token in (old["ann"], *new.values())]
    assert owners == [None, "ann", "bob"]
    stored.client().register(issue_invites(aggregator, 1)[0], "cat", PASSWORD)
    assert [account.name for account in aggregator.history.accounts()] == ["ann", "bob", "cat"]


def test_another_process_can_read_what_was_committed(start, tiny):
    service = start(word=TaskSettings(cohort=12, gate_rounds=1, guard_margin=1, pace=0))
    devices = service.devices(12)
    for _ in range(2):
        service.run_round(devices)
    with open_history(service.aggregator.settings.data) as history:
        assert [row.number for row in history.rounds(Task.WORD)] == [1, 2]
        assert [(row.round, row.refused) for row in history.decisions(Task.WORD)] == [(1, None)]
        assert (history.release_count(), history.key) == (2, service.aggregator.key)
        first, last = history.releases(5)
        rounds, state = history.server_state(Task.WORD)
    assert first.files[Task.WORD.weights_file] == tiny.files[Task.WORD.weights_file]
    assert last.manifest == service.aggregator.release.manifest
    assert rounds == 2
    assert np.allclose(state.weights, tiny.weights(Task.WORD))


def test_invites_name_the_loopback_address(service):
    with on_loopback(service.aggregator) as url:
        assert service.admin.invite(1, 60)[0].server == url
        assert httpx.get(f"{url}/healthz", trust_env=False).is_success


def test_no_outsider_reaches_the_storage_through_an_aggregator():
    """The import contract cannot see an attribute, such as `aggregator.storage`."""
    root = Path(__file__).parents[2]
    folders = "android-harness/fedkey_android", "bench", "cli", "device_sim", "examples", "studies"
    sources = [path for folder in folders for path in (root / folder).rglob("*.py")]
    assert len(sources) > 100
    reach = re.compile(r"(?<!fedkey_server)\.storage\b|\b(aggregator|server)\.training\.")
    assert not [path for path in sources if reach.search(path.read_text("utf-8"))]
