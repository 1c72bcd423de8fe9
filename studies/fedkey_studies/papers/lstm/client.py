"""One client, in a process of its own. It is given its own text and an invite."""

import secrets
from collections.abc import Callable
from typing import cast

import numpy as np
import torch

from fedkey_device.federated.client import Client
from fedkey_device.federated.pinning import connect
from fedkey_device.federated.secure_steps import sum_steps
from fedkey_protocol.enrolment import Invite
from fedkey_protocol.messages import Plan
from fedkey_protocol.rules import RULES
from fedkey_protocol.rules.base import Update, thresholds
from fedkey_protocol.secure_sum.device import SecureDevice
from fedkey_protocol.vectors import COUNT_CAP, Counts, UploadEncoding, Vector
from fedkey_studies.learner import Learner, Training
from fedkey_studies.metrics import accuracy
from fedkey_studies.models.recurrent import Lstm, next_symbol_loss
from fedkey_studies.papers.lstm import CLIENTS, TASK, weights_in
from fedkey_studies.task import Examples, Task


class Participant:
    """The study calls `sign_in` once, then in each round `check_in` and `step` for each step."""

    def __init__(self, model: Callable[[], Lstm]) -> None:
        torch.set_num_threads(1)
        self._learner = Learner(Task(model, next_symbol_loss, accuracy, []))

    def sign_in(self, invite: Invite, text: Examples) -> None:
        self._client, self._text = Client(connect(invite), invite.key), text
        self._client.enrol(invite.invite, f"client-{secrets.token_hex(4)}")

    def check_in(self, how: Training, rng: np.random.Generator) -> None:
        plan = cast(Plan, self._client.check_in([TASK]))  # the round has a place for each client
        secure, rule = SecureDevice(plan, floor=CLIENTS), RULES[plan.rule]
        start = weights_in(self._client.file(plan.training))

        def contribute() -> tuple[UploadEncoding, Vector]:
            delta = self._learner.train(start, self._text, how, rng) - start
            update = Update(delta, start, np.zeros_like(start), COUNT_CAP)  # equal update weights
            encoded = rule.encode(update, thresholds(secure.rounding_key(), secure.seat, plan.size))
            encoding = UploadEncoding(plan.size, rule.largest, secure.group_size)
            return encoding, encoding.vector(encoded, Counts(update.lessons))

        self._steps = sum_steps(self._client, plan, secure, contribute)

    def step(self) -> None:
        next(self._steps)
