"""Turn trained CIFGs into a bundle: quantize them, add their graphs, and calibrate step sizes."""

import logging
from collections.abc import Iterator

import numpy as np

from fedkey_export.graphs.inference import inference_graph
from fedkey_export.graphs.training import training_graph
from fedkey_models.bundle import Bundle, Manifest, digest
from fedkey_models.format.layout import Floats, Task
from fedkey_models.format.manifest import DICTIONARY, TOKENIZER, WORDS, bundle_files
from fedkey_models.format.step_sizes import calibrate
from fedkey_models.format.weights import quantize
from fedkey_models.pretraining.pipeline import Pretrained
from fedkey_models.pretraining.settings import PretrainSettings
from fedkey_models.pretraining.split_text import SplitText
from fedkey_models.training.local import LocalTrainer, choose_text

log = logging.getLogger(__name__)

CALIBRATION_DEVICES = 400
MESSAGES_A_DEVICE, EMOJI_MESSAGES_A_DEVICE = 200, 6


def assemble(
    pretrained: Pretrained,
    text: SplitText,
    words: list[str],
    dictionary: dict[str, str],
    settings: PretrainSettings,
) -> Bundle:
    """Return the bundle, with a manifest in the newest format."""
    tokenizer = pretrained.tokenizer
    files = {TOKENIZER: tokenizer.model, WORDS: "\n".join(words).encode()}
    others = sorted(dictionary.keys() - {word.lower() for word in words})
    files[DICTIONARY] = "\n".join(["", *others, ""]).encode()
    for task, model in pretrained.models.items():
        log.info(f"{task} model: calibrating steps")
        files[task.inference_graph] = inference_graph(task)
        files[task.training_graph] = training_graph(task)
        files[task.weights_file] = quantize(model.layout, model.flat())
        trainer = LocalTrainer(model.layout, files[task.training_graph], tokenizer)
        updates = _sample_updates(pretrained, text, trainer, np.random.default_rng(settings.seed))
        files[task.steps_file] = calibrate(model.layout, updates)
    manifest = Manifest(
        language=settings.language,
        vocabulary=tokenizer.size,
        tasks={task: model.layout.description for task, model in pretrained.models.items()},
        emoji_prior=[float(f"{share:.3g}") for share in pretrained.emoji_prior],
        files={name: digest(files[name]) for name in bundle_files(pretrained.models)},
    )
    return Bundle(manifest, files)


def _sample_updates(
    pretrained: Pretrained, text: SplitText, trainer: LocalTrainer, rng: np.random.Generator
) -> Iterator[Floats]:
    """Yield the updates that devices would learn if they had typed stretches of the public text."""
    task, frozen = trainer.layout.task, pretrained.models[trainer.layout.task].flat()
    mixed, draws = pretrained.mix, rng.random(len(text.lengths))
    if task is Task.EMOJI:  # pretraining builds two models, and each has its own mix of the text
        fits, size = mixed.holds_emoji & (draws < mixed.emoji), EMOJI_MESSAGES_A_DEVICE
    else:
        fits, size = ~text.emoji_set[text.source] & (draws < mixed.word), MESSAGES_A_DEVICE
    pool = np.flatnonzero(fits) if fits.any() else np.arange(len(fits))
    for first in rng.permutation(np.arange(0, len(pool), size))[:CALIBRATION_DEVICES]:
        messages = [text.message(n) for n in pool[first : first + size]]
        stream, _ = choose_text(task, messages, pretrained.tokenizer, rng)
        yield trainer.train(frozen, stream, rng)
