"""The error that the command line shows without a traceback."""

from collections.abc import Sequence
from typing import Any, Protocol


class InputError(Exception):
    """A file or option cannot be used. The message names the place, the cause and the way out."""


class Invalid(Protocol):
    """A validation error of pydantic or FastAPI."""

    def errors(self) -> Sequence[Any]: ...


def first_problem(error: Invalid) -> str:
    """Return the first error's field and cause, but not its value, which may be typed text."""
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"]))
    return f"{place}: {problem['msg']}" if place else problem["msg"]
