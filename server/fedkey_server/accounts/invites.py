"""The stored invites: making, listing and withdrawing them.

Only the hash of an invite's secret is stored, and the start of that hash is the invite's id. When
an invite is used, its row is deleted and its id and label move to the account. So deleting an
account leaves no record of who was invited.
"""

import secrets
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from fedkey_common.errors import InputError
from fedkey_protocol.enrolment import Invite
from fedkey_server.accounts.credentials import hashed
from fedkey_server.storage.tables import Account, InviteRecord

ID_DIGITS = 12
# An expired invite with a label stays listed this long, so the operator sees who did not join.
KEPT_SECONDS = 30 * 24 * 3600


class InviteStatus(NamedTuple):
    id: str
    label: str
    state: Literal["open", "expired", "used"]
    expires: float | None  # None once it is used
    account: str | None  # the account that came from it, is being set up with it, or that it resets


def id_of(invite_hash: str) -> str:
    return invite_hash[:ID_DIGITS]


def create_invites(
    db: Session, labels: Sequence[str], expires: float, resets: str | None = None
) -> list[str]:
    """Store an invite for each label, which may be empty. Return the invites' secrets."""
    made = [secrets.token_hex(16) for _ in labels]
    db.add_all(
        InviteRecord(hash=hashed(secret), expires=expires, resets=resets, label=label)
        for secret, label in zip(made, labels, strict=True)
    )
    return made


def statuses(db: Session, now: float) -> list[InviteStatus]:
    """Return the open and expired invites, and then the used ones, each in order of label."""
    invited = select(Account).where(Account.invite_id.is_not(None))
    accounts = {str(account.invite_id): account for account in db.scalars(invited)}
    found = []
    for row in db.scalars(select(InviteRecord)):
        begun = accounts.pop(id_of(row.hash), None)
        state: Literal["open", "expired"] = "expired" if row.expires < now else "open"
        name = begun.name if begun else row.resets
        found.append(InviteStatus(id_of(row.hash), row.label, state, row.expires, name))
    found += [
        InviteStatus(invite_id, account.label, "used", None, account.name)
        for invite_id, account in accounts.items()
        if account.logged_in is not None
    ]
    return sorted(found, key=lambda row: (row.state == "used", row.label.casefold(), row.id))


def withdraw(db: Session, named: Sequence[str] | None, now: float) -> int:
    """Delete the unused invites with these ids, labels or links, or all. Return how many."""
    rows = list(db.scalars(select(InviteRecord)))
    if named is not None:
        ids = _ids_of(named, statuses(db, now))
        rows = [row for row in rows if id_of(row.hash) in ids]
    hashes = {row.hash for row in rows}
    # An account that has never logged in cannot be finished without its invite.
    begun = select(Account).where(Account.invite.is_not(None), Account.logged_in.is_(None))
    unfinished = [account for account in db.scalars(begun) if account.invite in hashes]
    for row in (*rows, *unfinished):
        db.delete(row)
    return len(rows)


def delete_expired(db: Session, now: float) -> None:
    unlabelled = (InviteRecord.expires < now) & (InviteRecord.label == "")
    db.execute(delete(InviteRecord).where(unlabelled | (InviteRecord.expires < now - KEPT_SECONDS)))


def delete_invites_of(db: Session, account: Account, now: float) -> None:
    """Delete the invites that would still name the owner of an account that is being deleted."""
    theirs = InviteRecord.resets == account.name
    if account.label:
        theirs |= InviteRecord.hash.startswith(str(account.invite_id))
        theirs |= (InviteRecord.label == account.label) & (InviteRecord.expires < now)
    db.execute(delete(InviteRecord).where(theirs))


def _ids_of(named: Sequence[str], known: list[InviteStatus]) -> set[str]:
    """Return the ids of the unused invites that are named. Each name must fit exactly one."""
    by_name: dict[str, list[InviteStatus]] = defaultdict(list)
    for invite in known:
        for name in {invite.id, _folded(invite.label)} - {""}:
            by_name[name].append(invite)
    ids = set()
    for name in named:
        with suppress(ValueError):
            name = id_of(hashed(Invite.parse(name).invite))
        fitting = by_name[_folded(name)]
        unused = [invite.id for invite in fitting if invite.state != "used"]
        if not fitting:
            raise InputError(f"no invite has the id or label {name!r}. See `fedkey admin invites`.")
        if not unused:
            raise InputError(
                f"the invite {name!r} has been used. To delete its account, run "
                f"`fedkey admin remove {fitting[0].account}`."
            )
        if len(unused) > 1:
            raise InputError(
                f"{len(unused)} invites have the label {name!r}. Name them by their ids, such as "
                f"{unused[0]}. See `fedkey admin invites`."
            )
        ids.add(unused[0])
    return ids


def _folded(label: str) -> str:
    return " ".join(unicodedata.normalize("NFC", label).casefold().split())
