"""A device's part in a round: download, train, score, and the four steps of the secure sum."""

import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field

import numpy as np

from fedkey_device.client import Client, M, TooEarly
from fedkey_device.store import RoundText
from fedkey_models.bundle import GRAPHS, WEIGHTS, Bundle
from fedkey_models.layout import Task
from fedkey_models.local_training import choose_text, lessons
from fedkey_models.scoring import hits, questions
from fedkey_protocol.errors import PeerError
from fedkey_protocol.messages import Plan, Roster, Shares, Step, UnmaskRequest
from fedkey_protocol.rules import RULES
from fedkey_protocol.rules.base import Floats, Update, thresholds
from fedkey_protocol.secure_device import SecureDevice
from fedkey_protocol.vectors import Counts, Lanes, Whole

# Devices with nothing to teach would hollow out a group. No plan lowers these.
MIN_LESSONS = {Task.WORD: 20, Task.EMOJI: 1}
MAX_SCORED = 64  # words or emoji in a round
MAX_SCORED_CHARACTERS = 500  # of one message


@dataclass
class Device:
    client: Client
    text: RoundText
    bundle: Bundle = field(default_factory=Bundle.load)  # the installed one, then the last release
    rng: np.random.Generator = field(default_factory=np.random.default_rng)
    # A simulation replaces the key that a pair of devices rounds with, so that it can be repeated.
    rounding_key: Callable[[SecureDevice], bytes] = SecureDevice.rounding_key

    def update(self) -> None:
        """Take the latest release's weights, steps and vocabulary, but never its graphs."""
        manifest = self.client.manifest()
        manifest = manifest.with_files({name: self.bundle.manifest.files[name] for name in GRAPHS})
        files = {name: self._file(name, sha256) for name, sha256 in manifest.files.items()}
        self.bundle = Bundle(manifest, files)

    def join(self, task: Task, wait: Callable[[], None] = lambda: time.sleep(1)) -> bool:
        """Take part in the task's open round. False if the device has too little text for it."""
        done = None
        for done in self.steps(task):
            if done is None:
                wait()
        return done is Step.UNMASK

    def steps(self, task: Task) -> Iterator[Step | None]:
        """Yields each step when it is done, and None while it waits for the others."""
        self.update()
        plan = self.client.get(f"tasks/{task}/plan", Plan)
        if plan.task != task or plan.size not in (0, self.bundle.layout(task).size):
            raise PeerError("the plan does not fit the release")
        needed = max(MIN_LESSONS[task], plan.min_lessons)
        if lessons(task, self.text.training, self.bundle.tokenizer, needed) < needed:
            return
        secure, path = SecureDevice(plan), f"rounds/{plan.id}"
        self.client.put(f"{path}/keys", secure.keys)
        yield Step.ADVERTISE

        roster = yield from self._await(f"{path}/roster", Roster)
        self.client.put(f"{path}/shares", secure.share(roster))
        yield Step.SHARE

        inbox = yield from self._await(f"{path}/inbox", Shares)
        self.client.put(f"{path}/upload", self._upload(task, plan, secure, inbox))
        yield Step.SUBMIT

        request = yield from self._await(f"{path}/survivors", UnmaskRequest)
        self.client.put(f"{path}/revealed", secure.unmask(request))
        yield Step.UNMASK

    def _await(self, path: str, kind: type[M]) -> Generator[None, None, M]:
        while True:
            try:
                return self.client.get(path, kind)
            except TooEarly:
                yield None

    def _file(self, name: str, sha256: str) -> bytes:
        held = self.bundle.manifest.files[name] == sha256
        return self.bundle.files[name] if held else self.client.file(sha256)

    def _upload(self, task: Task, plan: Plan, secure: SecureDevice, inbox: Shares) -> bytes:
        name = WEIGHTS[task]
        wanted = {plan.candidate, plan.release} if plan.candidate else set()
        models = {
            sha256: self.bundle.with_files({name: self._file(name, sha256)})
            for sha256 in wanted | ({plan.training} if plan.size else set())
        }
        update, counts = None, Counts()
        if plan.candidate:
            counts = self._compare(task, models[plan.candidate], models[plan.release])
        if plan.size:
            u = thresholds(self.rounding_key(secure), secure.seat, plan.size)
            update, taught = self._train(task, plan, models[plan.training], u)
            counts = counts._replace(lessons=taught)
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
        return Counts(scored=len(new), wins=int(sum(new & ~old)), losses=int(sum(old & ~new)))
