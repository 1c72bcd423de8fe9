"""Emoji prediction (Ramaswamy et al. 2019), on TweetEval's tweets dealt to devices with skew."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy.stats import mannwhitneyu
from torch import Tensor

from fedkey_models.bundle import Bundle
from fedkey_models.inference.emoji_ranking import OFFER_FROM
from fedkey_protocol.rule_name import RuleName
from fedkey_studies.data.datasets import Row
from fedkey_studies.data.dealing import by_dirichlet
from fedkey_studies.federation import Federation, central
from fedkey_studies.learner import Learner, Training
from fedkey_studies.metrics import accuracy, macro_f1
from fedkey_studies.output.result import Result
from fedkey_studies.papers.emoji import cifg as models
from fedkey_studies.papers.emoji import ngrams
from fedkey_studies.papers.emoji.report import (
    ALPHAS,
    CENTRAL,
    FEDERATED,
    NGRAMS,
    PRETRAINED,
    SCRATCH,
    EmojiScore,
    report,
)
from fedkey_studies.run import StudyRun
from fedkey_studies.task import Examples, Task

Splits = dict[str, list[Row]]

COHORT, SKEW = 12, 1.0
LEAKY = f"{NGRAMS}, {CENTRAL}, with the leak"  # on the tweets as the published models read them


class EmojiRecipe(NamedTuple):
    """How one kind of model is trained, and how its outputs become logits."""

    central: Training
    on_device: Training
    pace: float
    logits: Callable[[Tensor], Tensor] = lambda outputs: outputs


_LINEAR = partial(Training, rate=32.0, max_gradient_norm=None)
_ADAM = partial(torch.optim.Adam, fused=True)
_CIFG = EmojiRecipe(
    Training(rate=0.008, epochs=3, batch=128, optimizer=_ADAM, decay=True),
    Training(rate=2.0, batch=48),  # a high rate, so that FedAdam's ε does not hide rare words
    pace=1.6,
)
RECIPES = {
    NGRAMS: EmojiRecipe(
        _LINEAR(epochs=3, batch=128, decay=True), _LINEAR(batch=1024), 1.0, ngrams.as_logits
    ),
    SCRATCH: _CIFG,
    PRETRAINED: _CIFG,
}


def trial(
    task: Task,
    data: dict[str, Examples],
    recipe: EmojiRecipe,
    way: str,
    rounds: int,
    folder: Path | None,
) -> EmojiScore:
    learner = Learner(task)
    if way == CENTRAL:
        weights = central(learner, recipe.central)
    else:
        how = (RuleName.FEDADAM, rounds, COHORT, recipe.on_device, recipe.pace)
        weights = Federation(learner, *how, decay=True, gate=False).run(folder)
    prior = models.log_prior(data["train"])
    val, test = (
        recipe.logits(learner.outputs(weights, data[split].inputs)) for split in ("val", "test")
    )

    def by_alpha(
        metric: Callable[[Tensor, Tensor], float], outputs: Tensor, truth: Tensor
    ) -> list[float]:
        return [metric(outputs[:, : models.CLASSES] - alpha * prior, truth) for alpha in ALPHAS]

    return EmojiScore(
        int(np.argmax(by_alpha(macro_f1, val, data["val"].targets))),
        by_alpha(accuracy, test, data["test"].targets),
        by_alpha(macro_f1, test, data["test"].targets),
        by_alpha(accuracy, test, prior.argmax()),
        _triggering(test) if test.shape[1] > models.CLASSES else [],
    )


def _triggering(outputs: Tensor) -> list[float]:
    there, elsewhere = models.triggers(outputs)
    pairs = mannwhitneyu(there.double(), elsewhere.double(), method="asymptotic").statistic
    offers = (
        float((logits.sigmoid() > OFFER_FROM).double().mean()) for logits in (there, elsewhere)
    )
    return [100 * share for share in (float(pairs) / len(there) / len(elsewhere), *offers)]


def _unscored(splits: Splits) -> Splits:
    """Return the splits without the training tweets that are also test tweets."""
    scored = {row.text for row in splits["test"]}
    return splits | {"train": [row for row in splits["train"] if row.text not in scored]}


def study(
    run: StudyRun, clean: Splits, leaky: Splits, rounds: int, units: int, devices: int
) -> Result:
    tokenizer, splits = Bundle.load().tokenizer, _unscored(clean)
    layout = models.small_layout(tokenizer, units)

    @lru_cache(maxsize=1)
    def examples(linear: bool, leak: bool) -> dict[str, Examples]:
        convert = ngrams.as_ngrams if linear else partial(models.as_tokens, tokenizer=tokenizer)
        return {
            name: convert(rows) for name, rows in (_unscored(leaky) if leak else splits).items()
        }

    def score(model: str, way: str, leak: bool = False) -> EmojiScore:
        data = examples(model == NGRAMS, leak)
        train = data["train"]
        users = by_dirichlet(train, devices, SKEW, np.random.default_rng(0))
        cifg = partial(models.EmojiCifg, layout, models.log_prior(train))
        task = Task(cifg, models.cifg_loss, macro_f1, users)
        if model == NGRAMS:
            linear = partial(ngrams.Ngrams, train, models.log_prior(train))
            task = replace(task, model=linear, loss=ngrams.squared_error)
        elif model == PRETRAINED:
            texts, name = [row.text for row in splits["train"]], "The language model"
            start = run.array(
                name, lambda: models.pretrain(layout, tokenizer, texts, run.folder(name))
            )
            task = replace(task, model=partial(cifg, start))
        return trial(task, data, RECIPES[model], way, rounds, run.folder(f"{model}, {way}"))

    parts = {
        f"{model}, {way}": partial(score, model, way)
        for model in RECIPES
        for way in (CENTRAL, FEDERATED)
    }
    parts[LEAKY] = partial(score, NGRAMS, CENTRAL, leak=True)
    return report({name: run.part(name, EmojiScore, compute) for name, compute in parts.items()})
