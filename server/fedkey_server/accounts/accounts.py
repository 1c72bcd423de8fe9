"""Registering and logging in.

A person redeems an invite with a name and a password, and is given a TOTP secret for their
authenticator. The password and a one-time code then get a token, which later requests carry.
"""

import logging
import math
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

import pyotp
from sqlalchemy import bindparam, delete, func, select
from sqlalchemy.orm import Session

from fedkey_protocol.enrolment import Authenticator, Login, Registration, Token
from fedkey_server.accounts.credentials import (
    hash_password,
    hashed,
    password_matches,
    recovery_code,
    step_of_code,
)
from fedkey_server.accounts.invites import delete_expired, delete_invites_of, id_of
from fedkey_server.accounts.throttle import Throttle
from fedkey_server.clocks import Clock
from fedkey_server.errors import NameTaken, NotAllowed, NotAuthenticated, Refusal
from fedkey_server.hooks import SimulationHooks
from fedkey_server.storage.storage import Storage
from fedkey_server.storage.tables import Account, InviteRecord, Role

log = logging.getLogger(__name__)

SESSION_SECONDS = 12 * 3600  # how long an operator stays logged in
RECOVERY_CODES = 8
WINDOW = 600.0  # the seconds over which the failed attempts below are counted
BY_ADDRESS = 20  # from one address
BY_PAIR = 5  # from one address on one account
BY_ACCOUNT = 10  # on one account, after which each address gets a single try
WRONG_CODES = 10  # on one account, with the right password and a wrong code

_BY_TOKEN = select(Account.name, Account.role, Account.logged_in).filter_by(token=bindparam("key"))


def new_authenticator(account: Account, storage: Storage) -> Authenticator:
    """Give the account a new TOTP secret and new recovery codes, and log it out."""
    secret, codes = pyotp.random_base32(), [recovery_code() for _ in range(RECOVERY_CODES)]
    account.secret = storage.keys.cipher.encrypt(secret.encode()).decode()
    account.recovery = " ".join(hashed(code.replace("-", "")) for code in codes)
    account.last_code, account.token = 0, None
    uri = pyotp.TOTP(secret).provisioning_uri(account.name, issuer_name="fedkey")
    return Authenticator(secret=secret, uri=uri, recovery_codes=codes)


def delete_account(db: Session, name: str, now: float) -> None:
    if account := db.get(Account, name):
        delete_invites_of(db, account, now)
    db.execute(delete(Account).filter_by(name=name))


def count_enrolled(db: Session) -> int:
    """Return the number of users whose device is logged in."""
    return db.scalar(select(func.count(Account.token)).filter_by(role=Role.USER)) or 0


