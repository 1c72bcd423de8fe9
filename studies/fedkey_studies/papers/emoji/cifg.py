"""The emoji study's small CIFG, which is built like the keyboard's."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fedkey_models.format.layout import Floats, Layout, Task
from fedkey_models.pretraining.cifg import Cifg
from fedkey_models.pretraining.trainer import train
from fedkey_models.tasks.emoji import TRIGGER_WEIGHT
from fedkey_models.text.tokenizer import Tokenizer
from fedkey_models.training.batches import pack
from fedkey_studies.data.datasets import TWEETEVAL_EMOJI, Row
from fedkey_studies.models.encoder import PAD, padded_tokens, trimmed
from fedkey_studies.task import Examples

CLASSES, WIDTH, LENGTH = len(TWEETEVAL_EMOJI), 64, 32
PRETRAINING_PASSES, HASTE = 1, 4
RARE = -3.0  # the trigger's first logit: an emoji for about 20 tokens
NO_PLACE = -1e4  # the trigger's logit at padding


def small_layout(tokenizer: Tokenizer, units: int) -> Layout:
    return Layout(Task.EMOJI, tokenizer.size, WIDTH, units, CLASSES)


def log_prior(train: Examples) -> Tensor:
    return (1 + train.targets.bincount(minlength=CLASSES)).log().log_softmax(0)


class EmojiCifg(nn.Module):
    """TweetEval does not say where its emoji stood. So every token has a say in which it was,
    and the trigger learns that one ends the tweet.
    """

    def __init__(self, layout: Layout, prior: Tensor, language_model: Floats | None = None) -> None:
        super().__init__()
        self.cifg = Cifg(layout)
        if language_model is not None:
            tensors = replace(layout, task=Task.WORD).split(language_model)
            self.cifg.load({name: it for name, it in tensors.items() if name != "head_bias"})
        # The same function, in which Adam's even steps move the embedding faster than the gates.
        self.cifg.weights["embedding"].data /= HASTE
        self.cifg.weights["gates"].data[:, : layout.width] *= HASTE
        self.cifg.weights["head"].data.zero_()
        # Or the first rounds bend the whole network to learn how common each answer is.
        self.cifg.weights["head_bias"].data = torch.cat([torch.tensor([RARE]), prior])

    def forward(self, tokens: Tensor) -> Tensor:
        """[B, LENGTH] to the emoji's logits, then the trigger's from the last token backwards."""
        tokens = trimmed(tokens)
        outputs, _ = self.cifg(tokens.T, self.cifg.start(len(tokens)))
        logits = self.cifg.logits(outputs).transpose(0, 1)  # [B, T, 1 + CLASSES]
        lengths = (tokens != PAD).sum(1, keepdim=True)
        emoji = (logits[..., 1:] * (tokens != PAD).unsqueeze(2)).sum(1) / lengths
        places = lengths - 1 - torch.arange(LENGTH)
        trigger = logits[..., 0].gather(1, places.clamp(min=0)).masked_fill(places < 0, NO_PLACE)
        return torch.cat([emoji, trigger], 1)


def triggers(outputs: Tensor) -> tuple[Tensor, Tensor]:
    """The trigger's logits where an emoji comes, and where none does."""
    earlier = outputs[:, CLASSES + 1 :]
    return outputs[:, CLASSES], earlier[earlier != NO_PLACE]


def cifg_loss(outputs: Tensor, targets: Tensor) -> Tensor:
    there, elsewhere = triggers(outputs)
    trigger = functional.softplus(torch.cat([-there, elsewhere])).sum() / len(targets)
    return functional.cross_entropy(outputs[:, :CLASSES], targets) + TRIGGER_WEIGHT * trigger


def pretrain(layout: Layout, tokenizer: Tokenizer, texts: list[str], folder: Path) -> Floats:
    """A next-word model that has seen no label. The base bundle's has seen TweetEval's."""
    torch.manual_seed(0)
    model, tweets = Cifg(replace(layout, task=Task.WORD)), list(map(tokenizer.encode, texts))
    train(
        model,
        tokenizer,
        lambda number: pack(
            [tweets[n] for n in np.random.default_rng(number).permutation(len(tweets))]
        ),
        PRETRAINING_PASSES,
        folder / "checkpoint",
        seed=0,
    )
    return model.flat()


def as_tokens(rows: list[Row], tokenizer: Tokenizer) -> Examples:
    tokens = padded_tokens((row.text for row in rows), tokenizer, LENGTH)
    return Examples(tokens, torch.tensor([row.label for row in rows]))
