"""What a device puts into a sum: its encoded update, and its counts."""

from dataclasses import dataclass

import numpy as np

from fedkey_device.store import RoundText
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_models.scoring import hits, questions
from fedkey_models.training.local import choose_text
from fedkey_models.training.withholding import RARE, say
from fedkey_protocol.messages import Plan
from fedkey_protocol.rules import RULES
from fedkey_protocol.rules.base import Rule, Update, thresholds
from fedkey_protocol.vectors import COUNT_CAP, MAX_SCORED, Counts, UploadEncoding, Vector, Whole

MAX_SCORED_CHARACTERS = 500  # of one message


@dataclass(frozen=True)
class Work:
    """What a device has when it is time to submit."""

    plan: Plan
    models: dict[str, Bundle]  # by the hashes that the plan names
    text: RoundText
    rng: np.random.Generator
    seat: int
    group_size: int
    rounding_key: bytes
    own_rule: Rule | None = None  # a simulation's, in place of the one that the plan names
    roster_hash: bytes = b""  # the same for all the devices of one group

    @property
    def rule(self) -> Rule:
        return self.own_rule or RULES[self.plan.rule]

    @property
    def task(self) -> Task:
        return Task(self.plan.task)

    @property
    def encoding(self) -> UploadEncoding:
        return UploadEncoding(self.plan.size, self.rule.largest, self.group_size)


def contribute(work: Work, rare: float = RARE) -> Vector:
    update, counts = None, compare(work) if work.plan.candidate else Counts()
    if work.plan.size:
        trained = train(work)
        update, counts = encode(work, trained, rare), counts._replace(lessons=trained.lessons)
    if work.task is Task.WORD:
        shown, picked = capped(work.text.shown, work.text.picked)
        counts = counts._replace(shown=shown, picked=picked)
    return work.encoding.vector(update, counts)


def train(work: Work) -> Update:
    task, rule, model = work.task, work.rule, work.models[work.plan.training]
    frozen = model.weights(task)
    stream, taught = choose_text(task, work.text.training, model.tokenizer, work.rng)
    delta = model.trainer(task).train(frozen, stream, work.rng, rule.run_at, rule.pull)
    delta *= say(task, taught)
    return Update(delta, frozen, model.steps(task), taught)


def encode(work: Work, update: Update, rare: float = RARE) -> Whole:
    """Of the whole model's update, the rule sees only the weights that are shared."""
    shared = work.models[work.plan.training].shared(work.task, rare)
    part = Update(update.delta[shared], update.frozen[shared], update.steps[shared], update.lessons)
    return work.rule.encode(part, thresholds(work.rounding_key, work.seat, work.plan.size))


def compare(work: Work) -> Counts:
    """What came from a suggestion is left out: it favours the model that offered it."""
    task, plan, held_back = work.task, work.plan, work.text.held_back
    sample: list[str] = []
    unaided: list[bool] = []
    for n in work.rng.permutation(len(held_back)):
        text, assisted = held_back[n]
        text = text[:MAX_SCORED_CHARACTERS]
        spans = [range(*(questions(task, text[:edge]) for edge in span)) for span in assisted]
        if found := questions(task, text):
            sample.append(text)
            unaided += [not any(k in span for span in spans) for k in range(found)]
        if sum(unaided) >= MAX_SCORED:
            break
    scored = np.flatnonzero(unaided)[:MAX_SCORED]
    models = work.models[plan.candidate or plan.release], work.models[plan.release]
    new, old = (hits(model, task, sample)[scored] for model in models)
    wins, losses = int(sum(new & ~old)), int(sum(old & ~new))
    return Counts(scored=len(new), hits=int(sum(old)), wins=wins, losses=losses)


def capped(shown: int, picked: int) -> tuple[int, int]:
    """Both are scaled down alike, so that their ratio stays."""
    largest = max(shown, picked, COUNT_CAP)
    return shown * COUNT_CAP // largest, picked * COUNT_CAP // largest
