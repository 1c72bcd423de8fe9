"""Finds the user, time and text among the named columns of a table or of JSON, and reads them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from fedkey_common.errors import InputError
from fedkey_sim.logs.context import Context
from fedkey_sim.logs.dates.times import Times
from fedkey_sim.logs.entry import Entry, Found, Skip
from fedkey_sim.logs.sources import LogSource
from fedkey_sim.reading import Reading

# The usual names of each column, likeliest first. Letter case, spaces and punctuation do not count.
USER = """user username userid sender sendername senderid author authorname authorid from fromname
    fromid speaker screenname handle nickname nick person participant who sentby client clientid
    device deviceid uid usuario usuário autor remitente remetente benutzer absender utilisateur
    auteur expéditeur utente autore mittente пользователь автор отправитель name nombre nome nom"""
TEXT = """text message messagetext messagebody messagecontent content contents body msg fulltext
    tweet tweettext utterance sentence comment commenttext texto mensaje mensagem nachricht texte
    testo messaggio текст сообщение"""
TIME = """time timestamp datetime createdat sentat timestampms createdutc created sent senttime
    messagetime ts when hora zeit uhrzeit zeitstempel heure ora время"""
DATE = "date datesent sentdate messagedate fecha datum дата"

# Rows of Apple's Messages database say only whether the owner sent them, and count time from 2001.
FROM_ME = "is_from_me"
_APPLE_EPOCH, _FIRST_IPHONE = timedelta(seconds=978_307_200), 2007
_DAY_AND_FRACTION = re.compile(r"\d{5} 0[.,]\d+")  # as a spreadsheet counts them
_TIME_OF_DAY = re.compile(r"\D{0,9}\d\d?[:.]\d\d(?::[\d.]+)?(?:[^\d./-].*)?")
_MIDNIGHT = re.compile(r"[ T]0?0:00(:00)?$")


class Columns(NamedTuple):
    """The position in a row of each column that is used, or None if there is no such column."""

    text: int
    user: int | None
    time: int | None
    date: int | None  # for a time column that holds only the time of day
    from_me: int | None


class NamedRow(NamedTuple):
    line: int
    names: tuple[str, ...]
    values: Sequence[Any]


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


@lru_cache(maxsize=64)
def find_columns(names: tuple[str, ...], reading: Reading) -> Columns | None:
    """Return the positions of the columns, or None if no column holds the text."""
    keys = list(map(_key, names))
    units_apart = [_key(re.sub(r"\(.{0,20}\)\s*$", "", name)) for name in names]

    def find(usual: str, given: str | None) -> int | None:
        wanted = usual.split() if given is None else [_key(given)] if given else []
        found = (among.index(w) for w in wanted for among in (keys, units_apart) if w in among)
        return next(found, None)

    text = find(TEXT, reading.text_column)
    if text is None:
        return None
    time = find(f"{TIME} {DATE}", reading.time_column)
    date = None if time is None else find(DATE, None)
    user, from_me = find(USER, reading.user_column), find("", FROM_ME)
    return Columns(text, user, time, None if date == time else date, from_me)


def no_text_column(source: LogSource, reading: Reading) -> InputError:
    if reading.text_column:
        return InputError(f"{source.name}: no column is named {reading.text_column!r}.")
    return InputError(
        f'{source.name}: no column has a usual name for the messages, such as "text" or "message". '
        "Name it with --text-column; a table with no header takes the column's number."
    )


def read_rows(
    source: LogSource, rows: Callable[[], Iterable[NamedRow | Skip]], context: Context
) -> Iterator[Found]:
    """Yield each row's message. `rows` is called again if the order of the dates must be found."""

    def scan() -> Iterator[tuple[int, Any]]:
        for row in rows():
            if isinstance(row, NamedRow) and (columns := find_columns(row.names, context.reading)):
                yield row.line, _time(row.values, columns)

    times = Times(source.name, scan, context)
    names, columns, first = None, None, None
    for row in rows():
        if not isinstance(row, NamedRow):
            yield row
            continue
        if row.names != names:
            names, columns = row.names, find_columns(row.names, context.reading)
        text = row.values[columns.text] if columns else None
        if columns and not first:
            first = _begin(source, row.names, columns, context)
        if not columns or not first or text is None or text == "":
            yield Skip.NO_TEXT
            continue
        if type(text) not in (str, int, float):
            raise InputError(f'{source.name}, line {row.line}: "text" is not a string.')
        if (columns.user is None) != (first.user is None):
            raise InputError(f'{source.name}, line {row.line}: "user" is in some rows only.')
        if columns.user is None and not _is_from_owner(row.values, columns):
            yield Skip.NOT_SENT
            continue
        user = context.owner(source) if columns.user is None else row.values[columns.user]
        user = user if type(user) is str else _name(user, f"{source.name}, line {row.line}")
        time = times.read(_time(row.values, columns), row.line)
        if columns.from_me is not None and time and time.year < _FIRST_IPHONE:
            time += _APPLE_EPOCH
        yield Entry(user, time, str(text))
    if names is not None and not first:
        raise no_text_column(source, context.reading)


def _begin(source: LogSource, names: Sequence[str], columns: Columns, context: Context) -> Columns:
    """Check the first row's columns against the user's options, and note any that are missing."""
    reading = context.reading
    for given, found in ((reading.user_column, columns.user), (reading.time_column, columns.time)):
        if given and found is None:
            raise InputError(f"{source.name}: no column is named {given!r}.")
    if columns.user is None and columns.from_me is None:
        context.summary.note("a file with no user column is one user. --user-column names one.")
    if columns.time is None and len(names) > 1 + (columns.user is not None):
        context.summary.note("no column was taken as the time. --time-column names one.")
    return columns


def _is_from_owner(values: Sequence[Any], columns: Columns) -> bool:
    return columns.from_me is None or str(values[columns.from_me]).lower() in ("1", "true", "yes")


def _time(values: Sequence[Any], columns: Columns) -> Any:
    time = None if columns.time is None else values[columns.time]
    if columns.date is None or not (date := values[columns.date]):
        return time
    if _DAY_AND_FRACTION.fullmatch(f"{date} {time}"):
        return f"{date}{str(time)[1:]}"
    if isinstance(time, str) and _TIME_OF_DAY.fullmatch(time):
        return f"{_MIDNIGHT.sub('', str(date))} {time}"
    return time or date


def _name(user: Any, place: str) -> str:
    if isinstance(user, dict):
        keys = ("username", "screen_name", "id", "name")
        user = next((user[key] for key in keys if user.get(key) is not None), user)
    if user is not None and type(user) not in (str, int, float):
        raise InputError(f'{place}: "user" is not a name or a number.')
    if type(user) is float:  # pandas writes the number 7 as 7.0 if its column has a gap
        return str(user).removesuffix(".0")
    return "" if user is None else str(user)
