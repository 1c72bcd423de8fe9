"""What a simulated device does beyond a real one: it takes a recipe, and reports its loss."""

from dataclasses import replace

from fedkey_device.federated.contribution import Work, contribute
from fedkey_protocol.vectors import Vector
from fedkey_sim.fleet.loss import with_loss
from fedkey_sim.scoring.cross_entropy import cross_entropy
from fedkey_sim.settings import SimulationSettings

LOSS_TOKENS = 160  # that a device measures its loss on


def contribute_as_set(settings: SimulationSettings, reports_loss: bool, work: Work) -> Vector:
    """Return an honest device's upload, after it has trained as the simulation's settings say."""
    plan = work.plan
    model = work.models[plan.training if plan.size else plan.candidate or plan.release]
    recipe = replace(model.layout(work.task).recipe, **settings.recipe_changes)
    vector = contribute(
        replace(work, recipe=recipe, epochs=settings.epochs, max_norm=settings.clip_update)
    )
    if not reports_loss:
        return vector
    # The first training batch's logits would cost nothing, but its rows begin in mid-message with
    # no state. Its loss is therefore 0.4 nats too high to compare with the held-out users'.
    # The sample is drawn after training, so that measuring the loss changes no weight.
    messages = work.task.spec.select_messages(work.text.training, work.rng)
    sample = (messages[n] for n in work.rng.permutation(len(messages)))
    return with_loss(vector, cross_entropy(model, work.task, sample, LOSS_TOKENS))
