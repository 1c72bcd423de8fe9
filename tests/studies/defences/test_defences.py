from dataclasses import replace

import numpy as np
import pytest

from fedkey_studies.defences import canaries, leakage, poisoning, privacy, words
from fedkey_studies.defences.trials import Trials
from fedkey_studies.run import StudyRun
from tests.samples import typed_by, users
from tests.studies.commands import in_process_pool


class FastTrials(Trials):
    """The server's learning rate is so high that a single round shows what the fleet teaches."""

    def schedule(self, **settings):
        usual = super().schedule(**settings)
        return replace(usual, server=replace(usual.server, pace=7))


@pytest.fixture
def trials(tiny, monkeypatch):
    """A fleet whose users all type one phrase often, so that there is something to learn."""
    monkeypatch.setattr("fedkey_sim.fleet.launch.Pool", in_process_pool)
    typed = {user: typed_by(user, planted="the park is my dinner") for user in users(100)}
    return FastTrials(typed, tiny, rounds=1, workers=1)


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


def test_noise_stops_a_small_cohort_from_learning_but_not_a_large_one(
    trials, tmp_path, monkeypatch
):
    monkeypatch.setattr(privacy, "COHORTS", (5000,))
    (table,) = privacy.privacy(trials, StudyRun(tmp_path), epsilons=(14.0,)).tables
    assert [row[2] for row in table.rows] == [None, 24, 5000]
    noiseless, small, large = (row[3] - trials.base_top3 for row in table.rows)
    assert noiseless > 4
    assert large > 0.8 * noiseless
    assert small < 0.4 * noiseless


def test_simulated_noise_falls_with_the_cohort_and_rises_with_its_groups():
    assert privacy.noise_on_mean(24) == pytest.approx(1 / 24, rel=0.01)
    median_of_three = 0.67
    assert privacy.noise_on_mean(240) == pytest.approx(median_of_three / 80, rel=0.02)


def test_the_defences_hold_back_one_cheat_but_not_a_fifth_of_the_fleet(
    trials, tmp_path, monkeypatch
):
    monkeypatch.setattr(poisoning, "PLANTED", "my car is good")  # the tiny bundle knows these words
    listed = poisoning.scenarios(trials)
    flipped = "flipped masks, against an operator's guard"
    kept = "default defences", "planted suggestion", "one group", "planted suggestions", flipped
    few = {title: {n: it for n, it in each.items() if n in kept} for title, each in listed.items()}
    monkeypatch.setattr(poisoning, "scenarios", lambda _: {t: it for t, it in few.items() if it})
    clean, one, undefended, many = poisoning.poisoning(trials, StudyRun(tmp_path)).tables

    gain = "Last release's gain"
    assert clean.cell("default defences", "Released") == "1 of 1"
    assert (clean_gain := clean.cell("default defences", gain)) > 4
    assert one.cell("planted suggestion", gain) > 0.75 * clean_gain
    assert many.cell(flipped, gain) < 0.4 * clean_gain

    place = "Planted word's place"
    assert (
        int(many.cell("planted suggestions", place).split(",")[0])
        <= int(undefended.cell("one group", place).split(",")[0])
        <= int(one.cell("planted suggestion", place).split(",")[0])
    )

    # The operator's guard text is made of users' messages, so it must stay off the disk.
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


def test_a_ballot_finds_what_a_third_type_and_reads_out_no_word_of_one_person(
    trials, tmp_path, monkeypatch
):
    for name, value in {"FLEETS": (60,), "SUMS": (1, 48), "TYPISTS": 1, "ADDED": 5}.items():
        monkeypatch.setattr(words, name, value)
    found, learnt = words.words(trials, StudyRun(tmp_path)).tables
    ((devices, of_a_twentieth, _, _, of_a_third, _, false),) = found.rows
    assert (devices, of_a_twentieth, of_a_third, false) == (60, 0, 100, 0)
    (_, read_alone, auc_alone, *_), (_, read_in_a_sum, auc_in_a_sum, *_) = learnt.rows
    assert read_alone == read_in_a_sum == 0
    assert auc_alone > 0.99 > auc_in_a_sum > 0.5


def test_a_long_run_keeps_the_typists_in_every_round(trials, tmp_path, monkeypatch):
    monkeypatch.setattr(canaries, "LASTING_TIMES", 2)
    monkeypatch.setattr(canaries, "WORDS", np.s_[:40])
    found = canaries.lasting_exposure(trials, tmp_path)
    assert found.kind == "1 user in every round, 200 times, 2 rounds of 12 devices"
    assert found.trained > found.before
