from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkey_bench.logs import SHAPES, made_up_log

UNIX, TIME = 1700000000, "2023-11-14T22:13:20+00:00"


@pytest.mark.parametrize("name", SHAPES)
def test_every_format_of_the_benchmark_gives_the_same_texts(folder, name):
    texts = "".join(made_up_log(SHAPES["text"], 3000)).splitlines()
    assert folder.texts("".join(made_up_log(SHAPES[name], 3000))) == texts


def telegram(text, name="A", account="user1", **more):
    when = {"date": "2023-11-14T23:13:20", "date_unixtime": str(UNIX)}
    return {"type": "message", **when, "from": name, "from_id": account, "text": text, **more}


def test_a_telegram_account(folder):
    group = [
        telegram("", type="service"),
        telegram(["that was ", {"type": "bold", "text": "really"}, " good"]),
        telegram("theirs", forwarded_from=None),
        telegram("a result", via_bot="@gif"),
        telegram("", photo="a.jpg"),
        telegram("a namesake", account="user2"),
        telegram("gone", name=None, account="user3"),
    ]
    bot = {
        "type": "bot_chat",
        "id": 9,
        "messages": [telegram("beep", "Bot", "user9"), telegram("hi")],
    }
    account = {
        "contacts": {"list": [{"date": "2020-01-01T00:00:00", "date_unixtime": "1"}]},
        "chats": {"list": [{"messages": []}, {"messages": group}]},
        "left_chats": {"list": [bot]},
    }
    typed = [
        ("A", "that was really good"),
        ("A (user2)", "a namesake"),
        ("user3", "gone"),
        ("A", "hi"),
    ]
    assert folder.read(account) == [(user, TIME, text) for user, text in typed]
    for count in ("bots: 2", "forwarded messages: 1", "notices and calls: 1", "without text: 1"):
        assert count in folder.summary


def test_a_message_of_another_shape_is_refused_with_its_place(folder):
    chat = {"messages": [telegram("ok"), telegram({"private": 1})]}
    assert "line 11: message 2 is not as Telegram" in folder.refusal(chat)


def meta(text, name="Ann Roe", **more):
    return {"sender_name": name, "timestamp_ms": 1000 * UNIX, "content": text, **more}


@given(st.text("aZ ñéß’я😂करें", min_size=1).filter(str.strip))
def test_metas_escapes_are_undone(scratch, text):
    escaped = text.encode().decode("latin-1")
    assert scratch.read({"messages": [meta(escaped, "ZoÃ«")]}) == [("Zoë", TIME, text)]


def test_meta_keeps_right_text_and_leaves_out_its_own(folder):
    right = ["café", "NÃO", "OLÉ\xa0!", "it’s 😂", "You sent a photo of what?", "I left the group."]
    own = [
        meta("Ann sent an attachment."),
        meta("Ann Roe set the nickname for Bo to Captain."),
        meta("You are now connected on Messenger"),
        meta("Liked a message"),
        meta("Reacted ð\x9f\x98\x82 to your message "),
        meta("Ann called you.", call_duration=5),
        meta("oops", is_unsent=True),
        meta("An answer", "Meta AI"),
        meta(None, photos=[]),
    ]
    assert folder.texts({"messages": own + [meta(text) for text in right]}) == right
    assert "reactions: 2" in folder.summary


def test_an_encrypted_messenger_chat(folder):
    sent = {
        "senderName": "A",
        "timestamp": 1000 * UNIX,
        "text": "Ã© is mojibake",
        "isUnsent": False,
    }
    chat = {"messages": [sent, sent | {"isUnsent": True}]}
    assert folder.read(chat) == [("A", TIME, "Ã© is mojibake")]


def test_a_slack_workspace(folder):
    def slack(text, user="U1", **more):
        return {"type": "message", "user": user, "ts": f"{UNIX}.000000", "text": text, **more}

    people = [{"id": "U1", "profile": {"real_name": "Ann"}}, {"id": "U2", "real_name": "Bo"}]
    folder.write("users.json", [*people, {"id": "U3", "profile": {}, "is_bot": True}])
    folder.write("channels.json", [{"id": "C1", "name": "chat"}])
    day = [
        slack("<@U1> has joined the channel", subtype="channel_join"),
        slack(
            "<@U2> <!here> see <#C1|chat>, <https://a.example/?x=1&amp;y=2> or <http://b.example|b>"
        ),
        slack("1 &lt; 2 &amp;amp; &lt;@U2&gt; :+1::skin-tone-4: :ours: `:joy:` at 1:100:2", "U2"),
        slack("built", "U3"),
        slack("built", bot_id="B1"),
        slack("This message was deleted.", subtype="tombstone"),
        slack("", attachments=[{"is_share": True, "text": "theirs"}]),
    ]
    folder.write("chat/2023-11-14.json", day)
    assert folder.rows() == [
        ("Ann", TIME, "@Bo @here see #chat, https://a.example/?x=1&y=2 or b"),
        ("Bo", TIME, "1 < 2 &amp; <@U2> 👍🏽 :ours: `:joy:` at 1:100:2"),
    ]


