"""The four steps of a round, in one table.

In each step a device downloads the aggregator's prompt with a GET, and sends its answer with a
PUT. Both paths are under `/v1/rounds/{plan id}/`. The aggregator closes one step before it opens
the next, and a device that has not answered by then has dropped out.
"""

from dataclasses import dataclass
from typing import Generic, TypeVar

from fedkey_protocol.messages import Keys, Message, Revealed, Roster, Shares, Step, UnmaskRequest

Prompt = TypeVar("Prompt", bound=Message | None)
Answer = TypeVar("Answer", bound=Message | bytes)


@dataclass(frozen=True)
class Exchange(Generic[Prompt, Answer]):
    """What a device downloads and what it sends in one step."""

    step: Step
    prompt_path: str | None
    prompt: type[Prompt]
    answer_path: str
    answer: type[Answer]


# The first step has no prompt of its own: the device has the plan from its check-in.
ADVERTISE = Exchange(Step.ADVERTISE, None, type(None), "keys", Keys)
SHARE = Exchange(Step.SHARE, "roster", Roster, "shares", Shares)
SUBMIT = Exchange(Step.SUBMIT, "inbox", Shares, "upload", bytes)
UNMASK = Exchange(Step.UNMASK, "survivors", UnmaskRequest, "revealed", Revealed)
