"""The four steps of a round as the aggregator runs them, in one table.

`fedkey_protocol.steps` has the other half of each step: the messages, and the paths that they take.
"""

from collections.abc import Callable, Collection
from typing import NamedTuple

from fedkey_protocol.messages import Step
from fedkey_protocol.secure_sum.server import SecureSum


class StepRules(NamedTuple):
    seconds: float  # the default deadline
    # The share of a group's roster that may be missing when the deadline is brought forward. It
    # counts the earlier steps' dropouts too, as a large group can lose only a quarter in all.
    may_be_missing: float
    answered: Callable[[SecureSum], Collection[int]]  # the seats of a group that have answered
    close: Callable[[SecureSum], None] | None  # ends the step in a group, or raises Abandoned
    following: Step | None


# The first step comes before the groups are formed, so `selection.Gathering` keeps its answers.
# The last step is closed by `Round.finish`, which is slow and so runs outside the lock.
STEPS = {
    Step.ADVERTISE: StepRules(60.0, 0.0, lambda group: (), None, Step.SHARE),
    Step.SHARE: StepRules(
        60.0, 0.1, lambda group: group.shared, SecureSum.close_sharing, Step.SUBMIT
    ),
    Step.SUBMIT: StepRules(
        300.0, 0.15, lambda group: group.survivors, SecureSum.close_uploads, Step.UNMASK
    ),
    Step.UNMASK: StepRules(60.0, 1.0, lambda group: group.revealed, None, None),
}
DEADLINES = {step: rules.seconds for step, rules in STEPS.items()}


def comes_after(step: Step, other: Step) -> bool:
    order = list(STEPS)
    return order.index(step) > order.index(other)
