"""What devices and the aggregator say to each other. Binary fields are hexadecimal in JSON."""

import hashlib
import json
from enum import StrEnum
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from fedkey_protocol.rule_name import RuleName

MAX_GROUP = 1024
MAX_WEIGHTS = 1 << 26

Hex32 = Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")]
Share = Annotated[str, StringConstraints(pattern="^[0-9a-f]{66}$")]
Sealed = Annotated[str, StringConstraints(pattern="^[0-9a-f]{164}$")]  # two shares and a tag
Seat = Annotated[int, Field(ge=0, lt=MAX_GROUP)]  # a place in the roster
Number = Annotated[int, Field(ge=0, lt=1 << 31)]
Seconds = Annotated[float, Field(ge=0, le=24 * 3600)]
TaskName = Annotated[str, StringConstraints(pattern="^[a-z]{1,32}$")]


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    def digest(self) -> bytes:
        """SHA-256 of the JSON with sorted keys and no spaces."""
        text = json.dumps(self.model_dump(mode="json"), sort_keys=True, separators=(",", ":"))
        return hashlib.sha256(text.encode()).digest()


class Step(StrEnum):
    ADVERTISE = "advertise"
    SHARE = "share"
    SUBMIT = "submit"
    UNMASK = "unmask"


class Plan(Message):
    """One round of one task. Models are named by the hash of their weights file."""

    id: Annotated[str, StringConstraints(pattern="^[0-9a-f]{32}$")]  # fresh for each attempt
    number: Number
    task: TaskName
    rule: RuleName
    size: int = Field(ge=0, le=MAX_WEIGHTS)  # of an update; 0 in a round that only scores
    min_lessons: Number  # the least text to join with: tokens, or emoji
    training: Hex32
    release: Hex32
    candidate: Hex32 | None


class Release(Message):
    number: Number
    manifest: Hex32  # the hash of the bundle's manifest, which holds the hashes of its files


class Signature(Message):
    key: Hex32  # Ed25519; the invite holds its hash
    value: Annotated[str, StringConstraints(pattern="^[0-9a-f]{128}$")]


class Latest(Message):
    release: Release
    signature: Signature


class State(StrEnum):
    TOO_FEW_DEVICES = "too few devices online"
    GATHERING = "gathering a cohort"
    SUMMING = "a round is under way"
    PAUSED = "paused"
    BUDGET_SPENT = "the privacy budget is spent"
    CANNOT_SAVE = "the aggregator cannot save"


class TaskStatus(Message):
    state: State
    round: Number
    online: Number  # devices that have lately checked in for the task
    needed: Number
    min_lessons: Number


class Status(Message):
    tasks: dict[TaskName, TaskStatus]


class CheckIn(Message):
    tasks: list[TaskName] = Field(min_length=1, max_length=16)  # that the device has text for


class Selected(Message):
    plan: Plan
    signature: Signature


class Later(Message):
    """Check in again at a random moment in this window."""

    reason: State
    earliest: Seconds
    latest: Seconds


class Selection(Message):
    """One of the two is null."""

    selected: Selected | None = None
    later: Later | None = None


class Keys(Message):
    sealing: Hex32  # X25519, for the shares; its secret is never rebuilt
    padding: Hex32  # X25519, for the pairwise pads; rebuilt if the device drops
    commitment: Hex32  # to the seed of the device's own pad; rebuilt if it survives


class Roster(Message):
    keys: list[Keys] = Field(max_length=MAX_GROUP)


class Shares(Message):
    """From a device, keyed by recipient; to a device, keyed by sender."""

    sealed: dict[Seat, Sealed]


class UnmaskRequest(Message):
    survivors: list[Seat] = Field(max_length=MAX_GROUP)
    dropped: list[Seat] = Field(max_length=MAX_GROUP)  # shared keys, but did not submit


class Revealed(Message):
    """A share of each surviving neighbour's seed, and of each dropped one's padding key."""

    shares: dict[Seat, Share]
