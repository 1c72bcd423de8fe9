"""A mistake in a command is named before the log is read. Here, reading it would fail."""

import pytest
from typer.testing import CliRunner

from fedkey.main import app
from fedkey_common.errors import InputError

NEEDS_TORCH = pytest.mark.slow


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("simulate --out out --cohort 5", "--cohort must be at least"),
        ("simulate --out out --devices 5", "--devices must be at least"),
        ("simulate --out out --devices 30 --skew 0", "--skew must be"),
        ("simulate --out out --epsilon -1", "epsilon must be"),
        ("simulate --out out --availability 0-24=0", "no device is online"),
        ("simulate missing.txt --out out", "missing.txt: No such file"),
        ("simulate --out file/out", "a file, not a folder"),
        ("simulate --out link", "a broken link"),
        ("simulate --out taken --overwrite", "model: a file, not a folder"),
        ("simulate --out used --overwrite", "report.html: a folder"),
        ("simulate --out taken --overwrite --seed 0 --seed 1", "seed1: a file, not a folder"),
        ("simulate --out begun", "differs in"),
        ("eval --emoji-set file", "file: holds no text"),
        ("eval --devices 0", "--devices must be"),
        ("logs --encoding nothing", "no text encoding"),
        ("export --out file/out", "a file, not a folder"),
        pytest.param("pretrain --out file/out", "a file, not a folder", marks=NEEDS_TORCH),
        pytest.param(
            "pretrain chat.txt --out out", "looks like an app's export", marks=NEEDS_TORCH
        ),
        pytest.param("study bits --cohort 5", "--cohort must be at least", marks=NEEDS_TORCH),
        pytest.param("study lifelong --old ?", "need a word", marks=NEEDS_TORCH),
        pytest.param("study cifg --out file/out", "a file, not a folder", marks=NEEDS_TORCH),
        pytest.param("study privacy --out used", "did not write", marks=NEEDS_TORCH),
    ],
)
def test_a_mistake_is_refused_before_the_log_is_read(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    for folder in ("taken", "used/report.html", "begun/simulate.unfinished"):
        (tmp_path / folder).mkdir(parents=True)
    for file in ("file", "taken/model", "taken/signed-seed1"):
        (tmp_path / file).touch()
    (tmp_path / "begun/simulate.unfinished/run.json").write_text("{}")
    (tmp_path / "link").symlink_to("nowhere")
    (tmp_path / "chat.txt").write_text("19/03/2024, 10:00 - A: hi\n" * 2)
    (tmp_path / "damaged.jsonl").write_text('{"text": "cut sh')
    words = arguments.split()
    words.insert(2 if words[0] == "study" else 1, "damaged.jsonl")
    with pytest.raises(InputError, match=message):
        CliRunner().invoke(app, words, catch_exceptions=False)
    assert not (tmp_path / "out").exists()
