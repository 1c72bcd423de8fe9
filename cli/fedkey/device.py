"""`fedkey device`: one device that takes part in an aggregator's rounds, as a phone does."""

import math
import secrets
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fedkey.options import reads_logs
from fedkey_common.errors import InputError, first_problem
from fedkey_sim.reading import Reading

if TYPE_CHECKING:
    from fedkey_device.federated.client import Client
    from fedkey_device.federated.membership import Membership
    from fedkey_protocol.enrolment import Invite

CODE_TRIES = 3


@reads_logs()
def device(
    reading: Reading,
    data: Annotated[
        Path, Option(metavar="DIR", help="The folder for the device's text, account and model.")
    ],
    logs: Annotated[
        list[Path] | None,
        Argument(
            metavar="[LOG]...",
            help="Logs of one person's typing. Messages that are already stored are skipped.",
        ),
    ] = None,
    invite: Annotated[
        str | None, Option(metavar="LINK", help="Enrol with this invite link.")
    ] = None,
    name: Annotated[str | None, Option(help="The account's name.")] = None,
    log_in: Annotated[
        bool,
        Option(
            "--log-in",
            help="Log in to an existing account. In a new folder, pass any old --invite too.",
        ),
    ] = False,
    throwaway: Annotated[
        bool,
        Option(
            "--throwaway",
            help="For trials: enrol with random credentials, and keep only the token.",
        ),
    ] = False,
    rounds: Annotated[
        int | None,
        Option(min=0, help="Stop after finishing this many rounds.", show_default="no end"),
    ] = None,
    leave: Annotated[
        bool, Option("--leave", help="Delete the account. The stored text is kept.")
    ] = False,
) -> None:
    """Act as a phone: enrol with an aggregator, come to its meetings, and join its rounds."""
    from fedkey_common.run_folder import exclusively
    from fedkey_device.federated.client import Client, LoggedOut, Refused
    from fedkey_device.federated.loop import Idle, KeptLastModel
    from fedkey_device.federated.membership import FILE, Membership
    from fedkey_device.federated.phone import Phone
    from fedkey_device.federated.pinning import connect
    from fedkey_device.store import Store
    from fedkey_protocol.errors import PeerError
    from fedkey_sim.logs import read_history

    if data.is_file():
        raise InputError(f"{data}: a file, not a folder. Choose another --data.")
    if leave and (invite or log_in or logs):
        raise InputError("--leave goes with --data alone.")
    link, member = _parse(invite) if invite else None, Membership.load(data)
    if not (server := link or member):
        raise InputError(f"{data}: has joined no aggregator. Pass --invite LINK.")
    if member and member.key != server.key:
        raise InputError(f"{data}: has joined {member.server}. --leave it, or use another --data.")
    typed = [entry.text for entry in read_history(logs, reading)] if logs else []
    # Wait for a busy store for as long as it takes: nobody is there to restart the device.
    store = Store(data, patience=math.inf)
    with closing(store), exclusively(data), connect(server) as http:
        client = Client(http, server.key, member.token if member else None)
        try:
            if leave:
                client.delete_account()
                (data / FILE).unlink()
                return print("The account is deleted.")
            if log_in or (link and not _is_logged_in(client)):
                name = _name(name, member, throwaway)
                _log_in(client, name, None if log_in else link, throwaway)
                print(f"Logged in to {server.server} as {name}.", file=sys.stderr)
            elif member:
                name = member.name
            known = server.model_dump(include={"server", "key", "pin"})
            Membership.model_validate(known | {"name": name, "token": client.token}).save(data)
        except (Refused, PeerError) as error:
            raise InputError(f"{server.server}: {error}.") from None
        if logs:
            print(f"New messages: {store.add_new(typed):,} of {len(typed):,}.", file=sys.stderr)
        try:
            with suppress(KeyboardInterrupt):
                phone = Phone(data, client, store)
                phone.run(rounds)
                phone.update()
        except LoggedOut:
            raise InputError(f"{data}: this device has been logged out. Pass --log-in.") from None
        except Idle as reason:
            raise InputError(f"{data}: {reason}.") from None
        except (Refused, KeptLastModel) as error:
            sys.exit(f"fedkey: {error}")


def _parse(link: str) -> "Invite":
    from pydantic import ValidationError

    from fedkey_protocol.enrolment import Invite

    try:
        return Invite.parse(link)
    except ValidationError as error:
        problem = first_problem(error).replace("Value error, ", "")
    except ValueError as error:
        problem = str(error)
    raise InputError(f"--invite: {problem}. Give the whole link, in quotes.")


def _is_logged_in(client: "Client") -> bool:
    """Return whether the token works, so that repeating the enrolling command does no harm."""
    from fedkey_device.federated.client import LoggedOut

    with suppress(LoggedOut):
        return bool(client.token and client.release())
    return False


def _name(given: str | None, member: "Membership | None", throwaway: bool) -> str:
    from fedkey.terminal.prompts import account_name, ask

    made_up = f"trial-{secrets.token_hex(4)}" if throwaway else None
    return account_name(given or (member.name if member else made_up) or ask("Name"))


def _log_in(client: "Client", name: str, link: "Invite | None", throwaway: bool) -> None:
    """Log in. If there is an invite, register an account with it first."""
    from pydantic import ValidationError

    from fedkey.terminal.prompts import ask, new_password, show_authenticator
    from fedkey_device.federated.client import LoggedOut

    if link and throwaway:
        return client.enrol(link.invite, name)
    password = new_password() if link else ask("Password", hidden=True)
    if link:
        show_authenticator(client.register(link.invite, name, password))
    for _ in range(CODE_TRIES):
        try:
            return client.log_in(name, password, ask("Code"))
        except ValidationError:
            print("A code has six digits, and a recovery code 16 characters.", file=sys.stderr)
        except LoggedOut:
            if not link:
                raise
            print("That is not the app's code. Is the phone's clock right?", file=sys.stderr)
    raise InputError(f"no right code in {CODE_TRIES} tries. Run the command again.")
