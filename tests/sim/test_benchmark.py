import numpy as np
import pytest

from fedkey_device.store import MAX_MESSAGE, round_text
from fedkey_models.format.layout import Task
from fedkey_sim.benchmark import accuracy, always_commonest, is_held_out, split_users, tally
from fedkey_sim.logs import by_user, read_logs
from fedkey_sim.scoring.f1 import macro_f1
from tests.samples import users


@pytest.mark.slow
def test_the_base_bundle_on_the_default_log(base):
    log = by_user(read_logs([]))
    parts = split_users(log)
    assert (len(log), len(parts.training)) == (1315, 1047)
    assert not any(map(is_held_out, parts.training))
    found = accuracy(tally(base, Task.WORD, parts.scored))
    assert (found.users, found.questions) == (197, 54_990)
    assert found.top3 >= 0.30


@pytest.mark.parametrize(("count", "scored"), [(4, 0), (14, 2), (1100, 200)])
def test_the_last_fifth_of_the_messages_with_a_word_is_scored(count, scored):
    name = next(filter(is_held_out, users(50)))
    messages = [text for n in range(count) for text in (f"m{n}", "?!")]
    found = [text for user in split_users({name: messages}).scored for text in user.words]
    assert found == [f"m{n}" for n in range(count - scored, count)]


def test_with_nobody_held_out_the_scored_messages_are_not_trained_on():
    name = next(user for user in users(9) if not is_held_out(user))
    parts = split_users({name: list("abcde")})
    assert (parts.training[name], parts.scored[0].words) == (list("abcd"), ["e"])
    assert not parts.held_out


def test_the_gains_interval_is_paired_by_user():
    before = np.array([[100, 0, hits] for hits in (10, 30, 40, 50, 70)] + [[0, 0, 0]])
    found = accuracy(before + np.outer([1, 1, 1, 1, 1, 0], [0, 1, 2]), before)
    assert (found.users, found.top1, found.top3) == (5, 0.01, 0.42)
    assert found.gain_interval == pytest.approx((0.02, 0.02))
    assert found.top3_interval[0] < 0.3 < 0.5 < found.top3_interval[1]


def test_emoji_baselines():
    typed = np.array([0, 0, 0, 1, 1, 2, 3, -1])
    assert always_commonest(typed) == (3 / 8, 6 / 8)
    guessed = np.array([0, 0, 1, 1, 0, 0, 3, 3])
    assert macro_f1(typed, guessed, np.array([0, 1])) == pytest.approx((4 / 7 + 1 / 2) / 2)


def test_a_few_users_get_no_interval():
    found = accuracy(np.array([[100, 10, 40]] * 4), np.array([[100, 10, 30]] * 4))
    assert (found.top3_interval, found.gain_interval, found.gain_span) == (None, None, (0.1, 0.1))


@pytest.mark.parametrize("held_out", [True, False])
def test_of_a_pasted_megabyte_only_what_a_device_keeps_is_scored(held_out):
    name = next(user for user in users(50) if is_held_out(user) == held_out)
    messages = ["hello"] * 4 + ["so long 😂 " * 100_000]
    (scored,) = split_users({name: messages}).scored
    assert scored.words == scored.emoji == round_text(messages).training[-1:]
    assert len(scored.words[0]) <= MAX_MESSAGE
