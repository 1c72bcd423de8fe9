"""Whether a bundle from elsewhere can be used. Matching hashes say only that it arrived whole."""

from fedkey_models.bundle import Bundle
from fedkey_models.errors import InputError
from fedkey_models.layout import Task
from fedkey_models.scoring import hits


def check(bundle: Bundle) -> None:
    """Raises InputError unless both tasks' weights and steps can be read and run."""
    for task in Task:
        bundle.weights(task)
        bundle.steps(task)
        try:
            bundle.network(task)
        except Exception:  # ONNX Runtime's errors have no base class of their own
            raise InputError(f"the bundle's {task} graph cannot be loaded.") from None
        hits(bundle, task, ["see you soon 🙂"])
