"""Four ways to give each speaker a model, with the same amount of training, and what they cost."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from pydantic import BaseModel
from torch import Tensor

from fedkey_models.format.layout import Floats
from fedkey_protocol.rules.base import Update
from fedkey_studies.bits.top_k import keep_largest
from fedkey_studies.federation import Federation, alone
from fedkey_studies.learner import Learner, Training
from fedkey_studies.metrics import accuracy
from fedkey_studies.models.recurrent import Lstm, next_symbol_loss
from fedkey_studies.papers.fedmask.fleet import MaskFleet
from fedkey_studies.task import Examples, Task, pooled

TRAINING = Training(rate=0.01, batch=8, optimizer=torch.optim.Adam)
KEPT = 0.1  # the share of an update that top-k sends
TIMINGS = 200


class MethodOutcome(BaseModel):
    accuracy: float
    upload: float = 0  # bytes
    download: float = 0


class Inference(BaseModel):
    weights: int
    milliseconds: float


class MaskOutcome(MethodOutcome):
    sparse: Inference  # on the device whose model is of median size
    dense: Inference  # what the other methods run


class TopKFederation(Federation):
    def update(self, weights: Floats, user: Examples, rng: np.random.Generator) -> Update:
        whole = super().update(weights, user, rng)
        return whole._replace(delta=keep_largest(whole.delta, KEPT))


@dataclass(frozen=True)
class Contest:
    """The model and the users that the four methods are compared on."""

    model: Callable[[], Lstm]
    users: list[Examples]
    held_out: list[Examples]  # for each user
    rounds: int
    cohort: int
    seed: int

    def local_only(self) -> MethodOutcome:
        epochs = max(1, round(self.rounds * self.cohort / len(self.users)))
        own = alone(self._learner, replace(TRAINING, epochs=epochs, decay=True))
        pairs = zip(own, self.held_out, strict=True)
        outputs = (self._learner.outputs(weights, own.inputs) for weights, own in pairs)
        return MethodOutcome(accuracy=self._accuracy(outputs))

    def fedavg(self, folder: Path) -> MethodOutcome:
        return self._federated(Federation, folder, self._learner.start.nbytes)

    def top_k(self, folder: Path) -> MethodOutcome:
        size = self._learner.size
        return self._federated(TopKFederation, folder, 4 * int(KEPT * size) + -(-size // 8))

    def fedmask(self, folder: Path) -> MaskOutcome:
        fleet, devices = MaskFleet(self.model, self.users, self.seed), range(len(self.users))
        fleet.run(self.rounds, self.cohort, folder)
        models = [fleet.model(device).compact() for device in devices]
        with torch.no_grad():
            outputs = [model(own.inputs) for model, own in zip(models, self.held_out, strict=True)]
        typical = sorted(models, key=_weights)[len(models) // 2]
        sparse, dense = self._timed(typical, self.model())
        sent = np.mean([len(fleet.message(device)) for device in devices]).item()
        found = self._accuracy(outputs)
        return MaskOutcome(accuracy=found, upload=sent, download=sent, sparse=sparse, dense=dense)

    @cached_property
    def _learner(self) -> Learner:
        return Learner(Task(self.model, next_symbol_loss, accuracy, self.users), self.seed)

    def _federated(self, kind: type[Federation], folder: Path, upload: int) -> MethodOutcome:
        learner = self._learner
        federation = kind(
            learner, rounds=self.rounds, cohort_size=self.cohort, training=TRAINING, decay=True
        )
        weights = federation.run(folder)
        found = learner.score(weights, pooled(self.held_out))
        return MethodOutcome(accuracy=found, upload=upload, download=weights.nbytes)

    def _accuracy(self, outputs: Iterable[Tensor]) -> float:
        return accuracy(torch.cat(list(outputs)), pooled(self.held_out).targets)

    @torch.no_grad()
    def _timed(self, *models: Lstm) -> list[Inference]:
        """Time each model on one row. Timings alternate, so a busy spell slows all models alike."""

        def once(model: Lstm) -> float:
            began = time.thread_time()
            model(self.held_out[0].inputs[:1])
            return 1e3 * (time.thread_time() - began)

        medians = np.median([[*map(once, models)] for _ in range(TIMINGS)], axis=0)
        pairs = zip(models, medians, strict=True)
        return [Inference(weights=_weights(model), milliseconds=median) for model, median in pairs]


def _weights(model: Lstm) -> int:
    return sum(tensor.numel() for tensor in model.parameters())
