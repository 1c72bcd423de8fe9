"""The operator's commands."""

import json
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from fedkey.options import Data, Json
from fedkey_common.errors import InputError

if TYPE_CHECKING:
    from fedkey_protocol.enrolment import Invite
    from fedkey_server.admin.commands import Admin

admin = typer.Typer(no_args_is_help=True, help="Manage an aggregator, running or not.")

Hours = Annotated[int, Option(min=1, max=24 * 365, help="Until the invite expires.")]
Number = Annotated[int, Argument(min=1, max=2**31 - 1, metavar="RELEASE")]
TaskName = Annotated[Literal["word", "emoji"] | None, Argument(metavar="[word|emoji]")]
WEEK = 7 * 24


@admin.command()
def invite(
    data: Data,
    count: Annotated[int, Option(min=1, max=100_000)] = 1,
    hours: Hours = WEEK,
    qr: Annotated[Path | None, Option(metavar="FILE", help="Save the QR code as a PNG.")] = None,
) -> None:
    """Print invite links, one a line. Each admits one account. A single one gets a QR code."""
    if qr and count > 1:
        raise InputError("--qr saves one invite. Leave out --count.")
    with _opened(data) as it:
        _show(it.invite(count, hours * 3600), qr)


@admin.command()
def withdraw(data: Data) -> None:
    """Withdraw every invite that has not been used."""
    with _opened(data) as it:
        print(f"Invites withdrawn: {it.withdraw_invites()}.")


@admin.command()
def users(data: Data, as_json: Json = False) -> None:
    """List the accounts."""
    with _opened(data) as it:
        rows = [
            {
                "name": account.name,
                "role": account.role,
                "state": account.state,
                "created": _time(account.created),
                "sums": account.sums,
            }
            for account in it.accounts()
        ]
    _print(rows, as_json)


@admin.command()
def operator(name: str, data: Data) -> None:
    """Create an account for the dashboard, or give it a new password and authenticator."""
    from fedkey.terminal.prompts import account_name, new_password, show_authenticator

    with _opened(data) as it:
        show_authenticator(it.add_operator(account_name(name), new_password()))


@admin.command()
def revoke(name: str, data: Data) -> None:
    """Log an account's device out. Its owner can log in again."""
    with _opened(data) as it:
        it.revoke(name)
    print(f"{name} is logged out.")


@admin.command()
def reset(name: str, data: Data, hours: Hours = 24) -> None:
    """End a lost authenticator. With the link and their password, its owner sets up another."""
    with _opened(data) as it:
        _show([it.reset(name, hours * 3600)], None)


@admin.command()
def remove(name: str, data: Data) -> None:
    """Delete an account."""
    with _opened(data) as it:
        it.remove(name)
    print(f"{name} is deleted.")


@admin.command()
def pause(data: Data, task: TaskName = None) -> None:
    """Stop the rounds of one task, or of both. An open round is dropped."""
    _pause(data, task, True)


@admin.command()
def resume(data: Data, task: TaskName = None) -> None:
    """Start the rounds of one task again, or of both."""
    _pause(data, task, False)


@admin.command()
def releases(
    data: Data, last: Annotated[int, Option(min=1, max=10**9)] = 20, as_json: Json = False
) -> None:
    """List the releases, newest first, with the top-3 accuracy that devices measured."""
    with _opened(data) as it:
        rows = [
            {
                "release": found.release.number,
                "time": _time(found.release.time),
                "origin": found.release.origin,
                **{
                    name: getattr(found, name).value if as_json else getattr(found, name)
                    for name in ("words", "emoji", "picked")
                },
                "kept": kept,
            }
            for found, kept in it.release_figures(last)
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
    with _opened(data, trust_database) as it:
        print(f"Release {it.roll_back(number).number} is release {number} again.")


@admin.command()
def export(
    data: Data,
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder.")],
    release: Annotated[int | None, Option(min=1, max=2**31 - 1, show_default="the latest")] = None,
) -> None:
    """Write a release as a bundle."""
    if out.is_file() or (out.exists() and any(out.iterdir())):
        raise InputError(f"{out}: not an empty folder. Choose another --out.")
    with _opened(data) as it:
        row, bundle = it.export(release)
    bundle.save(out)
    print(f"Release {row.number}: {out}")


@admin.command("import")
def import_(bundle: Annotated[Path, Argument(metavar="BUNDLE")], data: Data) -> None:
    """Publish a bundle, and train on from it. The gate then compares candidates with it."""
    from fedkey_models.bundle import Bundle

    with _opened(data) as it:
        print(f"Release {it.import_(Bundle.load(bundle)).number} is {bundle}.")


@admin.command()
def backup(file: Path, data: Data) -> None:
    """Write accounts, releases, optimiser state and private keys to one file."""
    with _opened(data) as it:
        damaged = it.back_up(file)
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
            help="Vouch that none has run since the backup, so that its privacy spending is whole.",
        ),
    ] = False,
) -> None:
    """Put a backup in place."""
    from fedkey_server.admin.commands import open_to_restore

    if not file.is_file():
        raise InputError(f"{file}: no such file.")
    with open_to_restore(data, overwrite) as it:
        unknown = it.restore(file, overwrite, no_rounds_since)
    print("Restored. Accounts are as they were then: repeat any revocation or deletion since.")
    if unknown:
        print(
            "What they have spent of their privacy budget since is unknown, so all of it counts "
            "as spent. If no round has run since, restore into another new folder with "
            "--no-rounds-since."
        )


@admin.command()
def metrics_token(data: Data) -> None:
    """Print a new bearer token for /metrics. The one before stops working."""
    with _opened(data) as it:
        print(it.metrics_token())


def _opened(data: Path, trust_database: bool = False) -> AbstractContextManager["Admin"]:
    from fedkey_server.admin.commands import open_admin

    return open_admin(data, trust_database)


def _pause(data: Path, task: str | None, paused: bool) -> None:
    from fedkey_models.format.layout import Task

    tasks = [Task(task)] if task else list(Task)
    with _opened(data) as it:
        it.pause(tasks, paused)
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
    lines = [list(rows[0]), *cells]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())
