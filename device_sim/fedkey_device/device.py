"""A device's part in a round: download, train, score, and the four steps of the secure sum."""

from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from fedkey_device.client import Client, LeftOut, M, TooEarly
from fedkey_device.downloads import download, latest_bundle
from fedkey_device.store import RoundText
from fedkey_models.bundle import WEIGHTS, Bundle
from fedkey_models.layout import Task
from fedkey_models.local_training import choose_text, lessons
from fedkey_models.scoring import hits, questions
from fedkey_protocol.errors import PeerError
from fedkey_protocol.messages import Plan, Roster, Shares, Status, Step, UnmaskRequest
from fedkey_protocol.rules import RULES
from fedkey_protocol.rules.base import Floats, Update, thresholds
from fedkey_protocol.secure_device import SecureDevice
from fedkey_protocol.vectors import COUNT_CAP, Counts, Lanes, Whole

# Devices with nothing to teach would hollow out a group. No plan lowers these.
MIN_LESSONS = {Task.WORD: 20, Task.EMOJI: 1}
MAX_SCORED = 64  # words or emoji in a round
MAX_SCORED_CHARACTERS = 500  # of one message
PATIENCE_SECONDS = 3600  # for one step to open


@dataclass
class Device:
    client: Client
    text: RoundText
    bundle: Bundle = field(default_factory=Bundle.load)  # the installed one, then the last release
    rng: np.random.Generator = field(default_factory=np.random.default_rng)
    # A simulation replaces the key that a pair of devices rounds with, so that it can be repeated.
    rounding_key: Callable[[SecureDevice], bytes] = SecureDevice.rounding_key
    fresh_text: Callable[[], RoundText] | None = None  # asked again just before training
    reported: Callable[[RoundText], None] = lambda text: None  # its shown and picked are in a sum
    _held: dict[str, bytes] = field(default_factory=dict, repr=False)  # the last plan's weights

    def update(self) -> None:
        self.bundle = latest_bundle(self.client, self.client.release(), self.bundle)

    def tasks(self, status: Status) -> list[Task]:
        """Those that the device has enough text for."""
        asked = {task: status.tasks[task].min_lessons for task in Task if task in status.tasks}
        return [task for task, least in asked.items() if self._has_text(task, least)]

    def join(self, plan: Plan) -> None:
        """Take part in a round that has selected this device."""
        waited = 0.0
        for done in self.steps(plan):
            if isinstance(done, Step):
                waited = 0
            elif (waited := waited + done) > PATIENCE_SECONDS:
                raise LeftOut("the next step never opened")
            else:
                self.client.sleep(done)

    def steps(self, plan: Plan) -> Iterator[Step | float]:
        """Yields each step when it is done, and the seconds to wait while others are at work."""
        task = next((task for task in Task if task == plan.task), None)
        if task is None or plan.size not in (0, self.bundle.layout(task).size):
            raise PeerError("the plan does not fit the release")
        if not self._has_text(task, plan.min_lessons):
            raise PeerError("the plan is for a task that this device has too little text for")
        # First: a device that vanishes before it has sent its keys costs the others nothing.
        models = self._models(task, plan)
        secure, path = SecureDevice(plan), f"rounds/{plan.id}"
        self.client.put(f"{path}/keys", secure.keys)
        yield Step.ADVERTISE

        roster = yield from self._await(f"{path}/roster", Roster)
        self.client.put(f"{path}/shares", secure.share(roster))
        yield Step.SHARE

        inbox = yield from self._await(f"{path}/inbox", Shares)
        if self.fresh_text:
            self.text = self.fresh_text()
            if not self._has_text(task, plan.min_lessons):
                raise LeftOut("the text was wiped, or rounds were switched off")
        self.client.put(f"{path}/upload", self._upload(task, plan, models, secure, inbox))
        yield Step.SUBMIT

        request = yield from self._await(f"{path}/survivors", UnmaskRequest)
        revealed = secure.unmask(request)
        if task is Task.WORD:
            self.reported(self.text)
        with suppress(LeftOut):  # the others' shares were enough
            self.client.put(f"{path}/revealed", revealed)
        yield Step.UNMASK

    def _has_text(self, task: Task, asked: int) -> bool:
        needed = max(MIN_LESSONS[task], asked)
        return lessons(task, self.text.training, self.bundle.tokenizer, needed) >= needed

    def _await(self, path: str, kind: type[M]) -> Generator[float, None, M]:
        while True:
            try:
                return self.client.get(path, kind)
            except TooEarly as error:
                yield max(1.0, error.retry_after)

    def _models(self, task: Task, plan: Plan) -> dict[str, Bundle]:
        name = WEIGHTS[task]
        wanted = {plan.candidate, plan.release} if plan.candidate else set()
        held = self._held | {self.bundle.manifest.files[name]: self.bundle.files[name]}
        self._held = {
            sha256: held.get(sha256) or download(self.client, sha256)
            for sha256 in wanted | ({plan.training} if plan.size else set())
        }
        return {sha256: self.bundle.with_files({name: it}) for sha256, it in self._held.items()}

    def _upload(
        self, task: Task, plan: Plan, models: dict[str, Bundle], secure: SecureDevice, inbox: Shares
    ) -> bytes:
        update, counts = None, Counts()
        if plan.candidate:
            counts = self._compare(task, models[plan.candidate], models[plan.release])
        if plan.size:
            u = thresholds(self.rounding_key(secure), secure.seat, plan.size)
            update, taught = self._train(task, plan, models[plan.training], u)
            counts = counts._replace(lessons=taught)
        if task is Task.WORD:
            shown, picked = capped(self.text.shown, self.text.picked)
            counts = counts._replace(shown=shown, picked=picked)
        lanes = Lanes(plan.size, RULES[plan.rule].largest, secure.group_size)
        return secure.submit(inbox, lanes, lanes.vector(update, counts))

    def _train(self, task: Task, plan: Plan, model: Bundle, u: Floats) -> tuple[Whole, int]:
        rule, frozen = RULES[plan.rule], model.weights(task)
        stream, taught = choose_text(task, self.text.training, model.tokenizer, self.rng)
        delta = model.trainer(task).train(frozen, stream, self.rng, rule.run_at, rule.pull)
        return rule.encode(Update(delta, frozen, model.steps(task), taught), u), taught

    def _compare(self, task: Task, candidate: Bundle, release: Bundle) -> Counts:
        """What came from a suggestion is left out: it favours the model that offered it."""
        sample: list[str] = []
        unaided: list[bool] = []
        for n in self.rng.permutation(len(self.text.held_back)):
            text, assisted = self.text.held_back[n]
            text = text[:MAX_SCORED_CHARACTERS]
            spans = [range(*(questions(task, text[:edge]) for edge in span)) for span in assisted]
            if found := questions(task, text):
                sample.append(text)
                unaided += [not any(k in span for span in spans) for k in range(found)]
            if sum(unaided) >= MAX_SCORED:
                break
        scored = np.flatnonzero(unaided)[:MAX_SCORED]
        new, old = (hits(model, task, sample)[scored] for model in (candidate, release))
        wins, losses = int(sum(new & ~old)), int(sum(old & ~new))
        return Counts(scored=len(new), hits=int(sum(old)), wins=wins, losses=losses)


def capped(shown: int, picked: int) -> tuple[int, int]:
    """Both are scaled down alike, so that their ratio stays."""
    largest = max(shown, picked, COUNT_CAP)
    return shown * COUNT_CAP // largest, picked * COUNT_CAP // largest