def test_a_discord_channel(folder):
    def discord(text, kind="Default", bot=False, **more):
        author = {"id": "1", "name": "ann", "nickname": "Captain", "isBot": bot}
        return {"type": kind, "timestamp": TIME, "content": text, "author": author, **more}

    messages = [
        discord("Pinned a message.", "ChannelPinnedMessage"),
        discord("beep", bot=True),
        discord("", forwardedMessage={"content": "theirs"}),
        discord("yes\n<@2> <:ours:33>", "Reply", mentions=[{"id": "2", "name": "bo"}]),
    ]
    assert folder.read({"guild": {}, "messages": messages}) == [("ann", TIME, "yes\n@bo :ours:")]


def sms(body, box=2):
    return f'<sms date="{UNIX}000" type="{box}" body="{body}" />\n'


def backup(*messages):
    return f"<?xml version='1.0' encoding='UTF-8' ?>\n<smses>\n{''.join(messages)}</smses>"


@given(st.text("a&#;<>\"'\né😂5", min_size=1).filter(str.strip))
def test_sms_references_come_out_as_typed(scratch, text):
    body = escape(text, {'"': "&quot;", "\n": "&#10;", "😂": "&#55357;&#56834;"})
    assert scratch.read(backup(sms(body)), "me.xml") == [("me", TIME, text)]


def test_only_sent_texts_are_the_owners_typing(folder):
    parts = (
        '<part ct="application/smil" text="&lt;smil/&gt;" />'
        f'<part ct="video/mp4" text="null" data="{"QUJD" * (1 << 20)}" />'
        '<part ct="text/plain" text="look &#xD83D;&#xDE02;" />'
    )
    mms = f'<mms date="{UNIX}000" msg_box="2"><parts>{parts}</parts></mms>'
    others = [sms("theirs", 1), sms("a draft", 3), sms("Loved “ok”")]
    assert folder.texts(backup(*others, mms, sms("&#55357;&#0;!"))) == ["look 😂", "\ufffd !"]
    assert "did not send: 2" in folder.summary


def test_an_interrupted_backup_gives_its_whole_messages_and_says_so(folder):
    assert folder.texts(backup(sms("one"), sms("two"))[:-14]) == ["one"]
    assert "is cut short" in folder.summary


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        ('<!DOCTYPE smses [<!ENTITY a "private">]><smses>&a;</smses>', "XML entities"),
        (backup(sms("private & co")), "line 3: not XML"),
        (backup("<a>" * 200), "nested too deeply"),
        (backup(sms("x" * (3 << 20))), "longer than the limit"),
        (backup("<!--" + "<a" * (2 << 20)), "longer than the limit"),
        ("<html><body>private</body></html>", "export in JSON"),
    ],
    ids=range(6),
)
def test_bad_xml_is_refused(folder, xml, message):
    assert message in folder.refusal(xml)


def test_instagrams_edited_mark_was_not_typed(folder):
    chat = {"messages": [meta("at the lake (edited)"), meta("the (edited) film")]}
    assert folder.texts(chat) == ["at the lake", "the (edited) film"]


@pytest.mark.parametrize("date", [732575100, 732575100 * 10**9, "2024-03-19T21:05:00Z"])
def test_rows_of_apples_messages_database_give_what_the_owner_sent(folder, date):
    sent = [("me", "2024-03-19T21:05:00+00:00", "leaving now")]
    rows = [("leaving now", 1), ("theirs", 0)]
    objects = [{"text": text, "date": date, "is_from_me": bool(mine)} for text, mine in rows]
    table = "text,date,is_from_me\n" + "".join(f"{text},{date},{mine}\n" for text, mine in rows)
    assert folder.read(objects, "me.json") == folder.read(table, "me.csv") == sent
