from datetime import datetime, timedelta

import pytest
from babel.dates import format_datetime
from hypothesis import given
from hypothesis import strategies as st

from fedkey_sim.logs.dates.from_babel import LOCALES

L, R = "\u200e", "\u200f"
EVENING = "2024-03-19T21:05:00"


@pytest.mark.parametrize(
    "stamp",
    [
        "19/03/2024, 21:05",
        "3/19/24, 9:05\u202fPM",
        "19.03.24, 9:05 nachm.",
        "19/3/24, 9:05\u202fp.\xa0m.",
        "19/03/24 21.05",
        "2024-03-19, 21 h 05",
        "21:05, 19/3/2024",
        "2024/3/19 晚上9:05",
        "2024/03/19 午後9:05",
        "2024. 3. 19. 오후 9:05",
        "19.03.2024 ÖS 9:05",
        "19.03.2024 öğleden sonra 9:05",
        "19.03.24 г., 21:05 ч.",
        "19.3.2024 klo 21.05",
        "१९/३/२४, रात ९:०५",
        f"{R}١٩{R}/٣{R}/٢٠٢٤، ٩:٠٥\xa0م",
        "۱۴۰۲/۱۲/۲۹، ۲۱:۰۵",
        "12/29/1402 AP, 21:05",
        "9/9/1445 AH, 21:05",
        "3/19/2567 BE, 21:05",
        "19/3/67 21:05 น.",
        "3/19/R6, 21:05",
        "113/3/19 下午9:05",
    ],
)
@pytest.mark.parametrize("line", ["{} - A: hi", "[{}] A: hi"])
def test_one_moment_as_phones_write_it(folder, stamp, line):
    assert folder.read(line.format(stamp)) == [("A", EVENING, "hi")]


@pytest.mark.parametrize("locale", LOCALES.split())
def test_every_hour_of_each_languages_twelve_hour_clock(folder, locale):
    times = [datetime(2024, 3, 19, hour, 5) for hour in range(24)]
    for pattern in ("dd/MM/y, h:mm a", "dd/MM/y, B h:mm"):
        chat = "".join(f"{format_datetime(t, pattern, locale=locale)} - A: hi\n" for t in times)
        assert [time for _, time, _ in folder.read(chat)] == [t.isoformat() for t in times]


@given(
    st.lists(st.integers(0, 40 * 24 * 60), min_size=1, max_size=8),
    st.sampled_from(["%d/%m/%y", "%m/%d/%y", "%y/%m/%d", "%d.%m.%Y", "%Y-%m-%d"]),
    st.lists(st.text("ab :-é😂/1", min_size=1).map(str.strip).filter(bool), min_size=1, max_size=3),
)
def test_a_chat_reads_back_in_any_date_order(scratch, gaps, pattern, lines):
    times = [datetime(2024, 1, 30, 9), datetime(2024, 2, 2, 9)]
    for gap in gaps:
        times.append(times[-1] + timedelta(minutes=gap))
    text = "\n".join(lines)
    chat = "".join(f"{time:{pattern}, %H:%M} - Bø: {text}\n" for time in times)
    assert scratch.read(chat) == [("Bø", time.isoformat(), text) for time in times]


def chat_on(*dates):
    return "".join(f"{date}, 10:00 - A: private\n" for date in dates)


def test_the_date_order_comes_from_the_whole_file(folder):
    def first(*dates, **options):
        return folder.read(chat_on(*dates), **options)[0][1][:10]

    assert first(*["02/03/2024"] * 999, "19/03/2024") == "2024-03-02"
    assert first("05/03/2024", "02/04/2024") == "2024-03-05"  # or time would run backward
    assert first("02/03/2024", date_order="mdy") == "2024-02-03"
    assert first("02/03/2024", "19/03/2024", date_order="mdy") == "2024-03-02"
    assert first("11/03/19", "24/03/20", date_order="ymd") == "2011-03-19"
    assert "--date-order dmy or --date-order mdy" in folder.refusal(chat_on("03/04/24", "05/04/24"))
    assert "--date-order ymd" in folder.refusal(chat_on("24/03/19", "24/03/20"))
    assert "line 2" in folder.refusal(chat_on("19/03/2024", "03/20/2024"))


def test_an_unknown_clock_mark_is_not_guessed(folder):
    assert "line 1: the time of day" in folder.refusal("19/03/2024, 9:05 qqq - A: private")


