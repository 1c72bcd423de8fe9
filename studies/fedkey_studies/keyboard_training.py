"""The two ways in which studies train the keyboard's next-word model: federated and central."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from fedkey_device.store import RoundText
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Ints, Task
from fedkey_models.format.weights import quantize
from fedkey_models.training.batches import pack
from fedkey_sim.fleet.schedule import TaskSchedule
from fedkey_sim.fleet.training import open_training
from fedkey_sim.workers.pool import cores
from fedkey_studies.checkpoint import Checkpoint

TASK = Task.WORD


@contextmanager
def federated_training(
    folder: Path, base: Bundle, texts: Mapping[str, RoundText], schedule: TaskSchedule
) -> Iterator[Callable[[int], Bundle]]:
    """Yield a function that trains up to a given round, and returns the model in training.

    Rounds go over HTTP and through the secure sum. They resume from what `folder` holds.
    """
    workers = min(cores(), schedule.simulation.cohort)
    with open_training(base, texts, schedule, workers, plain=False, folder=folder) as training:

        def model_after(rounds: int) -> Bundle:
            training.run(until=rounds)
            return base.with_files(training.trained_files())

        yield model_after


def train_centrally(
    base: Bundle,
    messages: Sequence[Sequence[int]] | Sequence[Ints],
    rngs: Sequence[np.random.Generator],
    folder: Path | None = None,
) -> Bundle:
    """Return the central baseline: one pass of a device's own SGD over everyone's messages.

    `messages` are tokenized and shuffled. The learning rate falls to zero in a straight line. The
    pass has one part for each generator in `rngs`, and is saved in `folder` after each part.
    """
    checkpoint, weights, done = Checkpoint(folder, "weights"), base.weights(TASK), 0
    if saved := checkpoint.load():
        weights, done = saved["weights"], int(saved["done"])
    parts = np.array_split(np.arange(len(messages)), len(rngs))
    for number in range(done, len(parts)):
        stream = pack([messages[n] for n in parts[number]])
        rate_scales = 1 - number / len(parts), 1 - (number + 1) / len(parts)
        delta = base.trainer(TASK).train(weights, stream, rngs[number], pace=rate_scales)
        weights = weights + delta
        checkpoint.save({"weights": weights, "done": number + 1})
    return base.with_files({TASK.weights_file: quantize(base.layout(TASK), weights)})
