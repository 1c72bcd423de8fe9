"""From text to two float models: the vocabulary, the next-word model, then the emoji model."""

import logging
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from fedkey_common.files import write_atomically
from fedkey_models.corpus import Source
from fedkey_models.format.layout import Ints, Layout, Task
from fedkey_models.pretraining.cifg import Cifg
from fedkey_models.pretraining.settings import PretrainSettings
from fedkey_models.pretraining.trainer import train
from fedkey_models.pretraining.vocabulary import build_vocabulary
from fedkey_models.text import Kind, split
from fedkey_models.text.tokenizer import Tokenizer
from fedkey_models.training.batches import pack

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pretrained:
    tokenizer: Tokenizer
    words: list[str]
    models: dict[Task, Cifg]
    texts: list[str]  # the training messages
    holds_emoji: NDArray[np.bool_]  # for each message
    in_emoji_set: NDArray[np.bool_]
    token_counts: Ints


def pretrain(
    sources: list[Source], dictionary: dict[str, str], work: Path, settings: PretrainSettings
) -> Pretrained:
    """Train both models, keeping checkpoints in `work` and going on from those found there."""
    tokenizer, words = _vocabulary(sources, dictionary, work, settings)
    log.info("tokenizing")
    texts, messages, flags = [], [], []
    for source in sources:
        for text in source.training:
            if not (units := split(text)):
                continue
            texts.append(text)
            messages.append(np.array(tokenizer.encode_units(units), np.int32))
            flags.append((any(unit.kind is Kind.EMOJI for unit in units), source.emoji_set))
    holds_emoji, in_emoji_set = np.array(flags).T

    def stream(odds: NDArray[np.float64], number: int) -> Ints:
        rng = np.random.default_rng([settings.seed, number])
        chosen = np.flatnonzero(rng.random(len(messages)) < odds)
        return pack([messages[n] for n in rng.permutation(chosen)] or messages)

    def run(model: Cifg, odds: NDArray[np.float64], passes: int) -> None:
        checkpoint = work / f"{model.layout.task}.pt"
        train(model, tokenizer, partial(stream, odds), passes, checkpoint, settings.seed)

    torch.manual_seed(settings.seed)
    layout = Layout(Task.WORD, tokenizer.size, settings.width, settings.units, len(tokenizer.emoji))
    word, emoji = Cifg(layout), Cifg(replace(layout, task=Task.EMOJI))

    counts = np.bincount(pack(messages), minlength=tokenizer.size) + 1
    word.load({"head_bias": np.log(counts / counts.mean(), dtype=np.float32)})
    share = 1.0 if in_emoji_set.all() else settings.emoji_set_share
    run(word, np.where(in_emoji_set, share, 1.0), settings.passes)

    shared = layout.split(word.flat())
    del shared["head_bias"]
    emoji.load(shared)
    run(emoji, np.where(holds_emoji, 1.0, settings.quiet_share), settings.emoji_passes)
    models = {Task.WORD: word, Task.EMOJI: emoji}
    return Pretrained(tokenizer, words, models, texts, holds_emoji, in_emoji_set, counts)


def _vocabulary(
    sources: list[Source], dictionary: dict[str, str], work: Path, settings: PretrainSettings
) -> tuple[Tokenizer, list[str]]:
    model, word_list = work / "tokenizer.model", work / "words.txt"
    if not model.exists():
        log.info("building the vocabulary")
        tokenizer, words = build_vocabulary(sources, dictionary, settings)
        write_atomically(word_list, "\n".join(words).encode())
        write_atomically(model, tokenizer.model)
    return Tokenizer(model.read_bytes()), word_list.read_text("utf-8").split("\n")
