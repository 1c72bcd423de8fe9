"""The JSON of DiscordChatExporter."""

import re
from datetime import datetime

from fedkey_sim.logs.context import Context
from fedkey_sim.logs.entry import Entry, Found, Skip
from fedkey_sim.logs.tables.json_logs import App, Message

TYPED = ("Default", "Reply", "0", "19")  # the exporter writes a number for an unnamed type
_CUSTOM_EMOJI = re.compile(r"<a?(:\w{1,32}:)\d+>")
_MENTION = re.compile(r"<@!?(\d+)>")


def as_shown(text: str, names: dict[str, str]) -> str:
    """Replace the codes of custom emoji and mentions by what Discord shows. `names` is by id."""
    return _MENTION.sub(lambda m: names.get(m[1], f"@{m[1]}"), _CUSTOM_EMOJI.sub(r"\1", text))


def _wrote(message: Message) -> bool:
    author = message.get("author")
    known = isinstance(author, dict) and ("isBot" in author or "type" in message)
    return known and "content" in message and isinstance(message.get("timestamp"), str)


def _convert(message: Message, _: Message, context: Context) -> Found:
    author, text = message["author"], message["content"]
    if author.get("isBot"):
        return Skip.BOT
    if str(message.get("type", "Default")) not in TYPED:
        return Skip.NOTICE
    if not text:  # forwarded text is never in `content`
        return Skip.FORWARDED if message.get("forwardedMessage") else Skip.MEDIA
    if "<" in text:  # exported with --markdown false
        names = {user["id"]: f"@{user['name']}" for user in message.get("mentions", [])}
        text = as_shown(text, names)
    user = context.names["Discord"].of(str(author.get("id") or author["name"]), author["name"])
    return Entry(user, datetime.fromisoformat(message["timestamp"]), text)


APP = App("Discord", _wrote, _convert)
