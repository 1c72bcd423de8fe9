"""FedMask's rounds. Its server compares single masks, so they are in the clear."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from fedkey_models.format.layout import Floats
from fedkey_server.settings import TaskSettings
from fedkey_studies.checkpoint import Checkpoint
from fedkey_studies.learner import Learner, Training
from fedkey_studies.metrics import accuracy
from fedkey_studies.models.recurrent import Lstm, next_symbol_loss
from fedkey_studies.papers.fedmask.masked import Masked
from fedkey_studies.task import Examples, Task

MaskBits = NDArray[np.bool_]

PRUNED = 0.2  # the share of the upper layer's units that each device prunes
LASSO = 2e-5
TRAINING = Training(rate=0.1, batch=8, optimizer=torch.optim.Adam)


def aggregate(masks: MaskBits, structures: MaskBits) -> tuple[MaskBits, MaskBits]:
    """Return which mask bits the cohort decides, and their values.

    A bit takes the majority's value among the devices that have not pruned it, if there are at
    least two such devices. A tie decides nothing.
    """
    holders, ones = structures.sum(axis=0), (masks & structures).sum(axis=0)
    return (holders >= 2) & (2 * ones != holders), 2 * ones > holders


class MaskFleet:
    """All the devices. Each chooses once which units to keep, and has a mask bit per weight."""

    def __init__(self, dense: Callable[[], Lstm], users: Sequence[Examples], seed: int) -> None:
        def loss(logits: Tensor, targets: Tensor) -> Tensor:
            return next_symbol_loss(logits, targets) + LASSO * self._model.group_lasso()

        torch.manual_seed(seed)
        self._model, self._users, self._seed = Masked(dense()), users, seed
        self._learner = Learner(Task(lambda: self._model, loss, accuracy, users), seed)
        start = np.random.default_rng(seed).random(self._learner.size) < 0.5
        self.masks = np.tile(start, (len(users), 1))
        self.units = np.ones((len(users), len(self._model.units)), bool)

    def run(self, rounds: int, cohort: int, folder: Path) -> None:
        """Prune, as round 0, and then run the rounds. An interrupted run resumes."""
        done, checkpoint = -1, Checkpoint(folder, "masks")
        if saved := checkpoint.load():
            done, self.units = int(saved["round"]), saved["units"]
            self.masks = np.unpackbits(saved["masks"], axis=1, count=self._learner.size) > 0
        for number in range(done + 1, rounds + 1):
            rng = np.random.default_rng([self._seed, number])
            if number:
                chosen = rng.permutation(len(self._users))[:cohort].tolist()
                self._round(chosen, TaskSettings(rounds=rounds).pace_at(number), rng)
            else:
                self._prune(rng)
            masks = np.packbits(self.masks, axis=1)
            checkpoint.save({"masks": masks, "units": self.units, "round": number})

    def structure(self, device: int) -> MaskBits:
        """Return a flag for each weight that the device has not pruned."""
        parts = self._model.structure(torch.from_numpy(self.units[device]))
        return torch.cat([part.flatten() for part in parts]).numpy()

    def message(self, device: int) -> bytes:
        """Return a device's upload, a bit for each unpruned weight. Its download is as large."""
        return np.packbits(self.masks[device, self.structure(device)]).tobytes()

    def model(self, device: int) -> Masked:
        """Return the device's model. All devices share one object, which the next call changes."""
        self._learner.load(self._take_up(device, np.float32(1)))
        return self._model

    def _prune(self, rng: np.random.Generator) -> None:
        sizes = self._score_sizes(rng)
        for device, kept in enumerate(self.units):
            self._learner.train(self._take_up(device, sizes), self._users[device], TRAINING, rng)
            kept[:] = self._model.strongest_units(round((1 - PRUNED) * len(kept))).numpy()

    def _round(self, cohort: list[int], pace: float, rng: np.random.Generator) -> None:
        sizes, how = self._score_sizes(rng), replace(TRAINING, rate=pace * TRAINING.rate)
        for device in cohort:
            scores = self._take_up(device, sizes)
            self.masks[device] = self._learner.train(scores, self._users[device], how, rng) > 0
        decided, bits = aggregate(self.masks[cohort], np.stack([*map(self.structure, cohort)]))
        # Devices outside the cohort get these bits when they next take part, or at the end.
        np.copyto(self.masks, bits, where=decided)

    def _score_sizes(self, rng: np.random.Generator) -> Floats:
        """Draw the magnitudes of the scores from the round's seed. A mask bit gives only a sign.

        With equal magnitudes, every bit that the cohort agrees on would flip at once and overshoot.
        """
        return 1 - rng.random(self._learner.size, np.float32)

    def _take_up(self, device: int, sizes: Floats | np.float32) -> Floats:
        """Give the model the device's units, and return the scores for the device's mask."""
        self._model.units = torch.tensor(self.units[device])
        return np.where(self.masks[device], sizes, -sizes)
