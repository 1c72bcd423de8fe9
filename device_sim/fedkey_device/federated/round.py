"""A device's part in one round: download, train, score, and the four steps of the secure sum.

The device downloads the plan's models first, and then joins the secure sum (`secure_steps.py`). It
trains and scores (`contribution.py`) only when the upload is due, because by then it knows its
seat, the size of its group and the key that it rounds with.
"""

import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from fedkey_device.federated.client import Client, LeftOut
from fedkey_device.federated.contribution import USAGE_TASK, Work, contribute
from fedkey_device.federated.downloads import download, latest_bundle
from fedkey_device.federated.secure_steps import sum_steps
from fedkey_device.federated.voting import NO_TEXT, Answers, answer
from fedkey_device.store import RoundText
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_models.training.local import count_examples
from fedkey_protocol.errors import PeerError
from fedkey_protocol.messages import Ballot, Plan, Status, Step, coarse_amount
from fedkey_protocol.rules.base import Rule
from fedkey_protocol.secure_sum.device import SecureDevice
from fedkey_protocol.vectors import UploadEncoding, Vector

PATIENCE_SECONDS = 3600  # how long a device waits for one step to open


@dataclass
class Device:
    """One device's client, text and model. A simulation or a benchmark replaces its hooks."""

    client: Client
    text: RoundText
    bundle: Bundle = field(default_factory=Bundle.load)  # the installed one, then the last release
    rng: np.random.Generator = field(default_factory=np.random.default_rng)
    # A simulation replaces the key that a pair of devices rounds with, to make a run repeatable.
    rounding_key: Callable[[SecureDevice], bytes] = SecureDevice.rounding_key
    contribute: Callable[[Work], Vector] = contribute  # a cheat or a load test replaces this
    own_rule: Rule | None = None  # a researcher's rule, in place of the one that the plan names
    fresh_text: Callable[[], RoundText] | None = None  # reads the text again just before training
    # This is called once the text's counts of suggestions shown and picked are in a sum.
    reported: Callable[[RoundText], None] = lambda text: None
    answers: Answers = field(default_factory=Answers)  # to ballots
    noise_key: Callable[[], bytes] = lambda: secrets.token_bytes(32)  # a simulation seeds it
    work_seconds: float = field(default=0.0, init=False)  # that the last upload took to work out
    # The weights that each task's last plan named, by their hashes.
    _held: dict[Task, dict[str, bytes]] = field(default_factory=dict, repr=False)

    def update(self) -> None:
        """Switch to the aggregator's latest release, in memory."""
        self.bundle = latest_bundle(self.client, self.client.release(), self.bundle)

    def tasks(self, status: Status) -> list[Task]:
        """Return the aggregator's tasks that the device has a model and enough text for."""
        known = [task for task in self.bundle.tasks if task in status.tasks]
        return [task for task in known if self.has_text(task, status.tasks[task].min_lessons)]

    def less(self, status: Status) -> dict[str, int]:
        """Return roughly how much text the device has for each task that asks for more."""
        amounts: dict[str, int] = {}
        for task in self.bundle.tasks:
            if task in status.tasks and self.has_text(task, 0):
                wanted = status.tasks[task].min_lessons
                if not self.has_text(task, wanted):
                    held = count_examples(task, self.text.training, self.bundle.tokenizer, wanted)
                    amounts[task] = coarse_amount(held, wanted, task.spec.min_examples)
        return amounts

    def join(self, plan: Plan) -> None:
        """Take part in a round that has selected this device."""
        for seconds in self.waits(plan):
            self.client.sleep(seconds)

    def waits(self, plan: Plan) -> Iterator[float]:
        """Take part in a round, and yield the seconds to wait whenever a step is not yet open."""
        waited = 0.0
        for progress in self.steps(plan):
            if isinstance(progress, Step):
                waited = 0
            elif (waited := waited + progress) > PATIENCE_SECONDS:
                raise LeftOut("the next step never opened")
            else:
                yield progress

    def steps(self, plan: Plan) -> Iterator[Step | float]:
        """Yield each step once it is done, and the seconds to wait until the next may be open."""
        if plan.ballot:
            yield from self._vote(plan, plan.ballot)
            return
        task = next((task for task in self.bundle.tasks if task == plan.task), None)
        if task is None or plan.size not in (0, self.bundle.update_size(task)):
            raise PeerError("the plan does not fit the release: is the aggregator's fedkey older?")
        if not self.has_text(task, plan.min_lessons):
            raise PeerError("the plan is for a task that this device has too little text for")
        # Download first: a device that drops out before it sends its keys costs the others nothing.
        models = self._models(task, plan)
        secure = SecureDevice(plan)

        def prepare_upload() -> tuple[UploadEncoding, Vector]:
            if self.fresh_text:
                self.text = self.fresh_text()
                if not self.has_text(task, plan.min_lessons):
                    raise LeftOut("the text was wiped, or rounds were switched off")
            key, size = self.rounding_key(secure), secure.group_size
            seat, rule = secure.seat, self.own_rule
            work = Work(
                plan, models, self.text, self.rng, seat, size, key, rule, secure.roster_hash
            )
            began = self.client.clock()
            vector = self.contribute(work)
            self.work_seconds = self.client.clock() - began
            return work.encoding, vector

        def summed() -> None:
            if task is USAGE_TASK:
                self.reported(self.text)

        yield from sum_steps(self.client, plan, secure, prepare_upload, summed)

    def has_text(self, task: Task, asked: int) -> bool:
        """Return whether the text has `asked` examples for the task, and the device's own floor."""
        # Devices with no examples would pad out a group and hide nobody, so no plan lowers this.
        needed = max(task.spec.min_examples, asked)
        if not needed:  # a researcher's own model, which reads no text
            return True
        return count_examples(task, self.text.training, self.bundle.tokenizer, needed) >= needed

    def _vote(self, plan: Plan, ballot: Ballot) -> Iterator[Step | float]:
        secure = SecureDevice(plan)

        def prepare_upload() -> tuple[UploadEncoding, Vector]:
            text = self.fresh_text() if self.fresh_text else self.text
            if not (text.training and self.answers.claim(ballot)):
                text = NO_TEXT
            return answer(ballot, text, self.bundle, secure.group_size, self.noise_key())

        return sum_steps(self.client, plan, secure, prepare_upload)

    def _models(self, task: Task, plan: Plan) -> dict[str, Bundle]:
        """Return the models that the plan needs, by the hashes of their weights files."""
        name = task.weights_file
        wanted = {plan.candidate, plan.release} if plan.candidate else set()
        own = {self.bundle.manifest.files[name]: self.bundle.files[name]}
        held = self._held.get(task, {}) | own
        files = self._held[task] = {
            sha256: held.get(sha256) or download(self.client, sha256)
            for sha256 in wanted | ({plan.training} if plan.size else set())
        }
        return {sha256: self.bundle.with_trained(task, data) for sha256, data in files.items()}
