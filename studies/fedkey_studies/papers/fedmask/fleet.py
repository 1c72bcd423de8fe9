"""The rounds of FedMask and of FedPM. Their servers need only counts of the devices' bits."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from fedkey_common.fedmask import shared_mask
from fedkey_models.format.layout import Floats
from fedkey_server.settings import TaskSettings
from fedkey_studies.checkpoint import Checkpoint
from fedkey_studies.learner import Learner, Training
from fedkey_studies.metrics import accuracy
from fedkey_studies.models.recurrent import Lstm, next_symbol_loss
from fedkey_studies.papers.fedmask.masked import Masked
from fedkey_studies.task import Examples, Task

Bits = NDArray[np.bool_]

ADAM = partial(torch.optim.Adam, betas=(0.5, 0.999), fused=True)  # A pass has only a few steps.
TRAINING = Training(batch=16, max_gradient_norm=None, optimizer=ADAM)
COOLING = 0.6  # the devices' learning rate in the last round, as a share of that at the start
MOMENTUM = 0.6  # the server's
ROUNDS_BETWEEN_SAVES = 5
LEVELS = 255  # a shared number is sent as one byte

# The share of the upper layer's units that each of FedMask's devices prunes. Vector instructions
# favour multiples of 16, so 96 of 128 run much faster than 102 would.
PRUNED = 0.25
SALIENCY_ROWS = 128  # whose gradient ranks the units; with fewer, the devices share fewer units
# The learning rates for a pass of one batch. FedMask's personal pass comes after the last round.
FEDMASK_RATE, PERSONAL_RATE, FEDPM_RATE = 0.65, 0.25, 2.5
MEMORY = 0.15  # the part of its lean that a device adds to the shared scores
FEDPM_FLOOR = 0.0005  # the least that a probability may be from 0 and from 1


class MaskFleet(ABC):
    """Devices that train masks over the same frozen weights, and a server that counts their bits.

    The server steps towards the average mask, with momentum, so that a small majority that lasts
    for several rounds moves a score far. As FedAvg's does, the step shrinks in the second half.
    `arrays` is all that lasts between rounds. Its `shared` has the server's number for each weight.
    """

    def __init__(self, dense: Callable[[], Lstm], users: Sequence[Examples], seed: int) -> None:
        torch.manual_seed(seed)
        self._model, self._users, self._seed = Masked(dense(), self._binarize), users, seed
        self._learner = Learner(Task(lambda: self._model, next_symbol_loss, accuracy, users), seed)
        start = np.random.default_rng(seed).uniform(0.35, 0.65, self._learner.size)
        self.arrays: dict[str, NDArray[Any]] = {"shared": start.astype(np.float32)}
        self.arrays["velocity"] = np.zeros(self._learner.size, np.float32)

    def run(self, rounds: int, cohort: int, folder: Path | None = None) -> None:
        """Run the rounds. With a folder, an interrupted run resumes."""
        done, checkpoint = 0, Checkpoint(folder, "masks")
        if saved := checkpoint.load():
            done, self.arrays = int(saved.pop("round")), saved
        for number in range(done + 1, rounds + 1):
            rng = np.random.default_rng([self._seed, number])
            holders, votes, votes_to_keep = np.zeros((3, self._learner.size), np.int32)
            for device in rng.permutation(len(self._users))[:cohort].tolist():
                bits = self._train(device, COOLING ** (number / rounds), rng)
                own_votes = math.isqrt(len(self._users[device])) * self._model.held
                holders += self._model.held
                votes += own_votes
                votes_to_keep += own_votes * bits
            shared, velocity = self.arrays["shared"], self.arrays["velocity"]
            average = shared_mask(votes_to_keep, holders, shared, votes)
            velocity[:] = MOMENTUM * velocity + average - shared
            shared += TaskSettings(rounds=rounds).pace_at(number) * velocity
            shared[:] = np.rint(shared.clip(0, 1) * LEVELS) / LEVELS
            if number % ROUNDS_BETWEEN_SAVES == 0:
                checkpoint.save(self.arrays | {"round": number})

    @property
    def upload_bytes(self) -> int:
        """A bit for each weight that the last device has not pruned."""
        return math.ceil(int(self._model.held.sum()) / 8)

    @property
    def download_bytes(self) -> int:
        """A byte for each weight's shared number."""
        return self._learner.size

    @abstractmethod
    def model(self, device: int) -> Lstm:
        """Return the model that the device runs after the last round."""

    @abstractmethod
    def _binarize(self, scores: Tensor) -> Tensor:
        """Return the mask that the model runs with, given its scores."""

    @abstractmethod
    def _train(self, device: int, pace: float, rng: np.random.Generator) -> Bits:
        """Train at `pace` times the method's learning rate, and return the bits to upload."""

    def _pass(self, device: int, start: Floats, how: Training, rng: np.random.Generator) -> Floats:
        """Return the device's scores after a pass over its text."""
        own = self._users[device]
        # A bit cannot say how far a score moved, so all devices should move about equally far.
        how = replace(how, rate=how.rate / math.ceil(len(own) / how.batch) ** 0.7)
        return self._learner.train(start, own, how, rng)


