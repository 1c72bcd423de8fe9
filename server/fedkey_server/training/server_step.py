"""From a round's sums to the next master weights."""

from collections.abc import Sequence

import numpy as np

from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_protocol.robust import combine, screened
from fedkey_protocol.rules.base import Master, Total
from fedkey_server.hooks import NO_HOOKS, SimulationHooks
from fedkey_server.privacy.mechanism import denoised
from fedkey_server.privacy.randomness import RandomSource
from fedkey_server.settings import Settings


def server_step(
    master: Master,
    totals: Sequence[Total],
    base: Bundle,
    task: Task,
    number: int,
    server: Settings,
    hooks: SimulationHooks = NO_HOOKS,
) -> Master:
    rule, settings, steps = hooks.rule(server.rule), server.tasks[task], base.steps(task)
    sizes = steps[shared := base.shared(task, hooks.rare)]
    updates = np.stack([rule.decode(it, sizes) for it in totals])
    if hooks.screening:
        update = screened(updates, server.combine, sizes, master.momentum[shared])
    else:
        update = combine(updates, server.combine)
    if server.privacy:
        update = denoised(update, sizes)
    if server.weak_noise:
        noise = RandomSource(hooks.seed, task, number).normal("weak noise", len(update))
        update += server.weak_noise * sizes * noise.astype(np.float32)
    mean = np.zeros_like(steps)
    mean[shared] = update
    master = rule.step(master, mean, settings.pace_at(number))
    if not settings.anchor:
        return master
    drift = master.weights - base.weights(task)
    return master._replace(weights=master.weights - settings.anchor * drift)
