import hashlib
import json
import sys
from dataclasses import replace

import pytest
from numpy.testing import assert_allclose
from typer.testing import CliRunner

from fedkey.main import app
from fedkey_common.errors import InputError
from fedkey_export.pretrain import pretrain_bundle
from fedkey_models.bundle import Bundle
from fedkey_models.corpus import read_source
from fedkey_models.format.layout import Task
from fedkey_models.pretraining import trainer
from fedkey_models.scoring import hits
from tests.samples import SENTENCES, TINY


def test_pretraining_learns_its_text(tiny):
    assert hits(tiny, Task.WORD, SENTENCES).mean() > 0.15


def test_an_interrupted_run_resumes_to_the_same_bundle(tiny, corpus, tmp_path, monkeypatch):
    def interrupt(line):
        if "word model: pass 2" in line:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(trainer, "CHECKPOINT_EVERY", 30)
        patch.setattr(trainer.log, "info", interrupt)
        with pytest.raises(KeyboardInterrupt):
            pretrain_bundle([corpus], tmp_path, TINY, 1, False)
    with pytest.raises(InputError, match="differs in: seed"):
        pretrain_bundle([corpus], tmp_path, replace(TINY, seed=1), 1, False)
    lines = []
    monkeypatch.setattr(trainer.log, "info", lines.append)
    pretrain_bundle([corpus], tmp_path, TINY, 1, False)
    assert lines[0].startswith("word model: pass 2")
    assert Bundle.load(tmp_path).manifest == tiny.manifest


def test_text_without_emoji_gives_a_bundle_too(tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(SENTENCES[70:] * 3))
    settings = replace(TINY, passes=1, emoji_passes=1)
    pretrain_bundle([tmp_path / "a.txt"], tmp_path / "out", settings, 1, False)
    assert hits(Bundle.load(tmp_path / "out"), Task.WORD, SENTENCES).any()
    assert sys.float_info.min / 2 > 0  # the process has its denormals back


def test_an_emoji_set_sets_aside_low_hashes_and_its_test_split(tmp_path):
    texts = [f"message number {n} 🎉" for n in range(200)]
    low = [text for text in texts if hashlib.sha256(text.encode()).digest()[0] < 26]
    path = tmp_path / "set.jsonl"
    path.write_text("\n".join(json.dumps({"text": text}) for text in texts))
    source = read_source(path)
    assert source.set_aside == low
    assert source.training == [text for text in texts if text not in low]

    rows = [{"text": t, "label": "🔥", "split": s} for t, s in [("a", "train"), ("b", "test")]]
    path.write_text("\n".join(map(json.dumps, rows)))
    assert (read_source(path).training, read_source(path).set_aside) == (["a 🔥"], ["b 🔥"])


def test_training_on_from_a_bundle_learns_the_new_text_and_keeps_the_rest(tiny, tmp_path):
    new = ["zorbing is what we do on weekdays"] * 3000
    (tmp_path / "new.txt").write_text("\n".join(new))
    pretrain_bundle([tmp_path / "new.txt"], tmp_path / "out", TINY, 1, False, start=tiny)
    bundle = Bundle.load(tmp_path / "out")
    assert hits(bundle, Task.WORD, new[:1]).mean() > hits(tiny, Task.WORD, new[:1]).mean() + 0.3
    assert bundle.tokenizer.model == tiny.tokenizer.model
    assert {"zorbing", *tiny.lexicon.words} <= set(bundle.lexicon.words)
    assert_allclose(bundle.weights(Task.EMOJI), tiny.weights(Task.EMOJI), atol=1e-5)


def test_kept_checkpoints_give_the_bundle_again_without_training(corpus, tmp_path, monkeypatch):
    settings, kept, lines = replace(TINY, passes=1, emoji_passes=1), tmp_path / "kept", []
    monkeypatch.setattr(trainer.log, "info", lines.append)
    pretrain_bundle([corpus], tmp_path / "a", settings, 1, False, checkpoints=kept)
    assert lines[-1].endswith(" 0 s left")
    lines.clear()
    record = json.loads((kept / "run.json").read_text())
    del record["language"]  # as in a run from before that setting existed
    (kept / "run.json").write_text(json.dumps(record))
    pretrain_bundle([corpus], tmp_path / "b", settings, 1, False, checkpoints=kept)
    assert not lines
    assert Bundle.load(tmp_path / "a").manifest == Bundle.load(tmp_path / "b").manifest
    with pytest.raises(InputError, match="differs in: passes"):
        pretrain_bundle(
            [corpus], tmp_path / "c", replace(settings, passes=2), 1, False, checkpoints=kept
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--weight", "txet=2"], "no source has that name.*: text"),
        (["--weight", "text=0"], "nothing to read"),
        (["--weight", "text=nan"], "a number from 0 to 100"),
        (["--weight", "2"], "expected a name"),
        (["--thin", "easter=2"], "a number from 0 to 1"),
        (["--thin", "@someone=0.5"], "holds no word"),
        (["--device", "cuda:99"], "torch finds only cpu"),
        (["--from", "somewhere", "--width", "8"], "keeps its bundle's shape"),
    ],
)
def test_a_wrong_option_is_refused_before_anything_is_written(corpus, tmp_path, options, message):
    arguments = ["pretrain", str(corpus), "--out", str(tmp_path / "out"), *options]
    with pytest.raises(InputError, match=message):
        CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert not (tmp_path / "out").exists()