class FedMask(MaskFleet):
    """Li et al. 2021. A device prunes once, and keeps a weight while its score is over a half."""

    def __init__(self, dense: Callable[[], Lstm], users: Sequence[Examples], seed: int) -> None:
        super().__init__(dense, users, seed)
        self._learner.load(self.arrays["shared"])
        self._units = [self._prune(own[:SALIENCY_ROWS]) for own in users]
        # How far each device's own scores lay from the shared ones, after its last pass.
        self.arrays["lean"] = np.zeros((len(users), self._learner.size), np.float16)

    def model(self, device: int) -> Lstm:
        rng = np.random.default_rng([self._seed, 0, device])
        how = replace(TRAINING, rate=PERSONAL_RATE, decay=True)
        self._learner.load(self._scores(device, how, rng))
        return self._model.compact()

    def _prune(self, sample: Examples) -> Tensor:
        loss = next_symbol_loss(self._model(sample.inputs), sample.targets)
        kept = round((1 - PRUNED) * self._model.dense.upper.hidden_size)
        return self._model.strongest_units(loss, kept)

    def _binarize(self, scores: Tensor) -> Tensor:
        return scores > 0.5

    def _train(self, device: int, pace: float, rng: np.random.Generator) -> Bits:
        scores = self._scores(device, replace(TRAINING, rate=pace * FEDMASK_RATE), rng)
        self.arrays["lean"][device] = scores - self.arrays["shared"]
        return scores > 0.5

    def _scores(self, device: int, how: Training, rng: np.random.Generator) -> Floats:
        """Train the device's pruned model from the shared scores and a part of its own lean."""
        self._model.hold(self._units[device])
        start = self.arrays["shared"] + np.float32(MEMORY) * self.arrays["lean"][device]
        return self._pass(device, start, how, rng)


class FedPm(MaskFleet):
    """Isik et al. 2023. Every device holds every weight, and draws its bits from probabilities.

    A score is the logit of the probability that its weight is kept.
    """

    def model(self, device: int) -> Lstm:
        """Return the one global model, which keeps each weight that is likelier kept than not."""
        self._learner.load(np.where(self.arrays["shared"] > 0.5, np.float32(1e3), np.float32(-1e3)))
        return self._model.compact()

    def _binarize(self, scores: Tensor) -> Tensor:
        return torch.rand_like(scores) < scores.sigmoid()

    def _train(self, device: int, pace: float, rng: np.random.Generator) -> Bits:
        start = torch.from_numpy(self.arrays["shared"]).logit(FEDPM_FLOOR).numpy()
        scores = self._pass(device, start, replace(TRAINING, rate=pace * FEDPM_RATE), rng)
        return self._binarize(torch.from_numpy(scores)).numpy()
