"""The operator's commands. Each is one transaction, which a running aggregator then notices."""

import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from sqlalchemy import delete, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from fedkey_common.errors import InputError
from fedkey_models.bundle import BASE, Bundle
from fedkey_models.format.layout import Task
from fedkey_models.format.validation import check
from fedkey_protocol import enrolment
from fedkey_server.accounts import invites
from fedkey_server.accounts.accounts import delete_account, new_authenticator
from fedkey_server.accounts.credentials import PASSWORD_COST, hash_password, hashed
from fedkey_server.accounts.invites import InviteStatus
from fedkey_server.admin import backup
from fedkey_server.admin.release_stats import ReleaseFigures, by_release, stored_tasks
from fedkey_server.configuration import Configuration
from fedkey_server.history import History
from fedkey_server.settings import Settings
from fedkey_server.storage import database, pairing
from fedkey_server.storage.file_store import DamagedFileError
from fedkey_server.storage.storage import Storage
from fedkey_server.storage.tables import (
    Account,
    InviteRecord,
    Progress,
    ReleaseRecord,
    Role,
    Service,
)
from fedkey_server.training import bases, releases
from fedkey_server.words.review import WordReview

if TYPE_CHECKING:
    from fedkey_server.aggregator import Aggregator


@contextmanager
def open_admin(data: Path, trust_database: bool = False) -> Iterator["Admin"]:
    """Open an aggregator's data folder, whether or not the aggregator is running.

    With `trust_database`, the database may be older or newer than the folder's model files.
    """
    settings = Configuration.load(data).settings(data)
    missing = InputError(
        f"{data}: holds no aggregator. Start `fedkey serve` on it first, with the same settings."
    )
    place = data if settings.database else data / database.NAME
    if not (place.exists() or pairing.is_used(data)):
        raise missing
    with _opened(settings, replacing=False) as admin:
        service = admin.storage.service()
        if not (service and trust_database):
            admin.storage.check()
        elif service.budget:
            raise InputError(
                "under differential privacy, an older database would give spent budgets back. "
                "Restore a backup."
            )
        else:
            admin.storage.check_keys()
        if not service:
            raise missing
        yield admin


def open_to_restore(data: Path, overwrite: bool) -> AbstractContextManager["Admin"]:
    """Open a data folder that may be new, or whose database may be lost."""
    return _opened(Configuration.load(data).settings(data), replacing=overwrite)


@contextmanager
def _opened(settings: Settings, replacing: bool) -> Iterator["Admin"]:
    with closing(Storage(settings.data, settings.database, replacing)) as storage:
        try:
            yield Admin(storage, settings)
        except DBAPIError as error:
            cause = database.cause(error)
            raise InputError(f"{settings.data}: the database failed: {cause}.") from None


