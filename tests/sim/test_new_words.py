import json
from dataclasses import replace

import pytest

from fedkey_models.bundle import Bundle
from fedkey_models.format.fleet_words import FLEET_WORDS
from fedkey_sim.settings import SimulationSettings
from fedkey_sim.simulation import MODEL, REPORT, simulate
from tests.samples import typed_by, users


@pytest.mark.slow
def test_secure_and_plain_runs_accept_the_same_words_and_train_as_without_them(tmp_path, tiny):
    rows = (
        {"user": user, "text": text}
        for n, user in enumerate(users(34))
        for text in [*typed_by(user), "so shiok", "i dont know", *["quenby"] * 9 * (n == 1)]
    )
    (log := tmp_path / "log.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    settings = SimulationSettings(rounds=1, cohort=16, plain=True)
    runs = {
        "plain": settings,
        "secure": replace(settings, plain=False),
        "without": replace(settings, new_words=False),
    }
    results = {name: simulate([log], tmp_path / name, tiny, run, 1) for name, run in runs.items()}
    plain, secure, without = (Bundle.load(tmp_path / name / MODEL) for name in runs)
    assert plain.files == secure.files == without.files | {FLEET_WORDS: plain.files[FLEET_WORDS]}
    assert "shiok" in plain.fleet_words
    assert not {"dont", "quenby"} & plain.fleet_words.keys()
    assert results["plain"].new_words == results["secure"].new_words
    assert "shiok" in (tmp_path / "plain" / REPORT).read_text()
    written = (path for path in (tmp_path / "secure").rglob("*") if path.is_file())
    assert not any(b"quenby" in path.read_bytes() for path in written)
    assert results["without"].new_words is None
    assert not without.fleet_words
