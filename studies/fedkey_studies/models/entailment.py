"""A BART entailment model as a sentiment classifier (Yin et al. 2019), cut before its head."""

import os

import torch
from torch import nn

from fedkey_common.errors import InputError
from fedkey_models.format.layout import Floats
from fedkey_models.pretraining.trainer import NATIVE_BFLOAT16

HYPOTHESIS = "This review is positive."
LENGTH, AT_ONCE = 128, 8  # the most tokens, including the hypothesis; the reviews in a batch


class Entailment:
    """The frozen body gives `activations` once for each review, and nodes tune only the `head`."""

    def __init__(self, name: str) -> None:
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read when the library is imported
        from transformers import AutoTokenizer, BartForSequenceClassification

        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name)
            self._model = BartForSequenceClassification.from_pretrained(name, use_safetensors=True)
        except (OSError, ValueError) as error:
            raise InputError(f"--model {name}: cannot be loaded. {error}") from None
        labels = {label.lower(): n for n, label in (self._model.config.id2label or {}).items()}
        if not {"contradiction", "entailment"} <= labels.keys():
            raise InputError(f"--model {name}: its labels lack contradiction or entailment.")
        self._answers = [int(labels["contradiction"]), int(labels["entailment"])]
        self._model.model.to(torch.bfloat16 if NATIVE_BFLOAT16 else torch.float32)

    @torch.no_grad()
    def activations(self, reviews: list[str]) -> Floats:
        """Return the head's input for each review: the decoder's state at the last token."""
        pairs = [[text, HYPOTHESIS] for text in reviews]
        tokens = self._tokenizer(pairs, truncation="only_first", max_length=LENGTH)["input_ids"]
        order, states = torch.tensor(list(map(len, tokens))).argsort(stable=True), []
        for rows in torch.split(order, AT_ONCE):
            batch = self._tokenizer.pad(
                {"input_ids": [tokens[n] for n in rows]}, return_tensors="pt"
            )
            decoded = self._model.model(**batch, use_cache=False).last_hidden_state
            states.append(decoded[torch.arange(len(rows)), batch["attention_mask"].sum(1) - 1])
        return torch.cat(states)[order.argsort()].float().numpy()

    def head(self) -> nn.Module:
        """Return a copy of the last two layers, with logits for "negative" and "positive"."""
        given = self._model.classification_head
        width = given.dense.in_features
        dense, out = nn.Linear(width, width), nn.Linear(width, 2)
        dense.load_state_dict(given.dense.state_dict())
        out.load_state_dict(
            {name: rows[self._answers] for name, rows in given.out_proj.state_dict().items()}
        )
        return nn.Sequential(dense, nn.Tanh(), out)
