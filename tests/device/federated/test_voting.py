import pytest

from fedkey_device.federated.voting import (
    ANSWERS,
    MAX_ANSWERS,
    QUARTER_SECONDS,
    Answers,
    unlisted_words,
)
from fedkey_device.keyboard import Keyboard
from fedkey_device.store import round_text
from fedkey_models.format.fleet_words import FLEET_WORDS
from fedkey_protocol.messages import Ballot


def ballot(number):
    return Ballot(id=f"{number:032}", prefixes=[3, 5])


def test_a_device_votes_for_its_commonest_unlisted_words_and_for_no_secret(base):
    text = round_text(
        [
            "Shiok! so shiok,lah",
            "Quenby's lah shiok 1234 at www.zorbax.org oredi",
            "my password is hunterzq",
        ]
    )
    release = base.with_files({FLEET_WORDS: b"Oredi 0.000100\n"})
    assert unlisted_words(text, release) == ["shiok", "lah", "quenby"]


def test_an_accepted_word_is_completed_and_no_longer_corrected(base):
    release = base.with_files({FLEET_WORDS: b"Jialat 0.001000\ntink 0.000200\n"})
    with Keyboard(bundle=base) as before, Keyboard(bundle=release) as after:
        assert "Jialat" in after.suggest("this is ji").words
        assert before.suggest("what do you tink").autocorrect == "think"
        assert after.suggest("what do you tink").autocorrect is None


def test_each_ballot_is_answered_once_and_only_a_few_in_a_quarter(tmp_path):
    def claims(number, now):
        return Answers(tmp_path, lambda: now).claim(ballot(number))  # as if after a restart

    assert [claims(0, 10), claims(0, 11)] == [True, False]
    assert sum(claims(number, 20) for number in range(1, 10)) == MAX_ANSWERS - 1
    assert not claims(10, 0)  # the clock was put back
    assert [claims(0, 2 * QUARTER_SECONDS), claims(10, 2 * QUARTER_SECONDS)] == [False, True]


@pytest.mark.parametrize("damage", [b"", b"[1]", b'{"a": null}', b'{"a": 1e999}', b"\xff"])
def test_a_damaged_record_counts_as_used_up_for_one_quarter(tmp_path, damage):
    (tmp_path / ANSWERS).write_bytes(damage)
    assert not Answers(tmp_path, lambda: 0).claim(ballot(0))
    assert Answers(tmp_path, lambda: QUARTER_SECONDS).claim(ballot(0))


def test_a_device_that_cannot_record_its_answer_gives_none(tmp_path):
    assert not Answers(tmp_path / "missing").claim(ballot(0))