@pytest.mark.parametrize(
    ("line", "typed"),
    [
        ('A changed the subject from "Trip" to "Trip: day two"', None),
        ("A hat den Betreff zu „Reise: Tag zwei“ geändert.", None),
        ("A a créé le groupe « Voyage : jour deux »", None),
        ("A heeft het onderwerp gewijzigd naar 'Reis: dag twee'", None),
        ("A added B", None),
        ('Al "Ace" Roe: plan: "go"', 'plan: "go"'),
        ("Els van 't Hof: it's late", "it's late"),
        ("A: <Media omitted>", None),
        ("A: <Без медиафайлов>", None),
        ("A: <Arquivo de mídia oculto>", None),
        ("A: <Media omitted>\nour tent", "our tent"),
        ("A: IMG-20240319-WA0001.jpg (tiedosto liitteenä)\nour tent", "our tent"),
        (f"A: {L}plan.pdf (soubor byl přiložen)\nplan.pdf", None),
        ("A: Diese Nachricht wurde gelöscht.", None),
        ("A: Missed video call", None),
        ("A: null", None),
        ("A: location: https://maps.google.com/?q=1.5,-2.5", None),
        ("A: POLL:\nwhen?\nOPTION: now (1 vote)", None),
        ("A: soon <This message was edited>", "soon"),
        ("A: hi @\u2068B\u2069", "hi @B"),
        *(
            (f"A: {text}", text)
            for text in (
                "<3 you>",
                "<insert joke here>",
                "see notes.txt (the new one)",
                "this message was deleted by mistake",
                "plan\n\n20/03/2024 10:00 - dentist\n[20/03/2024, 10:00] B: pasted",
            )
        ),
    ],
)
def test_what_is_typed_on_android(folder, line, typed):
    chat = f"19/03/2024, 10:00 - {line}\n19/03/2024, 10:01 - B: last\n"
    assert folder.texts(chat) == [typed] * bool(typed) + ["last"]
    assert ("Skipped:  nothing" in folder.summary) == bool(typed)


@pytest.mark.parametrize("mark", [L, R])
def test_ios_marks_its_own_words_in_any_language(folder, mark):
    lines = [
        ("", f"Team: {mark}Viestit ovat salattuja."),
        ("", f"Team: {mark}\u2068A\u2069 lisäsi sinut"),
        (mark, f"A: {mark}kuva jätetty pois"),
        (mark, f"A: plan.pdf • {mark}2 sivua {mark}<liite: 01-plan.pdf>"),
        (mark, f"A: our tent {mark}kuva jätetty pois"),
        ("", f"~\u202fB: soon {mark}<Viestiä on muokattu>"),
        ("", f"\u202a+1\xa0555\u202c: {R}مرحبا"),
    ]
    chat = "".join(f"{front}[19.03.24, 21:05:00] {line}\r\n" for front, line in lines)
    typed = [("A", "our tent"), ("B", "soon"), ("+1 555", "مرحبا")]
    assert folder.read(chat) == [(user, EVENING, text) for user, text in typed]


def test_a_chat_that_was_cut_at_the_top_is_still_a_chat(folder):
    assert len(folder.read("end of a message\n" + chat_on("19/03/2024", "20/03/2024"))) == 2
    assert "title and heading lines: 1" in folder.summary


def test_a_message_has_a_limit(folder):
    assert "line 1: the message is longer" in folder.refusal(
        chat_on("19/3/24") + "a b c d\n" * 140_000
    )


@pytest.mark.parametrize("marks", ["", "inside", "everywhere"])
@pytest.mark.parametrize(
    ("line", "typed"),
    [
        ("plan.pdf • {0}14 pages {0}<attached: 00000002-plan.pdf>", None),
        ("Our plan • {0}1 Seite {0}<Anhang: 00000002-plan.pdf>", None),
        ("plan.pdf • {0}14 pages {0}< pièce jointe : 00000002-plan.pdf >", None),
        ("plan.pdf • {0}14页 {0}<附件：00000002-plan.pdf>", None),
        ("plan {0}<adjunto: 00000002-plan.docx>", None),
        ("plan.docx {0}Dokument weggelassen", None),
        ("plan.pdf • {0}2 sivua {0}dokumentti jätetty pois", None),
        ("Our plan • {0}2 pages {0}document omitted", None),
        ("our tent {0}<attached: 00000003-PHOTO-2024-03-19.jpg>", "our tent"),
    ],
)
def test_a_documents_line_on_ios_with_or_without_its_marks(folder, marks, line, typed):
    front, text = L * (marks == "everywhere"), line.format(L * bool(marks))
    chat = f"{front}[19.03.24, 21:05:00] A: {text}\n[19.03.24, 21:06:00] B: see plan.pdf • now\n"
    assert folder.texts(chat) == [typed] * bool(typed) + ["see plan.pdf • now"]


@pytest.mark.parametrize("below", ["plan.pdf", "plan"])
@pytest.mark.parametrize("attached", ["file attached", "załączony plik"])
def test_a_documents_title_on_android_is_not_its_caption(folder, attached, below):
    line = f"19/03/2024, 10:00 - A: plan.pdf ({attached})\n{below}\n"
    assert folder.texts(f"{line}{line}read this\n") == ["read this"]
