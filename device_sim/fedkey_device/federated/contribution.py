"""Works out what a device puts into a secure sum: its encoded update, and its counts."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from fedkey_device.store import RoundText, Store
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_models.format.recipe import RARE, Recipe
from fedkey_models.scoring import hits
from fedkey_models.training.local import choose_text
from fedkey_models.training.withholding import is_running_out, update_weight
from fedkey_protocol.messages import Plan
from fedkey_protocol.rules import RULES
from fedkey_protocol.rules.base import Rule, State, Update, length, thresholds
from fedkey_protocol.vectors import COUNT_CAP, MAX_SCORED, Counts, UploadEncoding, Vector, Whole

MAX_SCORED_CHARACTERS = 500  # of one message
USAGE_TASK = Task.WORD  # whose rounds also carry the counts of suggestions shown and picked
LIMITED_TASK = Task.WORD  # whose model could write out a phrase that it was taught too often


@dataclass(frozen=True)
class Work:
    """Everything that a device needs to work out its upload."""

    plan: Plan
    models: dict[str, Bundle]  # by the hashes that the plan names
    text: RoundText
    rng: np.random.Generator
    seat: int
    group_size: int
    rounding_key: bytes
    own_rule: Rule | None = None  # a researcher's rule, in place of the one that the plan names
    roster_hash: bytes = b""  # the same for all the devices of one group
    # How often earlier rounds of LIMITED_TASK trained on each message. Training adds this round's.
    taught: Counter[str] = field(default_factory=Counter)
    # What the rule kept in earlier rounds of this task. Only the simulator stores it between them.
    state: State = field(default_factory=dict)
    # Only the simulator sets these. A real device has its bundle's recipe, within safe bounds.
    recipe: Recipe | None = None
    epochs: int = 1
    max_norm: float | None = None  # of the part of δ that is uploaded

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
    """Score the candidate and train, as far as the plan asks, and return the unpadded vector."""
    trained = train(work) if work.plan.size else None
    update, counts = None, compare(work) if work.plan.candidate else Counts()
    if trained:
        update, counts = encode(work, trained, rare), counts._replace(lessons=trained.lessons)
    if work.task is USAGE_TASK:
        shown, picked = capped(work.text.shown, work.text.picked)
        counts = counts._replace(shown=shown, picked=picked)
    return work.encoding.vector(update, counts)


def contribute_from(store: Store, work: Work) -> Vector:
    """Contribute, and record in the store what was taught, before anything is uploaded."""
    before = store.taught()
    work = replace(work, taught=before.copy())
    vector = contribute(work)
    store.add_taught(work.taught - before)
    return vector


def train(work: Work) -> Update:
    """Train the plan's model on the device's text, and return the change to its weights."""
    task, rule, model = work.task, work.rule, work.models[work.plan.training]
    frozen = model.weights(task)
    taught = work.taught if task is LIMITED_TASK else Counter()
    earlier = taught.copy()
    stream, examples = choose_text(
        task,
        work.text.training,
        model.tokenizer,
        work.rng,
        taught,
        model.layout(task).description.context_tokens,
    )
    delta = model.trainer(task).train(
        frozen, stream, work.rng, rule.run_at, rule.pull, recipe=work.recipe, epochs=work.epochs
    )
    weight = update_weight(task, examples)
    delta *= weight
    if weight < 1 and is_running_out(earlier, model.tokenizer):
        # An empty update would hide nobody else's in the sum, so noise takes the place of the text.
        signs = 2 * work.rng.integers(2, size=len(delta), dtype=np.int8) - 1
        delta += (1 - weight) * signs * model.steps(task)
    return Update(delta, frozen, model.steps(task), examples, work.state)


def encode(work: Work, update: Update, rare: float = RARE) -> Whole:
    """Return the integers to upload. The rule sees only the weights that devices upload."""
    shared = work.models[work.plan.training].shared(work.task, rare)
    part = update._replace(
        delta=update.delta[shared], frozen=update.frozen[shared], steps=update.steps[shared]
    )
    if work.max_norm and (norm := length(part.delta)) > work.max_norm:
        part = part._replace(delta=part.delta * (work.max_norm / norm))
    return work.rule.encode(part, thresholds(work.rounding_key, work.seat, work.plan.size))


def compare(work: Work) -> Counts:
    """Score the candidate against the release, on text that the device never trains on.

    Text that came from a suggestion is left out, because it favours the model that offered it.
    """
    task, plan, held_back = work.task, work.plan, work.text.held_back
    count_questions = task.spec.count_questions
    sample: list[str] = []
    unaided: list[bool] = []
    for n in work.rng.permutation(len(held_back)):
        text, assisted = held_back[n]
        text = text[:MAX_SCORED_CHARACTERS]
        spans = [range(*(count_questions(text[:edge]) for edge in span)) for span in assisted]
        if found := count_questions(text):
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
    """Return both counts within COUNT_CAP, scaled by one factor so that their ratio stays."""
    largest = max(shown, picked, COUNT_CAP)
    return shown * COUNT_CAP // largest, picked * COUNT_CAP // largest
