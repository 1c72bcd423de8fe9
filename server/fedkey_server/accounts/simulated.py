"""Short cuts through enrolment, for simulations and demos that play every user themselves."""

import math
import secrets
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

import pyotp
from sqlalchemy import insert, select, update
from sqlalchemy.orm import Session

from fedkey_server.accounts.credentials import hashed
from fedkey_server.accounts.invites import create_invites
from fedkey_server.storage.tables import Account, Role

if TYPE_CHECKING:
    from fedkey_server.admin.commands import Admin
    from fedkey_server.aggregator import Aggregator

NAMES_IN_A_QUERY = 10_000  # SQLite allows 32,766 parameters


def add_accounts(aggregator: "Aggregator", names: Collection[str]) -> None:
    """Create the accounts that do not exist yet. They have no password, so nobody can log in."""
    common = {"role": Role.USER, "created": aggregator.clock(), "password": ""}
    with aggregator.storage.write() as db:
        existing = _existing(db, names)
        if rows := [common | {"name": name} for name in names if name not in existing]:
            db.execute(insert(Account), rows)


def issue_tokens(aggregator: "Aggregator", names: Collection[str]) -> dict[str, str]:
    """Return a new device token for each of these names that has an account."""
    with aggregator.storage.write() as db:
        existing = _existing(db, names)
        tokens = {name: secrets.token_urlsafe(32) for name in names if name in existing}
        if rows := [{"name": name, "token": hashed(token)} for name, token in tokens.items()]:
            db.execute(update(Account), rows)
        return tokens


def issue_invites(aggregator: "Aggregator", count: int) -> list[str]:
    """Return the secrets of new invites that never expire."""
    with aggregator.storage.write() as db:
        return create_invites(db, [""] * count, math.inf)


def current_codes(admin: "Admin") -> dict[str, str]:
    """Return the one-time code that each account needs now, if it is waiting to log in."""
    cipher = admin.storage.keys.cipher
    return {
        account.name: pyotp.TOTP(cipher.decrypt(account.secret).decode()).now()
        for account in admin.accounts()
        if account.secret and not account.token
    }


def _existing(db: Session, names: Iterable[str]) -> set[str]:
    asked = list(names)
    batches = (asked[n : n + NAMES_IN_A_QUERY] for n in range(0, len(asked), NAMES_IN_A_QUERY))
    return {
        name
        for batch in batches
        for name in db.scalars(select(Account.name).where(Account.name.in_(batch)))
    }
