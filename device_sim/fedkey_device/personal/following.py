"""Each device judges for itself how far to follow a trained release, so that a bad one cannot hurt.

The judge is the likelihood of the newest held-back text, which no model has trained on. Words and
emoji that came from a suggestion are left out, because they favour the model that offered them.
"""

import json
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from fedkey_device.store import Store
from fedkey_device.store.database import Unwritable
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Floats, Task
from fedkey_models.inference.network import softmax
from fedkey_models.text import Kind, split
from fedkey_models.text.redaction import Typed
from fedkey_models.text.tokenizer import FIRST_EMOJI, START

FOLLOWS = 1.0, 0.5, 0.0  # A device with no evidence takes the first.
MAX_TOKENS = 1000  # that each model reads for one judgement
STORED = "following"


def followed(bundle: Bundle, store: Store) -> Bundle:
    """Return the bundle as this device runs it.

    The judgement is stored. It is made again for a new release, and when the text has doubled.
    """
    if bundle.follows:
        bundle = bundle.following({})
    if not any(map(bundle.follow, Task)):
        return bundle
    hashes = [bundle.manifest.files[task.weights_file] for task in Task]
    basis = [*hashes, store.message_count().bit_length()]
    stored = json.loads(store.learnt(STORED) or b"{}")
    if stored.get("basis") != basis:
        source = store.training_text()
        stored = {"basis": basis} | {task: judge(bundle, task, source.held_back) for task in Task}
        with suppress(Unwritable):  # on a full disk, the next opening judges again
            store.keep_learnt(STORED, json.dumps(stored).encode(), source)
    return bundle.following({task: stored[task] for task in Task})


def judge(bundle: Bundle, task: Task, held_back: Sequence[Typed]) -> float:
    """Return the one of FOLLOWS under which the held-back text is likeliest."""
    whole, first = bundle.following({}), bundle.following({task: 0})
    if not whole.follow(task):
        return FOLLOWS[0]
    texts, answers = _questions(bundle, task, held_back)
    likelihoods, follows = np.zeros(len(FOLLOWS)), np.array(FOLLOWS, np.float32)[:, None]
    # The emoji model's first logit is for "an emoji comes here", and is not a class.
    classes = np.s_[:] if task is Task.WORD else np.s_[1:]
    readings = zip(*(model.network(task).read_all(texts) for model in (first, whole)), strict=True)
    for (live, place, before), (_, _, after) in readings:
        for row, n in enumerate(live):
            if place in answers[n]:
                logits: Floats = before.logits[row, classes]
                tried = logits + follows * (after.logits[row, classes] - logits)
                likelihoods += np.log(softmax(tried)[:, answers[n][place]] + 1e-30)
    return FOLLOWS[int(likelihoods.argmax())]


def _questions(
    bundle: Bundle, task: Task, held_back: Sequence[Typed]
) -> tuple[list[list[int]], list[dict[int, int]]]:
    """Return the texts to read, and for each the right token or emoji class after some places."""
    kind, offset = (Kind.WORD, 0) if task is Task.WORD else (Kind.EMOJI, FIRST_EMOJI)
    texts, answers, room = [], [], MAX_TOKENS
    for message in reversed(held_back):
        tokens, asked = [START], {}
        for unit in split(message.text):
            encoded = bundle.tokenizer.encode_unit(unit)
            aided = message.is_assisted(unit.start, unit.end)
            if unit.kind is kind and not aided and encoded[0] >= offset and len(tokens) <= room:
                asked[len(tokens) - 1] = encoded[0] - offset
            tokens += encoded
        if asked:
            texts.append(tokens[: max(asked) + 1])
            answers.append(asked)
            room -= len(texts[-1])
        if room <= 0:
            break
    return texts, answers
