"""The operator's commands."""

import json
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from fedkey.options import Data, Json
from fedkey.terminal.table import print_table
from fedkey_common.errors import InputError

if TYPE_CHECKING:
    from fedkey_protocol.enrolment import Invite
    from fedkey_server.admin.commands import Admin

admin = typer.Typer(
    no_args_is_help=True, help="Manage an aggregator, whether or not it is running."
)

Hours = Annotated[int, Option(min=1, max=24 * 365, help="Hours until the invite expires.")]
Number = Annotated[int, Argument(min=1, max=2**31 - 1, metavar="RELEASE")]
TaskName = Annotated[str | None, Argument(metavar="[TASK]", help="Such as word or emoji.")]
WEEK = 7 * 24
COLUMNS = {"word": "words"}  # the columns of `releases` that are not named as their task is


@admin.command()
def invite(
    data: Data,
    count: Annotated[int, Option(min=1, max=100_000)] = 1,
    hours: Hours = WEEK,
    qr: Annotated[Path | None, Option(metavar="FILE", help="Save the QR code as a PNG.")] = None,
) -> None:
    """Print invite links, one per line. Each admits one account. A single link gets a QR code."""
    if qr and count > 1:
        raise InputError("--qr saves one invite. Leave out --count.")
    with _opened(data) as commands:
        _show(commands.invite(count, hours * 3600), qr)


@admin.command()
def withdraw(data: Data) -> None:
    """Withdraw every invite that has not been used."""
    with _opened(data) as commands:
        print(f"Invites withdrawn: {commands.withdraw_invites()}.")


@admin.command()
def users(data: Data, as_json: Json = False) -> None:
    """List the accounts."""
    with _opened(data) as commands:
        rows = [
            {
                "name": account.name,
                "role": account.role,
                "state": account.state,
                "created": _time(account.created),
                "sums": account.sums,
            }
            for account in commands.accounts()
        ]
    _print(rows, as_json)


@admin.command()
def operator(name: str, data: Data) -> None:
    """Create an account for the dashboard, or give it a new password and authenticator."""
    from fedkey.terminal.prompts import account_name, new_password, show_authenticator

    with _opened(data) as commands:
        show_authenticator(commands.add_operator(account_name(name), new_password()))


@admin.command()
def revoke(name: str, data: Data) -> None:
    """Log an account's device out. Its owner can log in again."""
    with _opened(data) as commands:
        commands.revoke(name)
    print(f"{name} is logged out.")


@admin.command()
def reset(name: str, data: Data, hours: Hours = 24) -> None:
    """Cancel a lost authenticator, and print a link. With their password, it sets up a new one."""
    with _opened(data) as commands:
        _show([commands.reset(name, hours * 3600)], None)


@admin.command()
def remove(name: str, data: Data) -> None:
    """Delete an account."""
    with _opened(data) as commands:
        commands.remove(name)
    print(f"{name} is deleted.")


@admin.command()
def pause(data: Data, task: TaskName = None) -> None:
    """Stop the rounds of one task, or of all. An open round is dropped."""
    _pause(data, task, True)


@admin.command()
def resume(data: Data, task: TaskName = None) -> None:
    """Start the rounds of one task again, or of all."""
    _pause(data, task, False)


@admin.command()
def releases(
    data: Data, last: Annotated[int, Option(min=1, max=10**9)] = 20, as_json: Json = False
) -> None:
    """List the releases, newest first, with the top-3 accuracy that devices measured."""
    with _opened(data) as commands:
        rows = [
            {
                "release": found.release.number,
                "time": _time(found.release.time),
                "origin": found.release.origin,
                **{
                    COLUMNS.get(name, name): share.value if as_json else share
                    for name, share in (found.accuracy | {"picked": found.picked}).items()
                },
                "kept": kept,
            }
            for found, kept in commands.release_figures(last)
        ]
    _print(rows, as_json)


