"""Telegram Desktop's `result.json`, of one chat or of a whole account."""

from datetime import datetime

from fedkey_sim.logs.context import Context
from fedkey_sim.logs.dates.times import from_unix
from fedkey_sim.logs.entry import Entry, Found, Skip
from fedkey_sim.logs.tables.json_logs import App, Message

TELEGRAM_ITSELF = "user777000"  # sends login codes


def _wrote(message: Message) -> bool:
    typed = message.get("type") in ("message", "service") and "date" in message
    return "date_unixtime" in message or (typed and ("from" in message or "actor" in message))


def _convert(message: Message, chat: Message, context: Context) -> Found:
    account = str(message.get("from_id") or message.get("from"))
    if message.get("type") != "message" or account == TELEGRAM_ITSELF:
        return Skip.NOTICE
    if "forwarded_from" in message:  # null if that account is gone
        return Skip.FORWARDED
    is_bot = chat.get("type") == "bot_chat" and account.removeprefix("user") == str(chat.get("id"))
    if is_bot or "via_bot" in message or "inline_bot_buttons" in message:
        return Skip.BOT
    text = message.get("text")
    if isinstance(text, list):
        text = "".join(part if isinstance(part, str) else part["text"] for part in text)
    if not text:
        return Skip.MEDIA
    unix = message.get("date_unixtime")  # `date` is the exporting computer's local time
    time = from_unix(unix) if unix else datetime.fromisoformat(message["date"])
    return Entry(context.names["Telegram"].of(account, message["from"]), time, text)


APP = App("Telegram", _wrote, _convert)
