"""Tells what a person typed from what WhatsApp wrote in their name.

On iOS, text that WhatsApp wrote begins with a direction mark, in every language. On Android nothing
is marked, so placeholders are recognised by their shape or from `whatsapp_phrases.txt`.
"""

import re
from functools import lru_cache
from importlib.resources import files

from fedkey_sim.logs.dates.stamps import DIRECTION_MARKS, without_marks
from fedkey_sim.logs.entry import Skip

LTR, RTL = "\u200e", "\u200f"
MAX_PLACEHOLDER = 300  # characters


def _phrases() -> dict[str, Skip]:
    table = files(__package__).joinpath("whatsapp_phrases.txt").read_text("utf-8")
    rows = (line.split(": ", 1) for line in table.splitlines() if not line.startswith("#"))
    return {phrase.lower(): Skip[reason] for reason, row in rows for phrase in row.split(" | ")}


_PHRASES = _phrases()
_QUOTED = re.compile(r'"[^"]*"|„[^“”]*[“”]|“[^”]*”|”[^”]*”|«[^»]*»|「[^」]*」')
_OPEN_QUOTE = re.compile(r'(?<!\d)["“”„«「]')
_DEED = re.compile(r" (?:changed (?:the|this) (?:subject|group)|created (?:the )?group)\b")
_FILE = r"[^\n]{1,200}\.(?=\d?[^\W\d])\w{2,5}"
_PAGES = r"\s•\s(?:\d[\d.,]*\s?[^\s\d]{1,15}|[^\s\d]{1,15}\s\d+)"  # "• 14 pages", in any language
_FILE_NAME = re.compile(rf"{_FILE}(?<!\.com)|[^\n]*(?:\s•|{_PAGES})")
# iOS numbers the files of an export, whatever its word for "attached".
_IOS_FILE = re.compile(r"<(?:[^<>:：]{2,30}[:：]\s?\d{8}-|attached:\s)([^<>]{1,255})>$")
_IOS_DOCUMENT = re.compile(
    rf"{_FILE}{_PAGES}(?:\s[^\s\d]+){{0,4}}"
    rf"|(?:{_FILE}|[^\n]{{1,200}}{_PAGES})\s(?:document omitted|documento (?:omitido|omesso)"
    r"|Dokument weggelassen|document (?:omis|manquant|weggelaten)|документ отсутствует)",
    re.I,
)
_IN_BRACKETS = re.compile(rf"({_FILE})(?:{_PAGES})? \([^()]{{3,40}}\)")
_ATTACHED = re.compile(
    rf"(?:[{LTR}{RTL}]{_FILE}|[A-Z]{{3}}-\d{{8}}-WA\d+\.\w*) \([^()]{{3,40}}\)"
    rf"|{_FILE}(?:{_PAGES})? \((?:file attached|archivo adjunto|(?:arquivo|ficheiro) anexado"
    r"|Datei angehängt|fichier joint|file allegato|bestand bijgevoegd|file terlampir|файл добавлен"
    r"|soubor byl přiložen|tiedosto liitteenä|dosya ekli|bifogad fil|الملف مرفق)\)"
)
# The words differ by language, but in Latin script nearly all hold one of these.
_OMITTED = re.compile(
    r"<(?=[^<>]*(?:[^\0-\x7f]|medi|omit|omis|revelado|multivides|attached:))[^\W\d][^<>]{3,200}>",
    re.I,
)
_EDITED = re.compile(
    rf"\s*(?:[{LTR}{RTL}]<[^<>]*|<(?=[^<>]* )[^<>]*(?:edit|bearbeitet|modifi|bewerkt|upraven|edyt"
    r"|düzenlendi|измен|відредаг|تعديل|एडिट)[^<>]*)>$"
)
_PLACE = re.compile(
    r"(?:[^\s:]+\s?){1,2}: https://maps\.google\.com/\?q=-?[\d.]+,-?[\d.]+$"
    r"|[\s\S]*(?:: |\n)https://foursquare\.com/v/\w+$"
)
# A notice in a right-to-left language ends in a full stop, has a name embedded in it, or has the
# words for a call, a file or a member who joins or leaves.
_RTL_NOTICE = re.compile(
    rf"\.$|(?<=^.)[{LTR}{RTL}]|(?<!@)[\u2068\u202a]|مكالمة (?:صوتية|فيديو)|لم يتم إدراج"
    r"|שיחה קולית|שיחת וידאו|(?:انضم|غادر|أضاف|أنشأ) "
)
_UNMARKED = re.compile(
    rf"Messages and calls are end-to-end encrypted\.|{_FILE}.* document omitted$"
)


