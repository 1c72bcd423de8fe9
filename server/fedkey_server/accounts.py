"""An invite, then a password and a TOTP secret, then a device token."""

import math
import secrets
from collections.abc import Callable
from http import HTTPStatus

import pyotp
from sqlalchemy import Engine, delete, select
from sqlalchemy.orm import Session

from fedkey_models.bundle import digest
from fedkey_protocol.messages import Authenticator, Login, Registration, Token
from fedkey_server.credentials import hash_password, password_matches, secrets_cipher, step_of_code
from fedkey_server.errors import Refusal
from fedkey_server.settings import Settings
from fedkey_server.tables import Account, Invite
from fedkey_server.throttle import Throttle

INVITE_SECONDS = 7 * 24 * 3600
FAILURES_BY_ADDRESS, WRONG_CODES_BY_ACCOUNT = 20, 5  # in the throttle's window


def create_invites(engine: Engine, count: int, now: float) -> list[str]:
    invites = [secrets.token_hex(16) for _ in range(count)]
    with Session(engine) as db, db.begin():
        db.add_all(Invite(hash=digest(i.encode()), expires=now + INVITE_SECONDS) for i in invites)
    return invites


def revoke_token(engine: Engine, name: str) -> bool:
    """Whether there is such an account."""
    with Session(engine) as db, db.begin():
        if account := db.get(Account, name.lower()):
            account.token = None
        return account is not None


class Accounts:
    def __init__(self, engine: Engine, settings: Settings, clock: Callable[[], float]) -> None:
        self._engine, self._clock, self._cost = engine, clock, settings.password_cost
        self._cipher = secrets_cipher(settings.data / "secrets.key")
        self._decoy = hash_password(secrets.token_hex(), self._cost)
        self._addresses = Throttle(FAILURES_BY_ADDRESS if settings.throttle else math.inf, clock)
        # Counted only after the right password, so a stranger cannot lock the owner out.
        self._codes = Throttle(WRONG_CODES_BY_ACCOUNT, clock)

    def register(self, request: Registration, address: str) -> Authenticator:
        """Until its first code, an account can be replaced by whoever holds its invite."""
        self._addresses.charge(address)
        name, invite = request.name.lower(), digest(request.invite.encode())
        password, secret = hash_password(request.password, self._cost), pyotp.random_base32()
        with Session(self._engine) as db, db.begin():
            self._open_invite(db, invite)
            db.execute(delete(Account).where(Account.invite == invite))
            if db.get(Account, name):
                raise Refusal(HTTPStatus.CONFLICT, "that name is taken")
            sealed = self._cipher.encrypt(secret.encode()).decode()
            db.add(Account(name=name, invite=invite, password=password, secret=sealed))
        self._addresses.refund(address)
        uri = pyotp.TOTP(secret).provisioning_uri(name, issuer_name="fedkey")
        return Authenticator(secret=secret, uri=uri)

    def log_in(self, request: Login, address: str) -> Token:
        """An account has one device: a new token replaces the one before."""
        self._addresses.charge(address)
        name, token = request.name.lower(), secrets.token_urlsafe(32)
        wrong = Refusal(HTTPStatus.UNAUTHORIZED, "wrong name, password or code")
        with Session(self._engine) as db:
            hashed = db.scalar(select(Account.password).where(Account.name == name))
        # An unknown name costs the same time as a wrong password.
        if not password_matches(request.password, hashed or self._decoy):
            raise wrong
        self._codes.charge(name)
        with Session(self._engine) as db, db.begin():
            account = db.get(Account, name)
            if account is None or account.password != hashed:  # replaced in the meantime
                raise wrong
            secret = self._cipher.decrypt(account.secret).decode()
            step = step_of_code(secret, request.code, self._clock())
            if step is None or step <= account.last_code:
                raise wrong
            if not account.last_code:
                self._open_invite(db, account.invite).spent = True
            account.last_code, account.token = step, digest(token.encode())
        self._addresses.refund(address)
        self._codes.refund(name)
        return Token(token=token)

    def owner(self, token: str) -> str:
        with Session(self._engine) as db:
            name = db.scalar(select(Account.name).where(Account.token == digest(token.encode())))
        if name is None:
            raise Refusal(HTTPStatus.UNAUTHORIZED, "unknown or revoked token; log in again")
        return name

    def _open_invite(self, db: Session, hashed: str) -> Invite:
        invite = db.get(Invite, hashed)
        if invite is None or invite.spent or invite.expires < self._clock():
            raise Refusal(HTTPStatus.FORBIDDEN, "the invite is unknown, spent or expired")
        return invite
