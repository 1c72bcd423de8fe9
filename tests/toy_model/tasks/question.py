"""A toy task: predict from a message's first token whether the message is a question."""

import numpy as np

from fedkey_models.format.layout import Task
from fedkey_models.scoring import MISS
from fedkey_models.task_spec import ServerDefaults, TaskSpec
from fedkey_models.text.tokenizer import START


def label(stream, tokenizer):
    targets, weight = np.zeros(len(stream) - 1, np.int64), np.zeros(len(stream) - 1, np.float32)
    starts = np.flatnonzero(stream == START)
    firsts, lasts = starts[:-1] + 1, starts[1:] - 1
    firsts, lasts = firsts[firsts <= lasts], lasts[firsts <= lasts]
    targets[firsts], weight[firsts] = stream[lasts] == tokenizer.encode("?")[-1], 1
    unused = np.zeros_like(weight)
    return {"targets": targets, "weight": weight, "trigger": unused, "trigger_weight": unused}


def rank(bundle, message):
    logits = (
        bundle.network(Task("question")).read_one(bundle.tokenizer.encode(message)[:2]).logits[0]
    )
    return 0 if (logits[2] > logits[1]) == message.endswith("?") else MISS


SPEC = TaskSpec(
    title="Question or not",
    question_name="messages",
    outputs=lambda vocabulary, emoji: 3,
    examples_in_message=lambda message, tokenizer: 1,
    examples_in_stream=lambda stream, tokenizer: int(np.sum(stream == START)) - 1,
    min_examples=5,
    limits_repeats=False,
    label=label,
    rate=1.0,
    count_questions=lambda message: 1,
    rank=lambda bundle, groups: [
        np.array([rank(bundle, message) for message in group], np.int64) for group in groups
    ],
    server=ServerDefaults(min_examples=10, guard_margin=1.0),
)
