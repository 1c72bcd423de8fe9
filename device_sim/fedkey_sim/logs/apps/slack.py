"""A Slack workspace's export: `users.json`, and a file for each channel and day."""

import re
from functools import partial

from emoji_data_python import replace_colons

from fedkey_sim.logs.context import Context, Names
from fedkey_sim.logs.dates.times import from_unix
from fedkey_sim.logs.entry import Entry, Found, Skip
from fedkey_sim.logs.tables.json_logs import App, Message

TYPED = (None, "thread_broadcast", "me_message", "file_share")
_CODE_OR_EMOJI = re.compile(
    r"```[^`]*```|`[^`\n]*`|<[^<>]*>"
    r"|(?<!\d)(:(?!simple_smile)[a-z0-9_+-]{1,64}:(?::skin-tone-[2-6]:)?)|(:simple_smile:)"
)
_LINK = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")
_UPLOAD = re.compile(r"<@[^<>]*> (?:uploaded|shared) a file")


def _wrote(message: Message) -> bool:
    timed = re.fullmatch(r"[\d.]+", str(message.get("ts")))
    return bool(timed) and (message.get("type") == "message" or "subtype" in message)


def _convert(message: Message, _: Message, context: Context) -> Found:
    subtype, account, text = message.get("subtype"), message.get("user"), message.get("text")
    if subtype in ("tombstone", "message_deleted"):
        return Skip.DELETED
    if subtype == "bot_message" or message.get("bot_id") or account in context.bots:
        return Skip.BOT
    if subtype not in TYPED or account == "USLACKBOT":
        return Skip.NOTICE
    if not text or (subtype == "file_share" and _UPLOAD.match(text)):
        shared = any(attachment.get("is_share") for attachment in message.get("attachments", []))
        return Skip.FORWARDED if shared else Skip.MEDIA
    names = context.names["Slack"]
    user = names.of(message["user"], _name(message.get("user_profile") or {}))
    return Entry(user, from_unix(message["ts"]), _as_typed(text, names))


def _name(profile: Message) -> str | None:
    return profile.get("real_name") or profile.get("display_name") or profile.get("name")


def _as_typed(text: str, names: Names) -> str:
    """Turn Slack's codes for emoji, mentions and links back into the text that was shown."""
    if ":" in text:
        text = _CODE_OR_EMOJI.sub(_emoji, text)
    if "<" in text:
        text = _LINK.sub(partial(_link, names), text)
    # Slack escapes these three and no others.
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _emoji(match: re.Match[str]) -> str:
    return replace_colons(match[1]) if match[1] else "🙂" if match[2] else match[0]


def _link(names: Names, match: re.Match[str]) -> str:
    kind, target, label = match.groups()
    if kind == "@":
        return f"@{label or names.known(target) or target}"
    if kind == "#":
        return f"#{label or target}"
    return label or (f"@{target}" if kind else target.removeprefix("mailto:"))


def _is_user(item: Message) -> bool:
    named = "profile" in item or "real_name" in item or set(item) == {"id", "name"}
    return named and bool(re.fullmatch(r"[UW][A-Z0-9]+", str(item.get("id"))))


def _learn_user(user: Message, _: Message, context: Context) -> None:
    context.names["Slack"].of(user["id"], _name(user.get("profile") or {}) or _name(user))
    if user.get("is_bot"):
        context.bots.add(user["id"])


APP = App("Slack", _wrote, _convert)
USERS = App("Slack", _is_user, _learn_user)
