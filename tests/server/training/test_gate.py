import random

import pytest

from fedkey_server.settings import TaskSettings
from fedkey_server.training.gate import GateState, RoundOutcome, advance, objection

GOOD, BAD, ABANDONED = (1, 30, 10), (1, 10, 30), (0, 0, 0)  # groups, wins and losses


def play(counted, guard_change=0.0, noise=0.0, may_refuse=True, **settings):
    """Return the last state, and the verdicts by the round after which they came."""
    state, verdicts = GateState(), {}
    for number, counts in enumerate(counted, 1):
        outcome = RoundOutcome(number, f"after {number}", *counts, noise)
        state, verdict = advance(
            state, outcome, TaskSettings(**settings), lambda _: guard_change, may_refuse
        )
        if verdict:
            verdicts[number] = verdict
    return state, verdicts


def test_the_guard_passes_a_fleets_own_language_and_stops_a_wreck_unless_the_gate_is_off():
    assert not play([GOOD] * 10, guard_change=-0.06)[1][10].refused
    assert play([GOOD] * 10, guard_change=-0.15)[1][10].refused
    assert not play([BAD] * 10, guard_change=-0.15, may_refuse=False)[1][10].refused


def test_a_candidate_is_frozen_after_five_rounds_and_judged_on_the_next_five():
    state, verdicts = play([BAD] * 5 + [GOOD] * 5)
    assert verdicts == {10: ("after 5", 5, 150, 50, 0.0, None, False)}
    assert state == GateState(candidate="after 10", candidate_round=10)


def test_an_abandoned_round_neither_trains_nor_scores():
    _, verdicts = play([GOOD, ABANDONED] * 4, gate_rounds=2)
    assert {number: verdict.round for number, verdict in verdicts.items()} == {7: 3}


def test_only_three_refusals_in_a_row_return_training_to_the_release():
    state, verdicts = play([GOOD, BAD, BAD, GOOD, BAD, BAD, BAD], gate_rounds=1)
    assert [n for n, verdict in verdicts.items() if verdict.refused] == [2, 3, 5, 6, 7]
    assert [n for n, verdict in verdicts.items() if verdict.return_to_release] == [7]
    assert (state.candidate, state.refusals, state.unjudged) == (None, 0, 0)


def test_a_run_judges_its_last_weights_in_two_closing_rounds():
    state, verdicts = play([GOOD] * 7 + [ABANDONED, GOOD, GOOD], rounds=7)
    assert {n: verdict.candidate for n, verdict in verdicts.items()} == {
        7: "after 5",
        10: "after 7",
    }
    assert state.candidate is None


@pytest.mark.parametrize(("noise", "refused"), [(0, True), (20, False)])
def test_losses_within_the_privacy_noise_refuse_nothing(noise, refused):
    _, verdicts = play([BAD] * 2, noise=noise, gate_rounds=1)
    assert bool(verdicts[2].refused) == refused


def test_no_votes_get_a_candidate_past_the_guard():
    _, verdicts = play([GOOD] * 2, guard_change=-0.02, gate_rounds=1, guard_margin=0.01)
    assert "guard" in verdicts[2].refused


@pytest.mark.parametrize("seed", range(20))
def test_a_candidate_is_judged_once_on_the_counts_since_it_was_frozen(seed):
    rng = random.Random(seed)
    rounds = rng.choices([GOOD, BAD, ABANDONED], k=60)
    _, verdicts = play(rounds, gate_rounds=rng.randint(1, 5), rounds=rng.choice([None, 50]))
    assert len({verdict.candidate for verdict in verdicts.values()}) == len(verdicts) > 1
    for number, verdict in verdicts.items():
        _, wins, losses = map(sum, zip(*rounds[verdict.round : number], strict=True))
        assert verdict[:4] == (f"after {verdict.round}", verdict.round, wins, losses)


def test_the_gates_two_objections():
    assert objection(wins=100, losses=105, guard_change=-0.02, guard_margin=0.03) is None
    assert "held-back" in objection(wins=100, losses=130, guard_change=0, guard_margin=0.03)
    assert "guard" in objection(wins=900, losses=0, guard_change=-0.04, guard_margin=0.03)