def is_notice(author: str, text: str) -> bool:
    """Return whether the colon after `author` is part of a notice, such as a group's new name."""
    if _is_cut_notice(author):
        return True
    return " '" in author and text.rstrip(".\n").endswith("'")


@lru_cache(maxsize=4096)
def _is_cut_notice(author: str) -> bool:
    return bool(_OPEN_QUOTE.search(_QUOTED.sub("", author)) or _DEED.search(author))


def typed_on_ios(text: str, mark: str, attachment: bool) -> str | Skip:
    """Return what the person typed of an iOS message, or the reason for skipping the message.

    `mark` is the direction mark that precedes WhatsApp's own text in this chat.
    """
    # Programs that a chat has passed through may have dropped some of the marks, or all.
    if text.endswith(">") and (file := _IOS_FILE.search(plain := without_marks(text))):
        return _caption(plain[: file.start()], file[1])
    if (attachment and mark in text) or text.startswith("<attached: "):
        return _caption(text.partition(mark)[0] if attachment else "")
    if len(text) <= MAX_PLACEHOLDER and _is_ios_document(text, mark):
        return Skip.MEDIA
    typed = _typed(_unedited(text))
    if isinstance(typed, Skip) or not text.startswith(mark):
        return typed
    # Right-to-left keyboards can put the same mark before a person's own text.
    return typed if mark == RTL and not _RTL_NOTICE.search(text, 1) else Skip.PLACEHOLDER


def _is_ios_document(text: str, mark: str) -> bool:
    name, marked, _ = text.partition(f" {mark}")
    if marked and mark == LTR and _FILE_NAME.fullmatch(name):
        return True
    return ("." in text or "•" in text) and bool(_IOS_DOCUMENT.fullmatch(without_marks(text)))


def _caption(text: str, file: str = "") -> str | Skip:
    """Return what was typed with an attachment. A document's title stands where a caption does."""
    title, _, rest = (text := text.strip()).partition("\n")
    if _is_title_of(file, title) or _FILE_NAME.fullmatch(title.rstrip()):
        text = rest.strip()
    return _typed(text) if text else Skip.MEDIA


def _is_title_of(file: str, title: str) -> bool:
    file, title = without_marks(file), without_marks(title).strip()
    return bool(title) and title in (file, file.rpartition(".")[0])


def typed_on_android(text: str) -> str | Skip:
    """Return what the person typed of an Android message, or the reason for skipping it."""
    first, _, caption = (text := _unedited(text)).partition("\n")
    first = first.rstrip()
    if first.endswith(">") and _OMITTED.fullmatch(without_marks(first)):
        return _caption(caption)
    if first.endswith(")"):
        file = found[1] if (found := _IN_BRACKETS.fullmatch(first)) else ""
        # In every language, the line below a document repeats its name.
        if _ATTACHED.fullmatch(first) or _is_title_of(file, caption.partition("\n")[0]):
            return _caption(caption, file)
    return _typed(text)


def _unedited(text: str) -> str:
    if not text.endswith(">"):
        return text
    return (text[:-MAX_PLACEHOLDER] + _EDITED.sub("", text[-MAX_PLACEHOLDER:])).rstrip()


def _typed(text: str) -> str | Skip:
    if not text.isascii():  # isolates enclose the name in a mention
        text = text.replace("\u2068", "").replace("\u2069", "").strip(DIRECTION_MARKS + " ")
    if text.startswith("POLL:\n") and "OPTION: " in text:
        return Skip.MEDIA
    if len(text) > MAX_PLACEHOLDER:
        return text
    if known := _PHRASES.get(text.lower().removesuffix(".").removesuffix("。")):
        return known
    if "https://" in text and _PLACE.match(text):
        return Skip.MEDIA
    if ("omitted" in text or "encrypted" in text) and _UNMARKED.match(text):
        return Skip.PLACEHOLDER
    return text
