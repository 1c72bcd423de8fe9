"""`fedkey pretrain`: text files in, a bundle out."""

import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from fedkey_common.errors import InputError
from fedkey_common.files import write_atomically
from fedkey_common.run_folder import RunFolder, exclusively
from fedkey_export.graphs.inference import inference_graph
from fedkey_export.graphs.training import training_graph
from fedkey_models import bundle as names
from fedkey_models.bundle import Bundle, Manifest, digest
from fedkey_models.corpus import find_files, read_source, source_name
from fedkey_models.format.layout import Floats, Task
from fedkey_models.format.step_sizes import calibrate
from fedkey_models.format.weights import quantize
from fedkey_models.pretraining.mixing import mix
from fedkey_models.pretraining.pipeline import Pretrained, pretrain
from fedkey_models.pretraining.settings import PretrainSettings
from fedkey_models.pretraining.split_text import SplitText, split_sources
from fedkey_models.pretraining.trainer import find_device
from fedkey_models.pretraining.word_list import MAX_WORDS, CorpusCounts, read_dictionary
from fedkey_models.text import Kind, split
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
    start: Bundle | None = None,
    device: str = "cpu",
    checkpoints: Path | None = None,
) -> None:
    """Train from nothing, or on from `start`, and save the bundle in `out`.

    Checkpoints are deleted at the end, unless `checkpoints` names a folder for them.
    """
    folder = RunFolder(out, "pretrain", (names.MANIFEST, *names.FILES))
    folder.check(overwrite, asdict(settings))
    files, processor = find_files(paths), find_device(device)
    _check_mix(settings, [source_name(path) for path in files])
    dictionary = read_dictionary(dictionaries)
    if start and start.has_dictionary:
        known = start.files[names.DICTIONARY].decode().split() + _words_of(start)
        dictionary = {word.lower(): word for word in known} | dictionary
    identity = asdict(settings) | {
        "text": [_digest_of(path) for path in (*files, *dictionaries)],
        "from": start and digest(start.manifest.encode()),
    }
    torch.set_num_threads(threads)
    with ExitStack() as stack:
        work = stack.enter_context(folder.claim(identity, overwrite))
        if checkpoints:
            work = stack.enter_context(_kept_folder(checkpoints, identity))
        stack.enter_context(_without_denormals())
        saved = work / "text.npz"
        text = SplitText.load(saved) if saved.exists() else split_sources(map(read_source, files))
        # The word list comes first, as it refuses too little text before anything is saved.
        log.info("choosing the words")
        mixed = mix(text, settings)
        words = CorpusCounts(text, mixed).words(dictionary)
        if not saved.exists():
            text.save(saved)
        pretrained = pretrain(text, mixed, work, settings, processor, start)
        words = _merged(_words_of(start), words) if start else words
        bundle = assemble(pretrained, text, words, dictionary, settings.seed)
        bundle.claiming(start.manifest.privacy if start else None).save(out)


def _check_mix(settings: PretrainSettings, sources: list[str]) -> None:
    if unknown := sorted(settings.weights.keys() - set(sources)):
        raise InputError(
            f"--weight {unknown[0]}: no source has that name. A source is named after its file, "
            f"up to the first dot: {', '.join(sources)}."
        )
    if not any(settings.weights.get(name, 1) for name in sources):
        raise InputError("--weight: every source has the weight 0, so there is nothing to read.")
    for phrase in settings.thin:
        if all(unit.kind is Kind.GAP for unit in split(phrase)):
            raise InputError(f"--thin {phrase}: the phrase holds no word, mark or emoji.")


def _digest_of(path: Path) -> str:
    try:
        return digest(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None


@contextmanager
def _kept_folder(folder: Path, identity: dict[str, Any]) -> Iterator[Path]:
    """Hold a folder of checkpoints that outlives the run. Refuse one from a different run."""
    record = folder / "run.json"
    if not record.exists():
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise InputError(f"{folder}: not an empty folder. Choose another --checkpoints.")
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(record, json.dumps(identity).encode())
    begun = json.loads(record.read_bytes())
    if changed := [name for name, value in identity.items() if begun.get(name) != value]:
        raise InputError(
            f"{folder}: holds the checkpoints of a run that differs in: {', '.join(changed)}. "
            "Repeat its command, or choose another --checkpoints."
        )
    with exclusively(folder):
        yield folder


def _words_of(bundle: Bundle) -> list[str]:
    return bundle.files[names.WORDS].decode().split()


def _merged(old: list[str], new: list[str]) -> list[str]:
    """Join two word lists by each word's better place, and keep the old list's spellings."""
    spellings = {word.lower(): word for word in (*new, *old)}
    placed = sorted(
        (place, word.lower()) for words in (old, new) for place, word in enumerate(words)
    )
    return [spellings[word] for word in dict.fromkeys(word for _, word in placed)][:MAX_WORDS]


@contextmanager
def _without_denormals() -> Iterator[None]:
    """They slow training. The switch holds for all of the thread's arithmetic, numpy's too."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def assemble(
    pretrained: Pretrained, text: SplitText, words: list[str], dictionary: dict[str, str], seed: int
) -> Bundle:
    tokenizer = pretrained.tokenizer
    files = {names.TOKENIZER: tokenizer.model, names.WORDS: "\n".join(words).encode()}
    others = sorted(dictionary.keys() - {word.lower() for word in words})
    files[names.DICTIONARY] = "\n".join(["", *others, ""]).encode()
    for task, model in pretrained.models.items():
        log.info(f"{task} model: calibrating steps")
        files[names.INFERENCE_GRAPH[task]] = inference_graph(task)
        files[names.TRAINING_GRAPH[task]] = training_graph(task)
        files[names.WEIGHTS[task]] = quantize(model.layout, model.flat())
        trainer = LocalTrainer(model.layout, files[names.TRAINING_GRAPH[task]], tokenizer)
        updates = _sample_updates(pretrained, text, trainer, np.random.default_rng(seed))
        files[names.STEPS[task]] = calibrate(model.layout, updates)
    layout = pretrained.models[Task.WORD].layout
    manifest = Manifest(
        vocabulary=layout.vocabulary,
        width=layout.width,
        units=layout.units,
        emoji_prior=[float(f"{share:.3g}") for share in pretrained.emoji_prior],
        files={name: digest(files[name]) for name in names.FILES},
    )
    return Bundle(manifest, files)


def _sample_updates(
    pretrained: Pretrained, text: SplitText, trainer: LocalTrainer, rng: np.random.Generator
) -> Iterator[Floats]:
    """What devices would learn if they had typed stretches of the public text."""
    task, frozen = trainer.layout.task, pretrained.models[trainer.layout.task].flat()
    mixed, draws = pretrained.mix, rng.random(len(text.lengths))
    if task is Task.WORD:
        fits = ~text.emoji_set[text.source] & (draws < mixed.word)
    else:
        fits = mixed.holds_emoji & (draws < mixed.emoji)
    pool = np.flatnonzero(fits) if fits.any() else np.arange(len(fits))
    size = MESSAGES_A_DEVICE[task]
    for first in rng.permutation(np.arange(0, len(pool), size))[:CALIBRATION_DEVICES]:
        messages = [text.message(n) for n in pool[first : first + size]]
        stream, _ = choose_text(task, messages, pretrained.tokenizer, rng)
        yield trainer.train(frozen, stream, rng)
