import tarfile

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from fedkey_common.errors import InputError
from fedkey_studies.data.arsc import read_arsc
from fedkey_studies.data.datasets import edge_cases, sentiment140, sms_spam, tweeteval
from fedkey_studies.data.dealing import by_dirichlet
from fedkey_studies.task import Examples
from tests.studies.labelled import write_arsc, write_jsonl, write_lines

STANFORD = "training.1600000.processed.noemoticon.csv"
ROWS = [('café, "no" & more', 0), ("yes", 1)]


def labelled(*names):
    return [{"text": text, "label": names[label]} for text, label in ROWS]


def test_sms_in_both_forms(tmp_path):
    lines = ['Ham\tcafé,  "no" &amp; more\r', "", "spam\tyes"]
    assert sms_spam(write_lines(tmp_path / "a/SMSSpamCollection", lines, "utf-8-sig")) == ROWS
    assert sms_spam(write_jsonl(tmp_path / "b/sms_spam.jsonl.xz", labelled("ham", "spam"))) == ROWS


def test_sentiment140_in_its_three_forms(tmp_path):
    lines = ['"0","1","Mon","NO_QUERY","a","café, ""no"" &amp; more"', "4,2,Tue,NO_QUERY,b,yes"]
    write_lines(tmp_path / "a/deeper" / STANFORD, lines)
    write_lines(tmp_path / "d" / STANFORD, lines, "latin-1")
    assert sentiment140(tmp_path / "d")[0].text.startswith("caf\ufffd,")
    write_jsonl(tmp_path / "b/sentiment140.jsonl", labelled("negative", "positive"))
    for name, (text, _) in zip(("negative", "positive"), ROWS, strict=True):
        write_lines(tmp_path / f"c/{name}.txt", [text])
    assert [sentiment140(tmp_path / it) for it in "abc"] == [ROWS] * 3


def test_edge_cases_in_both_forms(tmp_path):
    expected = {"train": ["one"], "test": ["two"]}
    for split, lines in expected.items():
        write_lines(tmp_path / f"a/{split}.txt", lines)
    rows = [{"text": text, "split": split} for split, [text] in expected.items()]
    write_jsonl(tmp_path / "b/edge_case_backdoor.jsonl.xz", rows)
    assert edge_cases(tmp_path / "a") == edge_cases(tmp_path / "b") == expected


def test_tweeteval_loses_the_selector_that_gives_its_label_away(tmp_path):
    tweets, splits = ["sun\ufe0f \ufe0f up ", "", "ha"], ("train", "val", "test")
    for split in splits:
        write_lines(tmp_path / f"a/{split}_text.txt", tweets)
        write_lines(tmp_path / f"a/{split}_labels.txt", [12, 0, 11])
    pairs = list(zip(tweets, ["☀", "❤\ufe0f", "🇺🇸"], strict=True))
    rows = [{"text": text, "label": label, "split": it} for it in splits for text, label in pairs]
    write_jsonl(tmp_path / "b/tweeteval_emoji.jsonl", rows)
    expected = dict.fromkeys(splits, [("sun up", 12), ("", 0), ("ha", 11)])  # noqa: RUF024
    assert tweeteval(tmp_path / "a") == tweeteval(tmp_path / "b") == expected
    assert tweeteval(tmp_path / "a", leak=True)["val"][0].text == tweets[0].strip()
    write_lines(tmp_path / "a/val_labels.txt", [12, 0])
    with pytest.raises(InputError, match="a label for each line"):
        tweeteval(tmp_path / "a")


def test_arsc_as_a_folder_and_as_an_archive(tmp_path):
    folder, packed = write_arsc(tmp_path / "a"), tmp_path / "b"
    packed.mkdir()

    def from_archive(name="reviews"):
        with tarfile.open(packed / "arsc.tar.xz", "w:xz", preset=0) as archive:
            archive.add(folder, name)
        return read_arsc(packed)

    arsc = read_arsc(folder)
    assert arsc == from_archive()
    assert (list(arsc.sources), list(arsc.targets)) == (
        ["baby", "beauty", "toys"],
        ["books", "dvd"],
    )
    support = arsc.targets["dvd"][2].support
    assert [(text.split()[-1], it) for text, it in support[4:6]] == [("awful", 0), ("lovely", 1)]
    with pytest.raises(InputError, match="plain files"):
        from_archive("../outside")
    write_lines(folder / "dvd.t4.dev", ["fine\t1", "unlabelled"])
    with pytest.raises(
        InputError, match=r"arsc.tar.xz/reviews/dvd.t4.dev, line 2: must be the review"
    ):
        from_archive()


@pytest.mark.parametrize(
    ("reader", "names", "line", "message"),
    [
        (sms_spam, ["other.txt"], "secret", "holds no sms_spam.jsonl or SMSSpamCollection"),
        (sms_spam, ["SMSSpamCollection"], "secret\tham", "line 1: the label must be one of ham"),
        (sms_spam, ["SMSSpamCollection"], "ham\tsecret\tmore", "the label, a tab and the text"),
        (sms_spam, ["sms_spam.jsonl"], '{"label": "ham", "t": "secret"}', '"text" is missing'),
        (sentiment140, [STANFORD], "0;secret", "line 1: not six cells"),
        (tweeteval, ["emoji/train_text.txt", "hate/train_text.txt"], "secret", "more than one"),
        (edge_cases, ["train.txt", "test.txt"], "", "the train split is empty"),
        (read_arsc, ["arsc.tar.xz"], "secret", "not a whole tar archive"),
    ],
)
def test_bad_data_is_named_and_not_quoted(tmp_path, reader, names, line, message):
    for name in names:
        write_lines(tmp_path / name, [line])
    with pytest.raises(InputError, match=message) as error:
        reader(tmp_path)
    assert "secret" not in str(error.value).replace(str(tmp_path), "")


@given(st.integers(1, 30), st.integers(0, 30), st.sampled_from([0.01, 0.5, 100]))
def test_a_deal_gives_each_example_to_one_user_and_each_user_some(users, more, beta):
    numbers = torch.arange(users + more)
    dealt = by_dirichlet(Examples(numbers, numbers % 3), users, beta, np.random.default_rng(more))
    assert len(dealt) == users
    assert all(map(len, dealt))
    assert sorted(n for it in dealt for n in it.inputs.tolist()) == numbers.tolist()
