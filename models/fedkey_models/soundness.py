"""Whether a bundle from elsewhere can be used. Matching hashes say only that it arrived whole."""

from fedkey_models.bundle import Bundle
from fedkey_models.layout import Task
from fedkey_models.scoring import hits


def check(bundle: Bundle) -> None:
    """Raises InputError unless both tasks' weights and steps can be read and run."""
    for task in Task:
        bundle.weights(task)
        bundle.steps(task)
        hits(bundle, task, ["see you soon 🙂"])
