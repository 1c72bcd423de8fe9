"""The part of a round that depends on the researcher's model: training it, and scoring it.

A simulated device calls `upload` where a keyboard's device trains on its text. Everything before
and after that call is the device's usual code.
"""

import logging
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from fedkey_device.federated.contribution import Work, encode
from fedkey_device.store import is_held_back
from fedkey_models.bundle import Bundle
from fedkey_models.format import layout
from fedkey_models.format.flat import OWN
from fedkey_protocol.rules.base import Floats, Update
from fedkey_protocol.vectors import MAX_SCORED, Counts, Vector
from fedkey_sim.fleet.loss import MAX_LOSS, with_loss
from fedkey_studies.learner import Learner
from fedkey_studies.task import Examples, pooled

log = logging.getLogger(__name__)


class DeviceExamples(NamedTuple):
    training: Examples
    held_back: Examples  # never trained on, so that the gate's scores are fair

    @classmethod
    def of(cls, examples: Examples, gate: bool) -> "DeviceExamples":
        """Hold back the same share as a keyboard does of its messages, if there is a gate."""
        if not gate:
            return cls(examples, examples[:0])
        held_back = is_held_back(torch.arange(1, len(examples) + 1))  # type: ignore[arg-type]
        return cls(examples[~held_back], examples[held_back])


def upload(
    learner: Learner,
    train: Callable[[Floats, Examples, np.random.Generator], Update],
    examples: DeviceExamples,
    work: Work,
) -> Vector:
    """Score the candidate and train, as far as the plan asks, and return the unpadded vector."""
    plan = work.plan
    counts = compare(learner, examples.held_back, work) if plan.candidate else Counts()
    if not plan.size:
        return work.encoding.vector(None, counts)
    update = train(work.models[plan.training].weights(OWN), examples.training, work.rng)
    if not np.isfinite(update.delta).all():
        raise ValueError(f"training diverged in round {plan.number}: lower the `Training` rate")
    encoded = encode(work, update._replace(state=work.state))
    vector = work.encoding.vector(encoded, counts._replace(lessons=update.lessons))
    if not 0 <= (learner.last_loss or 0) <= MAX_LOSS:
        _warn_of_capped_loss()
    return with_loss(vector, learner.last_loss)


@cache  # so that it is said once
def _warn_of_capped_loss() -> None:
    log.warning(
        f"A device's loss is outside 0 to {MAX_LOSS:g}, which is all that the secure sum carries. "
        "The rounds' `loss` is therefore capped. Training is not affected."
    )


def compare(learner: Learner, held_back: Examples, work: Work) -> Counts:
    """Count the predictions on which the candidate does better than the release, and worse."""
    if not len(held_back):
        return Counts()
    sample = held_back[work.rng.permutation(len(held_back))[:MAX_SCORED]]
    names = work.plan.candidate or work.plan.release, work.plan.release
    new, old = (_marks(learner, work.models[name].weights(OWN), sample) for name in names)
    scored = work.rng.permutation(len(new))[:MAX_SCORED]  # an example may hold many predictions
    new, old = new[scored], old[scored]
    hits = int(old.sum()) if old.dtype is torch.bool else 0
    return Counts(
        scored=len(new), hits=hits, wins=int((new > old).sum()), losses=int((new < old).sum())
    )


def guard_change(learner: Learner, candidate: Bundle, task: layout.Task) -> float:
    """Return a classifier's top-1 accuracy on the public examples, less that of its first weights.

    Another kind of model, or a task without public examples, has no guard, and gets 0.
    """
    if not learner.task.public:
        return 0.0
    public = pooled(learner.task.public)
    new, old = (_marks(learner, w, public) for w in (candidate.weights(task), learner.start))
    return float(new.double().mean() - old.double().mean()) if new.dtype is torch.bool else 0.0


def _marks(learner: Learner, weights: Floats, examples: Examples) -> Tensor:
    """Return how well each prediction does: whether it is right, or else its negated loss.

    A model is taken for a classifier if it gives a row of scores for each integer target. A
    negative target is padding, as in torch's `cross_entropy`.
    """
    outputs, targets = learner.outputs(weights, examples.inputs), examples.targets
    has_rows = outputs.shape[:-1] == targets.shape and outputs.shape[-1] > 1
    if has_rows and not targets.is_floating_point():
        return (outputs.argmax(-1) == targets)[targets >= 0]
    return -torch.stack(list(map(learner.task.loss, outputs[:, None], targets[:, None])))
