"""Local training: a device learns a change δ to each frozen weight, by SGD on ONNX Runtime."""

from __future__ import annotations  # so that suggesting does not load numpy.random

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from fedkey_models.format.layout import Floats, Ints, Task, TaskLayout
from fedkey_models.format.recipe import Recipe
from fedkey_models.inference.runtime import open_session
from fedkey_models.text.tokenizer import Tokenizer
from fedkey_models.training.batches import (
    Batch,
    batches,
    pack,
    pack_threads,
    renumbered,
    sampling_odds,
    thread_order,
    with_candidates,
)
from fedkey_models.training.withholding import RepeatLimit

MAX_TOKENS = 2560  # that a device trains on in one round


def count_examples(task: Task, messages: Iterable[str], tokenizer: Tokenizer, up_to: int) -> int:
    """Return the number of examples in the messages, counting no further than `up_to`."""
    total = 0
    for message in messages:
        total += task.spec.examples_in_message(message, tokenizer)
        if total >= up_to:
            return up_to
    return total


def choose_text(
    task: Task,
    messages: Sequence[str],
    tokenizer: Tokenizer,
    rng: np.random.Generator,
    taught: Counter[str] | None = None,
    context_tokens: int = 0,
) -> tuple[Ints, int]:
    """Return one round's tokens, from threads in random order, and their number of examples.

    `messages` are oldest first. `taught` counts how often earlier rounds trained on each message,
    and this round's are added to it. If the model has `context_tokens`, it reads each thread's
    messages as context for the next. Only chosen messages are ever context, so context teaches
    nothing that is not counted.
    """
    messages = task.spec.select_messages(messages, rng)
    limit = RepeatLimit(taught or {}, tokenizer) if task.spec.limits_repeats else None
    chosen, room = dict[int, list[int]](), MAX_TOKENS
    for place in thread_order(len(messages), rng):
        tokens = tokenizer.encode(messages[place])
        if limit and not limit.admits(messages[place], tokens):
            continue
        if taught is not None:
            taught[messages[place]] += 1
        chosen[place] = tokens[:room]
        room -= len(chosen[place])
        if not room:
            break
    in_threads = context_tokens and task.spec.reads_context
    stream = pack_threads(chosen) if in_threads else pack(list(chosen.values()))
    return stream, task.spec.examples_in_stream(stream, tokenizer)


class LocalTrainer:
    """Runs a training graph, which gives the loss's gradient for each tensor of the layout."""

    def __init__(self, layout: TaskLayout, graph: bytes, tokenizer: Tokenizer) -> None:
        self.layout, self._tokenizer = layout, tokenizer
        self._session = open_session(graph, {})
        self._odds = sampling_odds(tokenizer, layout.recipe.sampled_tokens)

    def batches(
        self, stream: Ints, rng: np.random.Generator, recipe: Recipe | None = None
    ) -> list[Batch]:
        task, recipe = self.layout.task, recipe or self.layout.recipe
        planned = batches(task, stream, self._tokenizer, recipe.rows, recipe.length)
        if task.spec.predicts_tokens:
            return [with_candidates(batch, self._odds, rng) for batch in planned]
        return list(planned)

    def gradient(
        self, weights: dict[str, Floats], batch: Batch, state: dict[str, Floats]
    ) -> tuple[list[Floats], dict[str, Floats]]:
        """Return the loss's gradient for each tensor, and the recurrent state after the batch."""
        gradients = [f"{name}_gradient" for name in self.layout.shapes]
        names = [*gradients, *(f"next_{name}" for name in state)]
        outputs = self._session.run(names, weights | batch | state)
        return outputs[: len(gradients)], dict(zip(state, outputs[len(gradients) :], strict=True))

    def train(
        self,
        frozen: Floats,
        stream: Ints,
        rng: np.random.Generator,
        run_at: Callable[[Floats, Floats], Floats] = np.add,
        pull: float = 0.0,
        pace: tuple[float, float] = (1.0, 1.0),
        recipe: Recipe | None = None,
        epochs: int = 1,
        resume: Floats | None = None,
    ) -> Floats:
        """Return δ after `epochs` passes over the stream, with the model at `run_at(frozen, δ)`.

        `run_at` must work weight by weight, as it is given only the weights that a batch uses.
        `pull` is FedProx's μ, which draws δ towards zero. `pace` scales the learning rate, and goes
        linearly from its first value to its second. A simulation may give another `recipe`, or
        a δ to `resume` from.
        """
        recipe, by_token = recipe or self.layout.recipe, self.layout.by_token
        delta = np.zeros_like(frozen) if resume is None else resume.copy()
        start, scores = self.layout.split(frozen), self.layout.split(delta)
        planned = [
            pair for _ in range(epochs) for pair in enumerate(self.batches(stream, rng, recipe))
        ]
        paces = np.linspace(*pace, len(planned), endpoint=False).tolist()
        for (place, batch), scale in zip(planned, paces, strict=True):
            if not place:
                state = self.layout.initial_state(recipe.rows)
            # The graph accepts any vocabulary size, so it gets only the rows that the batch uses.
            vocabulary, batch = renumbered(batch, self.layout.vocabulary)
            used = {name: vocabulary if name in by_token else slice(None) for name in start}
            weights = {n: run_at(start[n][rows], scores[n][rows]) for n, rows in used.items()}
            gradients, state = self.gradient(weights, batch, state)
            # A BLAS dot product would round differently with each number of threads.
            norm = sum(float(np.einsum("i,i", g.ravel(), g.ravel())) for g in gradients) ** 0.5
            rate = scale * recipe.rate / max(1.0, norm / recipe.max_gradient_norm)
            if pull:
                delta *= 1 - recipe.rate * pull
            for (name, rows), gradient in zip(used.items(), gradients, strict=True):
                gradient *= rate
                scores[name][rows] -= gradient
        return delta