@admin.command()
def rollback(
    number: Number,
    data: Data,
    trust_database: Annotated[
        bool,
        Option(
            "--trust-database",
            help="Go on with an older copy of the database. Releases that it lacks are deleted.",
        ),
    ] = False,
) -> None:
    """Publish an earlier release again, and train on from it."""
    with _opened(data, trust_database) as commands:
        print(f"Release {commands.roll_back(number).number} is release {number} again.")


@admin.command()
def export(
    data: Data,
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder.")],
    release: Annotated[int | None, Option(min=1, max=2**31 - 1, show_default="the latest")] = None,
) -> None:
    """Write a release as a bundle."""
    if out.is_file() or (out.exists() and any(out.iterdir())):
        raise InputError(f"{out}: not an empty folder. Choose another --out.")
    with _opened(data) as commands:
        row, bundle = commands.export(release)
    bundle.save(out)
    print(f"Release {row.number}: {out}")


@admin.command("import")
def import_(bundle: Annotated[Path, Argument(metavar="BUNDLE")], data: Data) -> None:
    """Publish a bundle, and train on from it. The gate then compares candidates with it."""
    from fedkey_models.bundle import Bundle

    with _opened(data) as commands:
        print(f"Release {commands.import_(Bundle.load(bundle)).number} is {bundle}.")


@admin.command()
def backup(file: Path, data: Data) -> None:
    """Write accounts, releases, optimiser state and private keys to one file."""
    with _opened(data) as commands:
        damaged = commands.back_up(file)
    print(f"Backup: {file}. It holds the private keys, so keep it as safe as the server.")
    for number in damaged:
        print(f"Release {number} is damaged, so the backup lacks part of it. Rounds do not use it.")


@admin.command()
def restore(
    file: Path,
    data: Data,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an aggregator.")] = False,
    no_rounds_since: Annotated[
        bool,
        Option(
            "--no-rounds-since",
            help="Confirm that no round has run since the backup, so its privacy budgets hold.",
        ),
    ] = False,
) -> None:
    """Put a backup in place."""
    from fedkey_server.admin.commands import open_to_restore

    if not file.is_file():
        raise InputError(f"{file}: no such file.")
    with open_to_restore(data, overwrite) as commands:
        unknown = commands.restore(file, overwrite, no_rounds_since)
    print("Restored. Accounts are as they were then: repeat any revocation or deletion since.")
    if unknown:
        print(
            "What they have spent of their privacy budget since is unknown, so all of it counts "
            "as spent. If no round has run since, restore into another new folder with "
            "--no-rounds-since."
        )


@admin.command()
def metrics_token(data: Data) -> None:
    """Print a new bearer token for /metrics. The previous token stops working."""
    with _opened(data) as commands:
        print(commands.metrics_token())


def _opened(data: Path, trust_database: bool = False) -> AbstractContextManager["Admin"]:
    from fedkey_server.admin.commands import open_admin

    return open_admin(data, trust_database)


def _pause(data: Path, task: str | None, paused: bool) -> None:
    with _opened(data) as commands:
        known = commands.tasks()
        if not (tasks := [each for each in known if task in (None, each)]):
            raise InputError(f"there is no task {task!a}. The tasks are {', '.join(known)}.")
        commands.pause(tasks, paused)
    print(f"{'Paused' if paused else 'Running'}: {', '.join(tasks)}.")


def _show(invites: list["Invite"], qr: Path | None) -> None:
    import segno

    from fedkey.terminal.prompts import show_qr

    if len(invites) == 1:
        show_qr(invites[0].link)
    print("\n".join(invite.link for invite in invites))
    if qr:
        segno.make(invites[0].link, error="L").save(str(qr), kind="png", scale=8)


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%MZ")


def _print(rows: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        return print(json.dumps(rows, indent=1))
    if not rows:
        return print("None yet.")
    words = {True: "yes", False: "no"}
    cells = [[words[v] if isinstance(v, bool) else str(v) for v in row.values()] for row in rows]
    print_table(list(rows[0]), cells)
