"""Recognises text that some program wrote around people's messages, and that fedkey cannot read.

Read as plain text, such a file would teach a keyboard its names and time stamps. A few
formats are known by their opening, so that the refusal can name them. All others are known by
what they repeat: time stamps, speakers' names or markup.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import regex

from fedkey_sim.logs.dates.stamps import without_marks

SAMPLE_LINES, OPENING_LINES = 300, 12  # empty lines do not count
LINE_START = 200  # characters; a stamp or a name stands within them
AS_A_TABLE = "Convert it to a CSV file with the columns user, time and text."


class Unreadable(NamedTuple):
    """What a refused file looks like, and what the user can bring instead."""

    what: str
    way_out: str = AS_A_TABLE


_CLOCK = r"(?<![\d:])\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?!\d)(?:\s?[AaPp]\.?\s?[Mm]\b\.?)?"
_WORD = r"[\p{L}\p{M}]{1,12}\.?"
_DAY = (
    r"(?:\d{1,4}[./年년-] ?\d\d?[./月월-] ?\d{1,4}[.日일]?|\d\d?/\d\d?"
    rf"|{_WORD} \d\d?(?:st|nd|rd|th)?,? \d{{4}}|\d\d?\.? (?:de )?{_WORD},? (?:de )?\d{{4}}"
    r"|\p{Lu}\p{Ll}{2} {1,2}\d\d?(?= \d\d:\d\d:))"
)
_MOMENT = (
    rf"(?:{_WORD},? )?(?:{_DAY}\W{{0,4}}(?:{_WORD}\W{{0,2}})?(?:{_CLOCK}|\d\d?\.\d\d\b)"
    rf"|{_CLOCK}\W{{1,3}}{_DAY})"
)
# One word, or up to four of which none begins in lower case, as the words of a sentence would.
_NAME = r"(?:[^\s:]{1,40}|[^\s:\p{Ll}][^\s:]{0,30}(?: [^\s:\p{Ll}][^\s:]{0,30}){1,3})"
_NICK = r"<[ @+%~&]?[\w\[\]{}|^`-]{2,30}>"
_ANY_LINE = r"(?:.*\n)*?"
_HEADER = r"(?:From|To|Date|Subject|Received|Return-Path|Delivered-To|Message-I[Dd]|X-[\w-]+): .*\n"

_SIGNAL = Unreadable(
    "a Signal chat in Markdown", "Name the data.json that signal-export writes beside it instead."
)
# Each pattern is matched at the start of the file's first lines that are not empty.
_OPENINGS = {
    r"={20,}\nGuild: ": Unreadable(
        "a Discord chat as text", "Export it again with DiscordChatExporter's format JSON."
    ),
    r"\p{Lu}\p{Ll}{2} \d\d, \d{4} {1,2}\d\d?:\d\d:\d\d [AP]M(?: \(.*\))?\n": Unreadable(
        "an iMessage chat as text",
        "Export the rows of the Messages database instead: sqlite3 -json chat.db "
        '"SELECT text, date, is_from_me FROM message" > messages.json',
    ),
    r"\[LINE\] ?\S": Unreadable("a LINE chat"),
    r".*(?:카카오톡 대화|KakaoTalk Chats?.*|Talk_.*\.txt)\n"
    r"(?:저장한 날짜|Date Saved) ?:": Unreadable("a KakaoTalk chat"),
    rf".{{1,64}}, \[{_MOMENT}\]:?\n": Unreadable(
        "a chat copied from Telegram", "Export it from Telegram Desktop in the format JSON."
    ),
    rf"(?:.*\n){{0,4}}?\[?(?:{_MOMENT}|{_CLOCK})\]?\s+{_NICK}\s|--- Log opened ": Unreadable(
        "an IRC log"
    ),
    rf"From \S+ .*{_CLOCK}.*\n[\w-]+: |(?:{_HEADER}){{3}}": Unreadable("e-mail with its headers"),
    r"WEBVTT\b|\[Script Info\]\n|(?:\d+\n)?[\d:]{4,8}[.,]\d{3}(?: --> |,)\d+:": Unreadable(
        "subtitles"
    ),
    r"BEGIN:V(?:MSG|CARD|CALENDAR)\n": Unreadable("a vMessage, vCard or calendar file"),
    r"\{\\rtf\d": Unreadable("a document in RTF", "Save it as plain text."),
    r"window\.YTD\.": Unreadable("part of an archive of X (Twitter)"),
    rf"{_ANY_LINE}(?:BEGIN TRANSACTION;|INSERT INTO \S+ ?(?:VALUES ?)?\()": Unreadable(
        "an SQL dump"
    ),
}
_KNOWN = [(regex.compile(pattern), export) for pattern, export in _OPENINGS.items()]
_SIGNAL_START = regex.compile(r"\[\d{4}-\d\d-\d\d \d\d:\d\d(?::\d\d)?\] [^:]+:")
_SIGNAL_MARKUP = regex.compile(r"^\(- .+: .+ -\)$|\]\(\./media/")

_HAS_CLOCK = regex.compile(r"\d[:.]\d\d")
_STAMPED = regex.compile(
    rf"\W{{0,4}}(?:\w{{1,12}}: ?)?{_MOMENT}"  # 19/03/2024 21:05 ..., or Date: 19/03/2024 21:05
    rf"|{_NAME}(?: ?[(<].{{1,40}}[)>])?\W{{1,4}}{_MOMENT}(?:\W{{0,3}}$|\W?[:\t|])"  # Ann 19/03/...
    rf"|(?:\[[^\]]{{1,40}}\] ?|{_NAME},?\s+)?[\[(][^\])]{{0,30}}{_CLOCK}[^\])]{{0,20}}[\])]"
    rf"|(?:\p{{L}}{{2}} ?)?{_CLOCK}(?:\t| ?\| |\W{{1,3}}{_NAME} ?:\s)"  # 21:05 Ann: ...
    r"|\d\d?:\d\d:\d\d"
    rf"|{_NAME}(?:\s{{2,}}|\t| [—–•·|-] )(?:{_WORD},? ){{0,2}}{_CLOCK}$"  # Ann — Today at 21:05
    rf"|On .*{_CLOCK}.* wrote:$"
)
# A person may type lines like these too, so more of them are needed to refuse a file.
_ENDS_IN_CLOCK = regex.compile(rf"(?:{_NAME},? )?(?:{_WORD},? (?:at )?(?=\d.*[AP]M))?{_CLOCK}$")
_OPENS_WITH_CLOCK = regex.compile(rf"{_CLOCK}\s")
_SPEAKER = regex.compile(rf"({_NICK})\s|(\[[^\]]{{1,30}}\]|{_NAME}) ?(?::(?:\s|$)|：)")
_TAGGED = regex.compile(
    r"</?(?:a|b|body|br|div|h\d|head|li|meta|p|span|table|td|tr|ul)\b[^<>]*>|<(\w+)[^<>]*>.*</\1>"
    r"|<\w+ [\w:-]+=\"",
    regex.I,
)


def sample(lines: Iterable[str]) -> list[str]:
    """Return the starts of the first lines that are not empty."""
    starts = (without_marks(line[:LINE_START]).strip() for line in lines)
    return list(islice(filter(None, starts), SAMPLE_LINES))


def known_by_opening(lines: list[str], suffix: str) -> Unreadable | None:
    """Return the known format whose opening the sampled lines match, or None."""
    # WhatsApp writes the same stamps in some languages, but never Markdown.
    signal_or_whatsapp = lines and _SIGNAL_START.match(lines[0])
    if signal_or_whatsapp and (suffix == ".md" or any(map(_SIGNAL_MARKUP.search, lines))):
        return _SIGNAL
    opening = "".join(f"{line}\n" for line in lines[:OPENING_LINES])
    return next((export for pattern, export in _KNOWN if pattern.match(opening)), None)


def known_by_repeats(lines: list[str]) -> Unreadable | None:
    """Return what the sampled lines are, if they repeat what a person would seldom type."""
    if has_time_stamps(lines):
        return Unreadable("an app's export, with time stamps among the messages")
    if _are_common(_TAGGED, lines, least=1, share=0.4):
        return Unreadable("HTML or XML", "Ask the app for its export in JSON.")
    if _has_speakers(lines):
        return Unreadable("a transcript, with a name or a label before each message")
    return None


def has_time_stamps(lines: list[str]) -> bool:
    timed = [line if _HAS_CLOCK.search(line) else "" for line in lines]
    return (
        _are_common(_STAMPED, timed, least=2, share=0.15)
        or _are_common(_STAMPED, timed, least=10, share=0.04)  # among long messages
        or _are_common(_ENDS_IN_CLOCK, timed, least=3, share=0.25)
        or _are_common(_OPENS_WITH_CLOCK, timed, least=3, share=0.6)
    )


def _are_common(pattern: regex.Pattern[str], lines: list[str], least: int, share: float) -> bool:
    matching = sum(1 for line in lines if line and pattern.match(line))
    return matching >= max(least, share * len(lines))


def _has_speakers(lines: list[str]) -> bool:
    """Return whether most lines open with a speaker's name, and two or more speakers alternate."""
    speakers, covered = Counter[str](), 0
    for found in filter(None, map(_SPEAKER.match, lines)):
        speakers[found[1] or found[2]] += 1
        covered += 2 if found.end() == len(found.string) else 1  # the text is on the next line
    return 2 <= len(speakers) <= 0.75 * speakers.total() and covered >= 0.7 * len(lines)
