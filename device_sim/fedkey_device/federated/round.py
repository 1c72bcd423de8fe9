"""A device's part in a round: download, train, score, and the four steps of the secure sum."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from fedkey_device.federated.client import Client, LeftOut
from fedkey_device.federated.contribution import Work, contribute
from fedkey_device.federated.downloads import download, latest_bundle
from fedkey_device.federated.secure_steps import sum_steps
from fedkey_device.store import RoundText
from fedkey_models.bundle import WEIGHTS, Bundle
from fedkey_models.format.layout import Task
from fedkey_models.training.local import lessons
from fedkey_protocol.errors import PeerError
from fedkey_protocol.messages import Plan, Status, Step
from fedkey_protocol.rules.base import Rule
from fedkey_protocol.secure_sum.device import SecureDevice
from fedkey_protocol.vectors import UploadEncoding, Vector

# Devices with nothing to teach would hollow out a group. No plan lowers these.
MIN_LESSONS = {Task.WORD: 20, Task.EMOJI: 1}
PATIENCE_SECONDS = 3600  # for one step to open


@dataclass
class Device:
    client: Client
    text: RoundText
    bundle: Bundle = field(default_factory=Bundle.load)  # the installed one, then the last release
    rng: np.random.Generator = field(default_factory=np.random.default_rng)
    # A simulation replaces the key that a pair of devices rounds with, so that it can be repeated.
    rounding_key: Callable[[SecureDevice], bytes] = SecureDevice.rounding_key
    contribute: Callable[[Work], Vector] = contribute  # and may put a cheat in its place
    own_rule: Rule | None = None  # and a researcher's rule in place of the plan's
    fresh_text: Callable[[], RoundText] | None = None  # asked again just before training
    reported: Callable[[RoundText], None] = lambda text: None  # its shown and picked are in a sum
    _held: dict[str, bytes] = field(default_factory=dict, repr=False)  # the last plan's weights

    def update(self) -> None:
        self.bundle = latest_bundle(self.client, self.client.release(), self.bundle)

    def tasks(self, status: Status) -> list[Task]:
        """Those that the device has enough text for."""
        asked = {task: status.tasks[task].min_lessons for task in Task if task in status.tasks}
        return [task for task, least in asked.items() if self.has_text(task, least)]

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
        """Yields what `sum_steps` does."""
        task = next((task for task in Task if task == plan.task), None)
        if task is None or plan.size not in (0, self.bundle.update_size(task)):
            raise PeerError("the plan does not fit the release: is the aggregator's fedkey older?")
        if not self.has_text(task, plan.min_lessons):
            raise PeerError("the plan is for a task that this device has too little text for")
        # First: a device that vanishes before it has sent its keys costs the others nothing.
        models = self._models(task, plan)
        secure = SecureDevice(plan)

        def work_out() -> tuple[UploadEncoding, Vector]:
            if self.fresh_text:
                self.text = self.fresh_text()
                if not self.has_text(task, plan.min_lessons):
                    raise LeftOut("the text was wiped, or rounds were switched off")
            key, size = self.rounding_key(secure), secure.group_size
            seat, rule = secure.seat, self.own_rule
            work = Work(
                plan, models, self.text, self.rng, seat, size, key, rule, secure.roster_hash
            )
            return work.encoding, self.contribute(work)

        def summed() -> None:
            if task is Task.WORD:
                self.reported(self.text)

        yield from sum_steps(self.client, plan, secure, work_out, summed)

    def has_text(self, task: Task, asked: int) -> bool:
        """Return whether the text has `asked` examples for the task, and the device's own floor."""
        needed = max(MIN_LESSONS[task], asked)
        return lessons(task, self.text.training, self.bundle.tokenizer, needed) >= needed

    def _models(self, task: Task, plan: Plan) -> dict[str, Bundle]:
        name = WEIGHTS[task]
        wanted = {plan.candidate, plan.release} if plan.candidate else set()
        held = self._held | {self.bundle.manifest.files[name]: self.bundle.files[name]}
        self._held = {
            sha256: held.get(sha256) or download(self.client, sha256)
            for sha256 in wanted | ({plan.training} if plan.size else set())
        }
        return {sha256: self.bundle.with_files({name: it}) for sha256, it in self._held.items()}
