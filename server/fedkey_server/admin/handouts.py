"""Making many invites at once, as a CSV for a mail merge and as a sheet of QR codes to print."""

import csv
import io
import os
import re
from contextlib import ExitStack
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple, TextIO

import segno
from jinja2 import StrictUndefined, Template

from fedkey_common.errors import InputError
from fedkey_server.accounts.credentials import hashed
from fedkey_server.accounts.invites import id_of
from fedkey_server.admin.apk import APK
from fedkey_server.admin.commands import Admin
from fedkey_server.admin.people import People

MAX_CARDS = 5000  # on one sheet
COLUMNS = ["label", "link", "id", "expires"]
# A spreadsheet runs a cell that begins like this, and some split cells at semicolons too.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])")
# It also turns such a cell into a number, a date or a truth value.
_VALUE = re.compile(r"[\d\s.,:/%()$€£+-]+(e[+-]?\d+)?|true|false", re.IGNORECASE)


class Card(NamedTuple):
    """One person's invite, in the order of COLUMNS."""

    label: str
    link: str
    id: str
    expires: str


class Made(NamedTuple):
    links: list[str]
    remarks: list[str]  # for the operator


def hand_out(
    admin: Admin,
    people: People,
    seconds: float,
    app_links: bool = False,
    table: Path | None = None,
    sheet: Path | None = None,
) -> Made:
    """Invite the people, and save the files that are asked for.

    A link cannot be shown again. So no file is overwritten, and if a file cannot be written, the
    new invites are withdrawn.
    """
    if sheet and sheet.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{sheet}: the sheet is a page to print from a browser. Name it *.html.")
    if sheet and len(people.labels) > MAX_CARDS:
        raise InputError(f"a sheet holds at most {MAX_CARDS:,} invites. Split the list.")
    earlier = {
        invite.label
        for invite in admin.invite_statuses()
        if invite.label and invite.state != "expired"
    }
    with ExitStack() as undo:
        with ExitStack() as opened:
            table_file = opened.enter_context(_create(table, undo)) if table else None
            sheet_file = opened.enter_context(_create(sheet, undo)) if sheet else None
            invites = admin.invite_each(people.labels, seconds)
            ids = [id_of(hashed(invite.invite)) for invite in invites]
            undo.callback(admin.withdraw_invites, ids)
            links = [invite.app_link if app_links else invite.link for invite in invites]
            expires = f"{datetime.fromtimestamp(admin.clock() + seconds, UTC):%Y-%m-%dT%H:%MZ}"
            cards = [Card(*row, expires) for row in zip(people.labels, links, ids, strict=True)]
            warns = bool(invites[0].pin) and not app_links
            if table_file:
                table_file.write(_table(cards, people))
            if sheet_file:
                sheet_file.write(_sheet(cards, warns))
        undo.pop_all()
    remarks = [
        f"Saved {path}. Whoever reads it can use its invites." for path in (table, sheet) if path
    ]
    if again := [label for label in people.labels if label in earlier]:
        remarks.append(
            f"Labels that already had an invite, open or used: {len(again):,}, such as "
            f"{again[0]!r}. See `fedkey admin invites`."
        )
    if warns:
        remarks.append(
            "Browsers will warn about the join page, because the aggregator made its own "
            "certificate. The app checks that certificate against the invite."
        )
    if not (app_links or (admin.storage.data / APK).exists()):
        remarks.append("The join page has no app to offer yet. Run `fedkey admin apk FILE`.")
    return Made(links, remarks)


def _create(path: Path, undo: ExitStack) -> TextIO:
    """Open a new file that only its owner can read, and let `undo` delete it."""
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError:
        raise InputError(f"{path}: exists already. Choose another name.") from None
    undo.callback(path.unlink)
    return open(descriptor, "w", encoding="utf-8", newline="")


def _table(cards: list[Card], people: People) -> str:
    text = io.StringIO()
    text.write("\ufeff")  # without this mark, Excel does not read the file as UTF-8
    writer = csv.writer(text)
    others = [f"listed {name}" if name.lower() in COLUMNS else name for name in people.headings]
    writer.writerow([*COLUMNS, *map(_as_text, others)])
    for card, details in zip(cards, people.details or [[]] * len(cards), strict=True):
        label, invite_id = _as_text(card.label), _as_text(card.id)
        writer.writerow([label, card.link, invite_id, card.expires, *map(_as_text, details)])
    return text.getvalue()


def _as_text(cell: str) -> str:
    """Return the cell with an apostrophe wherever a spreadsheet would not take it as text."""
    return f"'{cell}" if _VALUE.fullmatch(cell) else _FORMULA.sub(r"\1'", cell)


def _sheet(cards: list[Card], warns: bool) -> str:
    source = (files(__package__) / "sheet.html.j2").read_text("utf-8")
    template = Template(source, autoescape=True, undefined=StrictUndefined)
    return str(template.render(cards=cards, warns=warns, qr=_qr))


def _qr(link: str) -> str:
    # A link is mostly random, so one mask pattern is as good as another, and choosing is slow.
    return segno.make(link, error="M", mask=2).svg_inline(omitsize=True, light="#fff")
