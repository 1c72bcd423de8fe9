import numpy as np
import pytest

from fedkey_studies.defences import canaries, leakage, poisoning, privacy
from fedkey_studies.defences.trials import Trials
from fedkey_studies.run import Run
from tests.samples import typed_by, users


@pytest.fixture(scope="module")
def trials(tiny):
    return Trials({user: typed_by(user, 10) for user in users(100)}, tiny, rounds=1, workers=1)


def test_frozen_rows_take_word_recovery_down_to_chance(base, monkeypatch):
    rng, rare = np.random.default_rng(0), np.array(base.lexicon.words)[base.lexicon.lengths == 1]
    typed = {u: [" ".join(rng.choice(rare, 6)) for _ in range(9)] for u in users(60)}
    monkeypatch.setattr(leakage, "SAMPLES", 3)
    monkeypatch.setattr(leakage, "REBUILT", 1)
    monkeypatch.setattr(leakage, "ROUNDS", (20,))
    words, _, at_once, many = leakage.attacks(Trials(typed, base, rounds=1, workers=1))
    assert words.cell("one device's floats, rare rows sent", "Recall") > 80
    assert words.cell("one device's floats, rare rows frozen (default)", "Precision") < 10
    assert at_once.cell("sum of 12", "If thresholds were public") > 50
    assert at_once.cell("sum of 12", "Named rightly") < 25
    sent, frozen = (row[-1] for row in many.rows)
    assert sent > 25 > frozen


def test_privacy_runs_each_noise_level(trials, tmp_path, monkeypatch):
    monkeypatch.setattr(privacy, "COHORTS", (5000,))
    (table,) = privacy.privacy(trials, Run(tmp_path), epsilons=(4.0,)).tables
    assert [row[2] for row in table.rows] == [None, 24, 5000]


def test_simulated_noise_falls_with_the_cohort_and_rises_with_its_groups():
    assert privacy.noise_on_mean(24) == pytest.approx(1 / (24 * 0.925), rel=0.01)
    median_of_three = 0.67
    assert privacy.noise_on_mean(240) == pytest.approx(median_of_three / (80 * 0.925), rel=0.02)


def test_poisoning_reports_each_scenario(trials, tmp_path, monkeypatch):
    listed = poisoning.scenarios(trials)
    kept = "default defences", "planted suggestion", "flipped masks, against an operator's guard"
    few = {title: {n: it for n, it in each.items() if n in kept} for title, each in listed.items()}
    monkeypatch.setattr(poisoning, "scenarios", lambda _: {t: it for t, it in few.items() if it})
    result = poisoning.poisoning(trials, Run(tmp_path))
    assert [table.rows[0][0] for table in result.tables] == list(kept)
    assert all(
        table.cell(name, "Released").endswith("of 1")
        for table, name in zip(result.tables, kept, strict=True)
    )
    saved = b"".join(it.read_bytes() for it in tmp_path.rglob("*") if it.is_file())
    typed = [text for it in trials.texts.values() for text, _ in it.held_back]
    assert typed
    assert not any(text.encode() in saved for text in typed)


def test_exposure_is_the_secrets_rank_among_all_that_it_could_be(base):
    tokens = np.array(
        [
            base.tokenizer.encode(w)[1]
            for w in ["thank", "you", "so", "much", "dog", "blue", "pizza", "from"]
        ]
    )
    assert canaries.exposure(base, tokens, np.array([4, 0, 1, 2, 3])) == 6
    assert canaries.exposure(base, tokens, np.array([4, 0, 1, 5, 5])) < 2
