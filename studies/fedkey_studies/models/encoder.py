"""What the studies take from the keyboard: its tokens, and its next-word model as an encoder."""

from collections.abc import Iterable

import torch
from torch import Tensor

from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_models.pretraining.cifg import Cifg
from fedkey_models.text.tokenizer import Tokenizer

PAD = 0  # <unk>, which a tokenizer with byte pieces never gives
AT_ONCE = 128


def padded_tokens(texts: Iterable[str], tokenizer: Tokenizer, length: int) -> Tensor:
    """Return tokens [texts, length]: the start token, as much of the text as fits, then PAD."""
    rows = (tokenizer.encode(text)[:length] for text in texts)
    return torch.tensor([row + [PAD] * (length - len(row)) for row in rows], dtype=torch.int32)


def trimmed(tokens: Tensor) -> Tensor:
    """Return the tokens without the last columns, in which every row is padding."""
    return tokens[:, : int((tokens != PAD).sum(1).max())]


@torch.no_grad()
def encode(texts: Iterable[str], bundle: Bundle, length: int) -> Tensor:
    """Return each text's features: the mean and maximum of the model's inputs and outputs."""
    model = Cifg(bundle.cifg(Task.WORD))
    model.load(model.layout.split(bundle.weights(Task.WORD)))
    every, parts = padded_tokens(texts, bundle.tokenizer, length), []
    order = (every != PAD).sum(1).argsort(stable=True)
    for rows in torch.split(order, AT_ONCE):
        tokens = trimmed(every[rows]).T  # [T, B]
        outputs, _ = model(tokens, model.start(len(rows)))
        absent = (tokens == PAD).unsqueeze(2)
        pools = []
        for states in (model.weights["embedding"][tokens], outputs):
            pools += [
                states.masked_fill(absent, 0).sum(0),
                states.masked_fill(absent, -torch.inf).amax(0),
            ]
        # The pools differ in scale. Normalising each text alone needs nothing from other devices.
        parts.append(torch.cat([torch.layer_norm(pool, pool.shape[1:]) for pool in pools], 1))
    return torch.cat(parts)[order.argsort()]
