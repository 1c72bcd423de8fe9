"""Enrolment for a device that has no person to choose a password or to read an authenticator."""

import secrets
import time
from collections.abc import Callable

import pyotp

from fedkey_protocol.enrolment import Authenticator, Login, Registration, Token


def enrol_unattended(
    register: Callable[[Registration], Authenticator],
    log_in: Callable[[Login], Token],
    invite: str,
    name: str,
    *,
    now: float | None = None,
    password: str | None = None,
) -> str:
    """Register an account, log in with its one-time code, and return the device's token.

    The authenticator's secret is not kept, so the token is the only way into the account. `now` is
    the time on the aggregator's clock, if that clock is simulated. The default password is random.
    """
    password = password or secrets.token_urlsafe()
    authenticator = register(Registration(invite=invite, name=name, password=password))
    code = pyotp.TOTP(authenticator.secret).at(int(time.time() if now is None else now))
    return log_in(Login(name=name, password=password, code=code)).token
