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
PRETRAINING_PASSES = 1
EMBEDDING_SPEED = 4  # how many times faster Adam moves the embedding than it otherwise would
TRIGGER_BIAS = -3.0  # the trigger's initial logit, which stands for one emoji in about 20 tokens
NO_PLACE = -1e4  # the trigger's logit at padding


def small_layout(tokenizer: Tokenizer, units: int) -> Layout:
    return Layout(Task.EMOJI, tokenizer.size, WIDTH, units, CLASSES)


def log_prior(train: Examples) -> Tensor:
    return (1 + train.targets.bincount(minlength=CLASSES)).log().log_softmax(0)


class EmojiCifg(nn.Module):
    """A CIFG with an emoji head, and a trigger that says whether an emoji comes next.

    TweetEval does not say where a tweet's emoji stood. So the emoji's logits are averaged over all
    the tokens, and the trigger is trained as if the emoji ended the tweet.
    """

    def __init__(self, layout: Layout, prior: Tensor, language_model: Floats | None = None) -> None:
        super().__init__()
        self.cifg = Cifg(layout)
        if language_model is not None:
            tensors = replace(layout, task=Task.WORD).split(language_model)
            self.cifg.load(
                {name: tensor for name, tensor in tensors.items() if name != "head_bias"}
            )
        # This rescaling keeps the function the same. Adam's steps are of equal size, so they now
        # move the embedding faster than the gates.
        self.cifg.weights["embedding"].data /= EMBEDDING_SPEED
        self.cifg.weights["gates"].data[:, : layout.width] *= EMBEDDING_SPEED
        self.cifg.weights["head"].data.zero_()
        # Start from the prior, or the first rounds would distort the whole network to learn it.
        self.cifg.weights["head_bias"].data = torch.cat([torch.tensor([TRIGGER_BIAS]), prior])

    def forward(self, tokens: Tensor) -> Tensor:
        """Map tokens [B, LENGTH] to the emoji's logits, then the trigger's, last token first."""
        tokens = trimmed(tokens)
        outputs, _ = self.cifg(tokens.T, self.cifg.start(len(tokens)))
        logits = self.cifg.logits(outputs).transpose(0, 1)  # [B, T, 1 + CLASSES]
        lengths = (tokens != PAD).sum(1, keepdim=True)
        emoji = (logits[..., 1:] * (tokens != PAD).unsqueeze(2)).sum(1) / lengths
        places = lengths - 1 - torch.arange(LENGTH)
        trigger = logits[..., 0].gather(1, places.clamp(min=0)).masked_fill(places < 0, NO_PLACE)
        return torch.cat([emoji, trigger], 1)


def triggers(outputs: Tensor) -> tuple[Tensor, Tensor]:
    """Return the trigger's logits where an emoji comes, and those where none does."""
    earlier = outputs[:, CLASSES + 1 :]
    return outputs[:, CLASSES], earlier[earlier != NO_PLACE]


def cifg_loss(outputs: Tensor, targets: Tensor) -> Tensor:
    there, elsewhere = triggers(outputs)
    trigger = functional.softplus(torch.cat([-there, elsewhere])).sum() / len(targets)
    return functional.cross_entropy(outputs[:, :CLASSES], targets) + TRIGGER_WEIGHT * trigger


def pretrain(layout: Layout, tokenizer: Tokenizer, texts: list[str], folder: Path) -> Floats:
    """Train a next-word model without labels. The base bundle has seen TweetEval's labels."""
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
