"""Asking for a password, and showing what an authenticator app needs."""

import getpass
import sys
from typing import Any

from pydantic import TypeAdapter, ValidationError

from fedkey_common.errors import InputError
from fedkey_protocol.enrolment import MIN_PASSWORD, Authenticator, Name, Password


def ask(question: str, hidden: bool = False) -> str:
    """Return the answer that is typed at the terminal, or else the next line of standard input."""
    if hidden and sys.stdin.isatty():
        return getpass.getpass(f"{question}: ")
    print(f"{question}: ", end="" if sys.stdin.isatty() else "\n", file=sys.stderr, flush=True)
    if not (line := sys.stdin.buffer.readline()):
        raise InputError(f"{question}: standard input ended before the answer.")
    return line.decode(errors="replace").rstrip("\r\n")


def new_password() -> str:
    """Ask for a new password. At a terminal, it has to be typed twice."""
    rule = f"a password needs from {MIN_PASSWORD} to 256 characters"
    password = _valid(Password, ask("Password", hidden=True), rule)
    if sys.stdin.isatty() and ask("The same again", hidden=True) != password:
        raise InputError("the two passwords differ.")
    return password


def account_name(name: str) -> str:
    """Return the name as the aggregator stores it, or raise InputError if it is not allowed."""
    return _valid(Name, name.strip(), "a name has up to 64 of: a to z, digits and _ . @ -")


def show_qr(text: str) -> None:
    import segno

    segno.make(text, error="L", micro=False).terminal(sys.stderr, compact=True)


def show_authenticator(authenticator: Authenticator) -> None:
    print("Add this to an authenticator app:", file=sys.stderr)
    if sys.stderr.isatty():
        show_qr(authenticator.uri)
    print(authenticator.uri, flush=True)
    print("Keep these recovery codes. Each stands in for the app once:", file=sys.stderr)
    print("\n".join(authenticator.recovery_codes), flush=True)


def _valid(kind: Any, value: str, rule: str) -> str:
    try:
        return str(TypeAdapter(kind).validate_python(value))
    except ValidationError:
        raise InputError(f"{rule}.") from None
