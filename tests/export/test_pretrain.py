import hashlib
import json
import sys
from dataclasses import replace

import pytest

from fedkey_common.errors import InputError
from fedkey_export.assemble import pretrain_bundle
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