class Accounts:
    """What users and operators do with their own accounts, with limits on failed attempts."""

    def __init__(
        self, storage: Storage, hooks: SimulationHooks, clock: Clock, steady: Clock
    ) -> None:
        self._storage, self._hooks, self._clock = storage, hooks, clock
        self._decoy = hash_password(secrets.token_hex(), hooks.password_cost)
        self._failures = Throttle(WINDOW, "too many failed attempts; try again later", steady)

    def register(self, request: Registration, address: str) -> Authenticator:
        """Redeem an invite. Its holder can repeat this until the account's first login."""
        name, invite = request.name, hashed(request.invite)
        with self._attempt(name, address):
            with self._storage.read() as db:
                resets = self._open_invite(db, invite).resets
            if resets:  # a reset replaces the authenticator, so the password must still be proved
                password = self._check_password(name, request.password, Role.USER)
            else:
                password = hash_password(request.password, self._hooks.password_cost)
            with self._storage.write() as db:
                label = self._open_invite(db, invite).label
                deleted = not resets and self._delete_unfinished(db, invite)
                if resets:
                    account = db.get(Account, resets)
                    if account is None or account.password != password:
                        raise _wrong()
                else:
                    account = self._create(db, name, password)
                    account.invite_id, account.label = id_of(invite), label
                account.invite = invite
                authenticator = new_authenticator(account, self._storage)
        if deleted:
            self._storage.scrub()
        return authenticator

    def log_in(self, request: Login, address: str, role: Role = Role.USER) -> Token:
        """Return a new token. It replaces the previous token, as an account has one device."""
        name, token = request.name, secrets.token_urlsafe(32)
        with self._attempt(name, address):
            password = self._check_password(name, request.password, role)
            try:
                self._failures.charge(("codes", name), WRONG_CODES)
            except Refusal:
                raise _wrong() from None  # another answer would confirm the password
            with self._storage.write() as db:
                account = db.get(Account, name)
                if not account or account.password != password:  # replaced in the meantime
                    raise _wrong()
                self._spend_code(account, request.code)
                if account.invite:
                    db.delete(self._open_invite(db, account.invite))
                account.invite, account.token = None, hashed(token)
                account.logged_in = self._clock()
            self._failures.refund(("codes", name))
        return Token(token=token)

    def owner(self, token: str, role: Role = Role.USER) -> str | None:
        """Return the name of the account that holds this token, or None if it is not valid."""
        name, its_role, logged_in = self._storage.look_up(_BY_TOKEN, hashed(token)) or ("", None, 0)
        if its_role != role:
            return None
        # A session that seems to begin far in the future was opened under a wrong clock.
        expired = role is Role.OPERATOR and abs(self._clock() - logged_in) > SESSION_SECONDS
        return None if expired else str(name)

    def log_out(self, name: str) -> None:
        with self._storage.write() as db:
            if account := db.get(Account, name):
                account.token = None

    def delete(self, name: str) -> None:
        with self._storage.write() as db:
            delete_account(db, name, self._clock())
        self._storage.scrub()

    @contextmanager
    def _attempt(self, name: str, address: str) -> Iterator[None]:
        """Count an attempt to register or log in, and refund it if it succeeds.

        An address that has not failed always gets a try, so no stranger can lock the owner out.
        Unknown names are counted like any other.
        """
        limit = BY_ADDRESS if self._hooks.throttle else math.inf
        keys = [("address", address), ("account", name), ("pair", name, address)]
        self._failures.charge(keys[0], limit)
        besieged = self._failures.charge(keys[1], math.inf) > BY_ACCOUNT
        try:
            self._failures.charge(keys[2], 1 if besieged else BY_PAIR)
        except Refusal:
            for key in keys[:2]:
                self._failures.refund(key)
            raise
        try:
            yield
        except Refusal as refusal:
            # The name is not logged, because people sometimes type their password in its place.
            log.warning(f"refused: {refusal}", extra={"fields": {"address": address}})
            raise
        for key in keys:
            self._failures.refund(key)

    def _check_password(self, name: str, password: str, role: Role) -> str:
        """Return the stored hash if the password is right. An unknown name takes just as long."""
        with self._storage.read() as db:
            stored = db.scalar(select(Account.password).filter_by(name=name, role=role))
        if not password_matches(password, stored or self._decoy) or not stored:
            raise _wrong()
        return stored

    def _delete_unfinished(self, db: Session, invite: str) -> bool:
        """Delete the unused accounts of this invite and of lapsed ones. Return whether any was."""
        delete_expired(db, self._clock())
        valid = select(InviteRecord.hash).where(InviteRecord.expires >= self._clock())
        lapsed = Account.invite.is_not(None) & Account.invite.not_in(valid)
        never_used = Account.logged_in.is_(None)
        unfinished = delete(Account).where(never_used, lapsed | (Account.invite == invite))
        return bool(db.scalars(unfinished.returning(Account.name)).all())

    def _create(self, db: Session, name: str, password: str) -> Account:
        if db.get(Account, name):
            raise NameTaken("that name is taken")
        account = Account(name=name, role=Role.USER, created=self._clock(), password=password)
        db.add(account)
        return account

    def _spend_code(self, account: Account, code: str) -> None:
        if account.secret is None:
            raise _wrong()
        unused = account.recovery.split()
        # Only an authenticator's code activates an account, to prove that it was set up.
        if account.last_code and hashed(code) in unused:
            account.recovery = " ".join(other for other in unused if other != hashed(code))
            return
        secret = self._storage.keys.cipher.decrypt(account.secret).decode()
        step = step_of_code(secret, code, self._clock())
        if step is None or step <= account.last_code:
            raise _wrong()
        account.last_code = step

    def _open_invite(self, db: Session, invite: str) -> InviteRecord:
        found = db.get(InviteRecord, invite)
        if found is None or found.expires < self._clock():
            raise NotAllowed("the invite is unknown, spent or expired")
        return found


def _wrong() -> Refusal:
    return NotAuthenticated("wrong name, password or code")
