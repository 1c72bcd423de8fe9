import gzip
import logging
import random
from dataclasses import replace

import pytest

from fedkey_common.errors import InputError
from fedkey_device.keyboard import Keyboard
from fedkey_export.pretrain import pretrain_bundle
from fedkey_models.bundle import Bundle
from fedkey_models.corpus import find_files, read_source
from fedkey_sim.scoring.language_fit import measure_fit
from fedkey_sim.settings import SimulationSettings
from fedkey_sim.simulation import simulate
from tests.samples import TINY

SENTENCES = {
    "es": ["nos vemos mañana", "¿dónde está él?", "qué día tan bonito", "el niño ya comió"],
    "ru": ["увидимся завтра вечером", "где твой ёжик?", "какой хороший день", "он уже дома"],
    "hi": ["हम कल मिलेंगे", "तुम कहाँ हो?", "आज मौसम अच्छा है।", "मुझे हिन्दी पसंद है।"],
}


@pytest.mark.parametrize("language", SENTENCES)
def test_a_bundle_in_another_language_suggests_whole_words(tmp_path, language):
    sentences = SENTENCES[language]
    (tmp_path / "text.txt").write_text(
        "\n".join(random.Random(0).choices(sentences, k=1000)), "utf-8"
    )
    settings = replace(TINY, emoji_passes=1, language=language)
    pretrain_bundle([tmp_path / "text.txt"], tmp_path / "out", settings, 1, False)
    bundle = Bundle.load(tmp_path / "out")
    assert (bundle.manifest.format, bundle.manifest.language) == (2, language)
    assert [bundle.cifg(task).context_tokens for task in bundle.tasks] == [48, 0]
    keyboard = Keyboard(None, bundle)
    before, _, last = sentences[0].rpartition(" ")
    assert keyboard.suggest(f"{before} ").words[0] == last
    assert last in keyboard.suggest(f"{before} {last[:2]}").words
    fit = measure_fit(bundle, [sentences])
    assert fit.unknown_words == 0
    assert any("combining marks" in line for line in fit.warnings) == (language == "hi")


def test_simulate_first_says_that_the_bundle_does_not_fit(tmp_path, tiny, caplog):
    (tmp_path / "log.txt").write_text("\n".join(SENTENCES["ru"]), "utf-8")
    with caplog.at_level(logging.WARNING), pytest.raises(InputError, match="too small"):
        simulate([tmp_path / "log.txt"], tmp_path / "out", tiny, SimulationSettings(), workers=1)
    assert "100% of its words" in caplog.text
    assert "fedkey pretrain" in caplog.text


def test_a_corpus_is_read_as_it_was_saved_and_markup_is_never_learnt(tmp_path):
    (tmp_path / "a.TXT.gz").write_bytes(gzip.compress("\ufeffsí\r\n\r\nno".encode()))
    assert [read_source(path).training for path in find_files([tmp_path])] == [["sí", "no"]]
    (tmp_path / "rows").write_text('{"Text": "a"}\n{"text": "b", "split": "Test"}')
    source = read_source(tmp_path / "rows")
    assert (source.training, source.set_aside) == (["a"], ["b"])
    for name, text in (("b.csv", "id,text\n1,a"), ("c", '[{"text": "a"}]')):
        (tmp_path / name).write_text(text)
        with pytest.raises(InputError, match="Convert it: fedkey logs"):
            read_source(tmp_path / name)
