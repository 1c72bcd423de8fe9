"""The operator's commands."""

import logging
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from fedkey.options import Data, Model
from fedkey_models.errors import InputError
from fedkey_protocol.graph import MIN_SURVIVORS
from fedkey_protocol.messages import RuleName

if TYPE_CHECKING:
    from sqlalchemy import Engine

admin = typer.Typer(no_args_is_help=True, help="Manage an aggregator, running or not.")


def serve(
    data: Data,
    model: Model = None,
    host: Annotated[str, Option(help="Beyond loopback, TLS is required.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8000,
    cohort: Annotated[int | None, Option(min=MIN_SURVIVORS, help="Devices in a round.")] = None,
    rule: Annotated[RuleName, Option(help="The learning rule.")] = RuleName.SIGNED,
    guard: Annotated[
        Path | None,
        Option(metavar="FILE", help="The gate's text: a message a line, some with emoji."),
    ] = None,
    certificate: Annotated[Path | None, Option(metavar="FILE", help="For TLS, in PEM.")] = None,
    key: Annotated[Path | None, Option(metavar="FILE", help="The certificate's key.")] = None,
) -> None:
    """Run the aggregator. --model is its first release."""
    from fedkey_models.bundle import Bundle
    from fedkey_server import hosting
    from fedkey_server.settings import TASKS, Settings

    if bool(certificate) != bool(key):
        raise InputError("--certificate and --key go together.")
    tasks = {task: replace(usual, cohort=cohort or usual.cohort) for task, usual in TASKS.items()}
    settings = Settings(data, rule, tasks, guard or Settings.guard)
    tls = (certificate, key) if certificate and key else None
    logging.getLogger("fedkey_server").setLevel(logging.INFO)
    with suppress(KeyboardInterrupt):
        hosting.serve(settings, Bundle.load(model) if model else None, host, port, tls)


@admin.command()
def invite(data: Data, count: Annotated[int, Option(min=1, max=100_000)] = 1) -> None:
    """Print invites, one a line. Each admits one account within seven days."""
    from fedkey_server.accounts import create_invites

    print("\n".join(create_invites(_database(data), count, time.time())))


@admin.command()
def revoke(name: str, data: Data) -> None:
    """Revoke an account's device token. Its owner can log in again."""
    from fedkey_server.accounts import revoke_token

    if not revoke_token(_database(data), name):
        raise InputError(f"{data}: no account is named {name}.")


def _database(data: Path) -> "Engine":
    from fedkey_server.database import NAME, open_database

    if not (data / NAME).exists():
        raise InputError(f"{data}: holds no aggregator. Start `fedkey serve` on it first.")
    return open_database(data)