@dataclass(frozen=True)
class Admin:
    """The commands of `fedkey admin`, on one aggregator's storage."""

    storage: Storage
    settings: Settings
    clock: Callable[[], float] = time.time
    password_cost: tuple[int, int] = PASSWORD_COST

    @classmethod
    def of(cls, aggregator: "Aggregator") -> Self:
        """Return the commands for an aggregator that is open in this process."""
        cost = aggregator.hooks.password_cost
        return cls(aggregator.storage, aggregator.settings, aggregator.clock, cost)

    def invite(self, count: int, seconds: float) -> list[enrolment.Invite]:
        return self.invite_each([""] * count, seconds)

    def invite_each(self, labels: Sequence[str], seconds: float) -> list[enrolment.Invite]:
        """Return a new invite for each label, in the same order."""
        with self.storage.write() as db:
            invites.delete_expired(db, self.clock())
            return self._links(db, invites.create_invites(db, labels, self.clock() + seconds))

    def invite_statuses(self) -> list[InviteStatus]:
        with self.storage.read() as db:
            return invites.statuses(db, self.clock())

    def withdraw_invites(self, named: Sequence[str] | None = None) -> int:
        """Withdraw the unused invites with these ids, labels or links, or else all of them."""
        with self.storage.write() as db:
            count = invites.withdraw(db, named, self.clock())
        self.storage.scrub()
        return count

    def word_review(self) -> WordReview:
        """Return the review of the new words that the fleet has voted for."""
        return WordReview(self.storage, self.settings, self.clock)

    def accounts(self) -> list[Account]:
        return History(self.storage).accounts()

    def release_figures(self, count: int) -> list[tuple[ReleaseFigures, bool]]:
        """Return the newest releases' figures, each with whether all of its files are kept."""
        with self.storage.read() as db:
            figures = by_release(db, count)
        kept = releases.whole(self.storage, (found.release for found in figures))
        return [(found, found.release.number in kept) for found in figures]

    def back_up(self, path: Path) -> list[int]:
        """Write a backup. Return the numbers of the old releases that are damaged in it."""
        return backup.back_up(self.storage, self.settings.keep_releases, path)

    def restore(self, path: Path, overwrite: bool, no_rounds_since: bool) -> bool:
        """Put a backup in place. Return whether the privacy budgets had to be written off."""
        return backup.restore(self.storage, path, overwrite, no_rounds_since)

    def add_operator(self, name: str, password: str) -> enrolment.Authenticator:
        """Create an operator, or give an existing operator a new password and authenticator."""
        stored = hash_password(password, self.password_cost)
        with self.storage.write() as db:
            new = Account(name=name, role=Role.OPERATOR, created=self.clock(), password=stored)
            account = db.get(Account, name) or new
            if account.role != Role.OPERATOR:
                raise InputError(f"{name} is a user's name. Choose another.")
            account.password = stored
            db.add(account)
            return new_authenticator(account, self.storage)

    def revoke(self, name: str) -> None:
        with self.storage.write() as db:
            self._account(db, name).token = None

    def readmit(self, name: str) -> None:
        """Let an account that was left out for spoiling sums take part again."""
        with self.storage.write() as db:
            account = self._account(db, name)
            if not account.left_out:
                raise InputError(f"{name} is not left out. See `fedkey admin users --left-out`.")
            account.left_out = False

    def remove(self, name: str) -> None:
        with self.storage.write() as db:
            delete_account(db, self._account(db, name).name, self.clock())
        if not self.storage.scrub():
            raise InputError(
                f"{name} is deleted, but traces stay in the database's files, as another program "
                "is reading them or the disk is full. `fedkey serve` removes them when it can."
            )

    def reset(self, name: str, seconds: float) -> enrolment.Invite:
        """Return an invite with which the account's owner can set up a new authenticator.

        Whoever has the lost phone has its token and its authenticator, so both stop working now.
        """
        with self.storage.write() as db:
            account = self._account(db, name)
            if account.role == Role.OPERATOR:
                raise InputError(f"{name} is an operator. Run `fedkey admin operator {name}`.")
            account.secret = account.token = account.invite = None
            account.recovery = ""
            db.execute(delete(InviteRecord).filter_by(resets=account.name))
            made = invites.create_invites(db, [""], self.clock() + seconds, account.name)
            return self._links(db, made)[0]

    def metrics_token(self) -> str:
        token = secrets.token_urlsafe(32)
        with self.storage.write() as db:
            db.scalars(select(Service)).one().metrics_token = hashed(token)
        return token

    def tasks(self) -> list[Task]:
        with self.storage.read() as db:
            return stored_tasks(db)

    def pause(self, tasks: Iterable[Task], paused: bool) -> None:
        with self.storage.write() as db:
            for progress in (db.get_one(Progress, task) for task in tasks):
                if progress.paused != paused:
                    progress.paused, progress.stamp = paused, secrets.token_hex()

    def export(self, number: int | None) -> tuple[ReleaseRecord, Bundle]:
        """Return a release's record and its bundle. A `number` of None means the latest."""
        with self.storage.models_lock, self.storage.read() as db:
            row = releases.latest(db) if number is None else db.get(ReleaseRecord, number)
            if row is None:
                raise InputError(f"there is no release {number}. See `fedkey admin releases`.")
            if row.manifest not in self.storage.files:
                raise InputError(
                    f"release {row.number} is older than those kept, or its manifest is lost. "
                    "Choose another release, or restore a backup."
                )
            return row, self._load(row.manifest, f"release {row.number}")

    def roll_back(self, number: int) -> ReleaseRecord:
        """Publish an earlier release under a new number, so that numbers only ever grow."""
        with self.storage.models_lock:
            row, bundle = self.export(number)
            base = self._load(row.base, f"the base that release {number} is judged against")
            bundle = bundle.descending_from(base)
            check(bundle)
            return self._begin_again(bundle, f"rolled back to {number}", row.base)

    def import_(self, bundle: Bundle, origin: str = "imported") -> ReleaseRecord:
        """Publish the bundle, with the fleet's accepted words, as the base of later releases."""
        with self.storage.models_lock:
            # An import is also the way out when the latest release is damaged.
            with suppress(InputError):
                bundle = bundle.with_fleet_words_of(self.export(None)[1])
            check(bundle)
            return self._begin_again(bundle, origin, None)

    def upgrade(self) -> ReleaseRecord | None:
        """Move the fleet to the packaged base bundle. Return None if it is on that already."""
        with self.storage.models_lock:
            _, latest = self.export(None)
            if bases.is_on_present_base(latest):
                return None
            if not bases.has_newer_base(latest):
                raise InputError(
                    "the fleet trains on a model of your own, and not on an earlier base bundle. "
                    f"To replace it with the base bundle anyway, run `fedkey admin import {BASE}`."
                )
            return self.import_(Bundle.load(), "upgraded to the new base")

    def has_newer_base(self) -> bool:
        """Return whether `upgrade` would move the fleet. If the release is damaged, it cannot."""
        with suppress(InputError):
            return bases.has_newer_base(self.export(None)[1])
        return False

    def _begin_again(self, bundle: Bundle, origin: str, base: str | None) -> ReleaseRecord:
        with self.storage.models_lock:
            with self.storage.write() as db:
                row = releases.begin_again(db, self.storage, bundle, origin, base, self.clock())
            self.storage.record_position()
        return row

    def _load(self, manifest: str, described: str) -> Bundle:
        try:
            return releases.load(self.storage, manifest)
        except DamagedFileError as error:
            raise InputError(
                f"{described} is not whole: {error} Choose another release, or restore a backup."
            ) from None

    def _account(self, db: Session, name: str) -> Account:
        if account := db.get(Account, name.lower()) if name.isascii() else None:
            return account
        raise InputError(f"no account is named {name!a}. See `fedkey admin users`.")

    def _links(self, db: Session, made: list[str]) -> list[enrolment.Invite]:
        service = db.scalars(select(Service)).one()
        if not service.url:
            raise InputError(
                "an invite names the aggregator's address. Start `fedkey serve` first."
            )
        pin = self.storage.keys.pin if service.pinned else None
        return [
            enrolment.Invite(server=service.url, key=service.key, pin=pin, invite=invite)
            for invite in made
        ]
