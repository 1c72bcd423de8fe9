"""`fedkey pretrain`: text files in, a bundle out."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

from fedkey_common.run_folder import RunFolder
from fedkey_export.graphs.inference import inference_graph
from fedkey_export.graphs.training import training_graph
from fedkey_models import bundle as names
from fedkey_models.bundle import Bundle, Manifest, digest
from fedkey_models.corpus import find_files, read_source
from fedkey_models.format.layout import Floats, Task
from fedkey_models.format.step_sizes import calibrate
from fedkey_models.format.weights import quantize
from fedkey_models.pretraining.pipeline import Pretrained, pretrain
from fedkey_models.pretraining.settings import PretrainSettings
from fedkey_models.pretraining.word_list import read_dictionary
from fedkey_models.text.tokenizer import FIRST_EMOJI
from fedkey_models.training.local import LocalTrainer, choose_text

log = logging.getLogger(__name__)

CALIBRATION_DEVICES = 400
MESSAGES_A_DEVICE = {Task.WORD: 200, Task.EMOJI: 6}


def pretrain_bundle(
    paths: list[Path],
    out: Path,
    settings: PretrainSettings,
    threads: int,
    overwrite: bool,
    dictionaries: Sequence[Path] = (),
) -> None:
    folder = RunFolder(out, "pretrain", (names.MANIFEST, *names.FILES))
    folder.check(overwrite, asdict(settings))
    files, dictionary = find_files(paths), read_dictionary(dictionaries)
    sources = [read_source(path) for path in files]
    hashes = [digest(path.read_bytes()) for path in (*files, *dictionaries)]
    identity = asdict(settings) | {"text": hashes}
    torch.set_num_threads(threads)
    with folder.claim(identity, overwrite) as work, _without_denormals():
        assemble(pretrain(sources, dictionary, work, settings), dictionary, settings.seed).save(out)


@contextmanager
def _without_denormals() -> Iterator[None]:
    """They slow training. The switch holds for all of the thread's arithmetic, numpy's too."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def assemble(pretrained: Pretrained, dictionary: dict[str, str], seed: int) -> Bundle:
    tokenizer = pretrained.tokenizer
    files = {names.TOKENIZER: tokenizer.model, names.WORDS: "\n".join(pretrained.words).encode()}
    others = sorted(dictionary.keys() - {word.lower() for word in pretrained.words})
    files[names.DICTIONARY] = "\n".join(["", *others, ""]).encode()
    for task, model in pretrained.models.items():
        log.info(f"{task} model: calibrating steps")
        files[names.INFERENCE_GRAPH[task]] = inference_graph(task)
        files[names.TRAINING_GRAPH[task]] = training_graph(task)
        files[names.WEIGHTS[task]] = quantize(model.layout, model.flat())
        trainer = LocalTrainer(model.layout, files[names.TRAINING_GRAPH[task]], tokenizer)
        updates = _sample_updates(pretrained, trainer, np.random.default_rng(seed))
        files[names.STEPS[task]] = calibrate(model.layout, updates)
    counts = pretrained.token_counts[FIRST_EMOJI : FIRST_EMOJI + len(tokenizer.emoji)]
    layout = pretrained.models[Task.WORD].layout
    manifest = Manifest(
        vocabulary=layout.vocabulary,
        width=layout.width,
        units=layout.units,
        emoji_prior=[float(f"{share:.3g}") for share in counts / counts.sum()],
        files={name: digest(files[name]) for name in names.FILES},
    )
    return Bundle(manifest, files)


def _sample_updates(
    pretrained: Pretrained, trainer: LocalTrainer, rng: np.random.Generator
) -> Iterator[Floats]:
    """What devices would learn if they had typed stretches of the public text."""
    task, frozen = trainer.layout.task, pretrained.models[trainer.layout.task].flat()
    fits = ~pretrained.in_emoji_set if task is Task.WORD else pretrained.holds_emoji
    pool = np.flatnonzero(fits) if fits.any() else np.arange(len(fits))
    size = MESSAGES_A_DEVICE[task]
    for first in rng.permutation(np.arange(0, len(pool), size))[:CALIBRATION_DEVICES]:
        messages = [pretrained.texts[n] for n in pool[first : first + size]]
        stream, _ = choose_text(task, messages, pretrained.tokenizer, rng)
        yield trainer.train(frozen, stream, rng)
