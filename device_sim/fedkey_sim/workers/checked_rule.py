"""Runs a researcher's rule, so that a mistake is reported and never gives a wrong sum."""

import inspect
import math
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any, Self

import numpy as np

from fedkey_common.errors import InputError
from fedkey_models.bundle import digest
from fedkey_protocol.rules.base import Floats, Master, Optimiser, Rule, Total, Update, length
from fedkey_protocol.vectors import Whole
from fedkey_sim.rule_file import RuleFile

LARGEST = 2**22 - 1  # so that 1,024 devices sum to less than 2**32
NOISE_DEVIATIONS = 7  # a sum must have room for this much noise on either side


class CheckedRule(Rule):
    """A researcher's rule, whose results are checked. Errors in a rule's file name their line."""

    def __init__(self, source: RuleFile | Rule) -> None:
        self._source = source
        self._name = source.name if isinstance(source, RuleFile) else type(source).__name__
        with self._running():
            self._rule = _rule_in(source) if isinstance(source, RuleFile) else source
        self.largest, self.pull = self._rule.largest, self._rule.pull
        self._require(
            type(self.largest) is int and 1 <= self.largest <= LARGEST,
            f"`largest` must be an int from 1 to {LARGEST:,}",
        )
        self._require(isinstance(self.pull, int | float), "`pull` must be a number")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._source,)

    def run_at(self, frozen: Floats, delta: Floats) -> Floats:
        with self._running():
            return self._floats(self._rule.run_at(frozen, delta), frozen, "run_at")

    def encode(self, update: Update, u: Floats) -> Whole:
        with self._running():
            sent = np.asarray(self._rule.encode(update, u))
        whole = sent.shape == u.shape and sent.dtype.kind in "bui"
        self._require(
            whole and sent.min() >= 0 and sent.max() <= self._rule.largest,
            f"`encode` must give an integer from 0 to {self._rule.largest:,} for each weight",
        )
        for name, kept in update.state.items():
            with self._running():
                update.state[name] = np.array(kept)  # a copy, which no other device can share
            self._require(
                type(name) is str and update.state[name].dtype.kind in "buifc",
                f"`update.state` must map names to arrays of numbers, and its {name!r} does not",
            )
        return sent

    def decode(self, total: Total, steps: Floats) -> Floats:
        signed = self._signed(total)
        with self._running():
            return self._floats(self._rule.decode(signed, steps), steps, "decode")

    def step(self, master: Master, mean: Floats, pace: float) -> Master:
        with self._running():
            found = self._rule.step(master, mean, pace)
            self._require(isinstance(found, Master), "`step` must give a Master")
            return Master(*(self._floats(part, mean, "step") for part in found))

    def using(self, optimiser: Optimiser) -> Self:
        checked = object.__new__(type(self))  # `copy` would run the file again
        vars(checked).update(vars(self), _rule=self._rule.using(optimiser))
        return checked

    def is_possible(self, total: Total) -> bool:
        with self._running():
            return self._rule.is_possible(self._signed(total))

    def bare_bits(self, size: int) -> int:
        with self._running():
            return self._rule.bare_bits(size)

    def _signed(self, total: Total) -> Total:
        """Differences of the sum's own unsigned integers would wrap around."""
        return total._replace(values=total.values.astype(np.int64))

    def _floats(self, found: Any, like: Floats, method: str) -> Floats:
        floats = np.asarray(found, np.float32)
        self._require(
            floats.shape == like.shape and bool(np.isfinite(floats).all()),
            f"`{method}` must give a finite number for each weight",
        )
        return floats

    def _require(self, holds: bool, what: str) -> None:
        if not holds:
            raise InputError(f"{self._name}: {what}.")

    @contextmanager
    def _running(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == self._name]
            place = f"{self._name}, line {lines[-1]}" if lines else self._name
            raise InputError(f"{place}: {type(error).__name__}: {error}") from error


class PrivateRule(CheckedRule):
    """A researcher's rule under differential privacy. The noise follows the stated sensitivity.

    Each upload must lie within half that sensitivity of the rule's `centre`. No two uploads are
    then further apart than the sensitivity, whatever the rule does with its update or its state.
    """

    def __init__(self, source: RuleFile | Rule) -> None:
        super().__init__(source)
        stated = type(self._rule).sensitivity
        self._require(
            callable(stated) and stated is not Rule.sensitivity,
            "under differential privacy, a rule needs a method `sensitivity(self, size)`, which "
            "returns the greatest Euclidean distance between the integers that two devices send",
        )
        self._centre = getattr(self._rule, "centre", self.largest / 2)
        self._require(
            isinstance(self._centre, int | float) and 0 <= self._centre <= self.largest,
            "`centre` must be a number from 0 to `largest`",
        )
        self.largest = LARGEST  # so that the sum has room for the noise

    def sensitivity(self, size: int) -> float:
        with self._running():
            stated = float(self._rule.sensitivity(max(1, size)))  # a closing vote has no weights
        self._require(0 < stated < math.inf, "`sensitivity` must give a positive number")
        return stated

    def encode(self, update: Update, u: Floats) -> Whole:
        sent, stated = super().encode(update, u), self.sensitivity(len(u))
        distance = length(sent - np.float64(self._centre))
        self._require(
            2 * distance <= stated * (1 + 1e-9),  # the noise has a wider margin for rounding
            f"`sensitivity` gives {stated:g}, so an upload must lie within {stated / 2:g} of the "
            f"one that is {self._centre:g} (`centre`) for every weight. `encode` gave one that is "
            "further away. Clip the update, or state a greater sensitivity",
        )
        return sent

    def _signed(self, total: Total) -> Total:
        """Undo the wrapping of values that the noise took below zero."""
        half, middle = total.modulus // 2, round(total.voters * self._centre)
        self._require(
            NOISE_DEVIATIONS * total.deviation < half,
            "the noise for this sensitivity does not fit in the sum. Send smaller integers",
        )
        around = (total.values.astype(np.int64) - middle + half) % total.modulus - half
        return total._replace(values=middle + around)


def _rule_in(file: RuleFile) -> Rule:
    """Run the file, and return an instance of the one rule that it defines."""
    module = ModuleType(f"fedkey_rule_{digest(file.source.encode())}")
    sys.modules[module.__name__] = module  # dataclasses look their module up
    exec(compile(file.source, file.name, "exec"), vars(module))
    classes = [value for value in vars(module).values() if inspect.isclass(value)]
    own = {
        value
        for value in classes
        if value.__module__ == module.__name__ and issubclass(value, Rule)
    }
    rules = own - {base for value in own for base in value.__bases__}
    if len(rules) != 1:
        raise InputError(f"{file}: must define one subclass of Rule, and defines {len(rules)}.")
    rule: Rule = rules.pop()()
    return rule
