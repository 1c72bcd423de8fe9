"""Messenger and Instagram: `message_1.json`, and Messenger's end-to-end encrypted chats."""

import re

from fedkey_sim.logs.context import Context
from fedkey_sim.logs.dates.times import from_unix
from fedkey_sim.logs.entry import Entry, Found, Skip
from fedkey_sim.logs.tables.json_logs import App, Message

BOTS = ("Meta AI",)
# Correct text that is also valid as UTF-8 bytes, and so must not be repaired: the last letter of
# a word, followed by a French space or quotation mark.
_RIGHT_BY_CHANCE = re.compile(r"[A-Za-z][ÇÈÉÊËÍÒÓÔÖÚÜß][\xa0«»®´]")
_REACTION = re.compile(r"(?:.{1,60} r|R)eacted \S{1,16} to your message|Liked a message")
# Instagram appends this to the text of a message that was changed.
_EDITED = re.compile(
    r" \((?:edited|editado|bearbeitet|modifié|modificato|bewerkt|düzenlendi|изменено)\)$"
)
# Meta does not mark these notices as such. Each follows the sender's name, or "You".
_NOTICE = re.compile(
    r" (?:sent (?:an attachment|a (?:photo|video|sticker|voice message|GIF.*|link|live location))"
    r"|shared a (?:story|post|reel|product)|(?:liked|unsent|pinned|unpinned) a message"
    r"|(?:started|joined|missed) (?:an?|the|your) (?:audio |video )?(?:call|chat)(?: from .+)?"
    r"|(?:set|cleared) (?:the nickname for|your nickname|(?:his|her|their|your) own nickname).*"
    r"|(?:changed|set) the (?:chat )?(?:theme|emoji|quick reaction) to .+"
    r"|changed the (?:group photo|chat theme|chat colou?rs)|named the group .+|created the group"
    r"|left the group|added .+ to the group|removed .+ from the group"
    r"|created a poll: .+|voted for .+ in the poll.*|waved at .+)\.$"
)
_WHOLE_NOTICE = re.compile(
    r"You (?:are now connected on Messenger|can now (?:message and call|call) each other.*)\.?"
    r"|(?:The (?:video )?(?:call|chat) ended\.|(?:Video chat|Audio call) ended)"
    r"|This poll is no longer available\."
)


def repaired(text: str) -> str:
    """Undo Meta's writing of each UTF-8 byte as a Latin-1 character. Leave correct text alone."""
    if text.isascii() or _RIGHT_BY_CHANCE.search(text):
        return text
    try:
        return text.encode("latin-1").decode()
    except UnicodeError:
        return text


def _wrote(message: Message) -> bool:
    keys = message.keys()
    return keys >= {"sender_name", "timestamp_ms"} and keys.isdisjoint(("text", "message"))


def _convert(message: Message, _: Message, __: Context) -> Found:
    if message.get("is_unsent"):
        return Skip.DELETED
    if "call_duration" in message or message.get("type") in ("Call", "Subscribe", "Unsubscribe"):
        return Skip.NOTICE
    sender, text = repaired(message["sender_name"]), repaired(message.get("content") or "")
    text = _EDITED.sub("", text) if text.endswith(")") else text
    return _skip(sender, text) or Entry(sender, from_unix(message["timestamp_ms"]), text)


def _convert_encrypted(message: Message, _: Message, __: Context) -> Found:
    if message.get("isUnsent"):
        return Skip.DELETED
    if message.get("type") == "placeholder":
        return Skip.NOTICE
    sender, text = message["senderName"], message.get("text") or ""
    return _skip(sender, text) or Entry(sender, from_unix(message["timestamp"]), text)


def _skip(sender: str, text: str) -> Skip | None:
    if not text:
        return Skip.MEDIA
    if sender in BOTS:
        return Skip.BOT
    if "message" in text and _REACTION.fullmatch(text.strip()):
        return Skip.REACTION
    subjects = ("You", sender, sender.partition(" ")[0])
    if _WHOLE_NOTICE.fullmatch(text) or (
        text.startswith(subjects)
        and any(text.startswith(who) and _NOTICE.match(text[:400], len(who)) for who in subjects)
    ):
        return Skip.PLACEHOLDER
    # A nickname can stand for the name here.
    return Skip.MEDIA if text.endswith(" sent an attachment.") else None


APP = App("Messenger or Instagram", _wrote, _convert)
ENCRYPTED = App("Messenger", lambda m: {"senderName", "isUnsent"} <= set(m), _convert_encrypted)
