"""`fedkey admin words` reviews the words that the fleet has voted for."""

import json
from dataclasses import asdict
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fedkey.options import Data, Json
from fedkey.terminal.table import print_table
from fedkey_common.errors import InputError

if TYPE_CHECKING:
    from fedkey_server.words.review import WordReview


class Action(StrEnum):
    LIST = "list"
    ACCEPT = "accept"
    REJECT = "reject"
    SEARCH = "search"


def words(
    data: Data,
    action: Annotated[
        Action, Argument(case_sensitive=False, help="`search` opens a ballot now.")
    ] = Action.LIST,
    named: Annotated[
        list[str] | None,
        Argument(metavar="[WORD]...", help="An accepted word keeps the capitals given here."),
    ] = None,
    everything: Annotated[bool, Option("--all", help="Accept every word that waits.")] = False,
    as_json: Json = False,
) -> None:
    """List, accept or reject the new words that the fleet has voted for."""
    from fedkey_server.admin.commands import open_admin

    if action is Action.ACCEPT and bool(named) == everything:
        raise InputError("name the words to accept, or else pass --all.")
    if action is Action.REJECT and (everything or not named):
        raise InputError("name the words to reject.")
    if action in (Action.LIST, Action.SEARCH) and (named or everything):
        raise InputError(f"`words {action}` takes neither words nor --all.")
    with open_admin(data) as commands:
        review = commands.word_review()
        if action is Action.LIST:
            _list(review, as_json)
        elif action is Action.SEARCH:
            review.search()
            print("A ballot is open. Devices answer it between their next-word rounds.")
        else:
            is_accepting = action is Action.ACCEPT
            release = review.accept(named or None) if is_accepting else review.reject(named or [])
            print(f"Published release {release}." if release else "Done. No release was needed.")


def _list(review: "WordReview", as_json: bool) -> None:
    from fedkey_server.words.review import WordState

    found = review.words()
    if as_json:
        return print(json.dumps([asdict(word) for word in found], indent=1))
    rows = [[w.word, f"about {w.typists} of {w.voters}", w.state, w.reason or ""] for w in found]
    print_table(["Word", "Typed by", "State", "Why"], rows)
    print(review.status() if found else f"No words have been found yet. {review.status()}")
    if any(word.state is WordState.WAITING for word in found):
        print("Decide with `fedkey admin words accept WORD`, `accept --all` or `reject WORD`.")
