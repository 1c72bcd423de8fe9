import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

texts = st.text('ab é😂,;\t"\n|', min_size=1).map(str.strip).filter(bool)
stamps = st.sampled_from([None, "2024-01-31T18:05:00"])
logs = st.lists(st.tuples(st.sampled_from(["ann", "bø, jr"]), stamps, texts), min_size=1)


@given(
    logs,
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([[], [["Messages of March"], []], [["sep=;"]], [["Message", "", ""]]]),
    st.sampled_from([["user", "time", "text"], ["AUTHOR ", "Timestamp (UTC)", "Message Text"]]),
    st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_a_table_reads_back_however_it_was_saved(scratch, log, mark, end, title, header, encoding):
    file = io.StringIO()
    writer = csv.writer(file, delimiter=mark, lineterminator=end)
    writer.writerows([*title, header, log[0], [], *log[1:], ["", "", ""]])
    assert scratch.read(file.getvalue().encode(encoding), "log.csv") == log


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("31/01/2024 18:05", "2024-01-31T18:05:00"),
        ("1/31/24 6:05:07 PM", "2024-01-31T18:05:07"),
        ("31.01.2024", "2024-01-31T00:00:00"),
        ("2024/1/31 12:05 am", "2024-01-31T00:05:00"),
        ("2024-01-31 18:05:00 UTC", "2024-01-31T18:05:00+00:00"),
        ("2024-01-31T18:05:00.5Z", "2024-01-31T18:05:00.500000+00:00"),
        ("2024/01/31 6:05:00 PM GMT-5", "2024-01-31T18:05:00-05:00"),
        ("2024年1月31日 18:05", "2024-01-31T18:05:00"),
        ("03-Feb-24 06:05 PM", "2024-02-03T18:05:00"),
        ("31-Jan-99", "1999-01-31T00:00:00"),
        ("31 ม.ค. 67", "2024-01-31T00:00:00"),
        ("February 3rd, 2024 at 6:05 p.m.", "2024-02-03T18:05:00"),
        ("3. März 2024 18:05", "2024-03-03T18:05:00"),
        ("mar., 30 de enero de 2024", "2024-01-30T00:00:00"),
        ("Wed, 31 Jan 2024 18:05:00 +0530", "2024-01-31T18:05:00+05:30"),
        ("Wed Jan 31 18:05:00 +0000 2024", "2024-01-31T18:05:00+00:00"),
        ("45322,75", "2024-01-31T18:00:00"),
        ("1706724300", "2024-01-31T18:05:00+00:00"),
        ("1706724300000", "2024-01-31T18:05:00+00:00"),
        ("20240131180500", "2024-01-31T18:05:00"),
        ("n/a", None),
        ("18:05", None),
    ],
)
def test_date_spellings(folder, written, time):
    assert folder.read(f"user;time;text\na;{written};hi") == [("a", time, "hi")]


@pytest.mark.parametrize("written", ["5 Jan 9", "Jan 5 12345"])
def test_a_named_month_without_a_year_is_refused(folder, written):
    assert "line 2: the time cannot be read" in folder.refusal(f"user;time;text\na;{written};hi")


def test_the_date_order_comes_from_the_whole_table_or_the_option(folder):
    table = "Date,Time,From,Body\n03/04/2024,9:05 PM,a,private\n"
    assert "3 April 2024 or 4 March 2024" in folder.refusal(table)
    assert folder.read(table, date_order="dmy")[0][1] == "2024-04-03T21:05:00"
    late = table + "04/03/2024,10:00,a,x\n" * 99 + "01/13/2024,10:00,a,x\n"
    assert folder.read(late)[0][1] == "2024-03-04T21:05:00"
    assert "line 103: 13/01/2024" in folder.refusal(late + "13/01/2024,10:00,a,x")


def test_options_name_other_columns_or_number_them(folder):
    table = "Kunde;Notiz\nann;hi\nbob;ho\n"
    expected = [("ann", None, "hi"), ("bob", None, "ho")]
    assert "--text-column" in folder.refusal(table)
    assert folder.read(table, user_column="kunde", text_column="Notiz") == expected
    assert folder.read("ann\thi\nbob\tho\n", user_column="1", text_column="2") == expected
    assert "'nobody'" in folder.refusal(table, user_column="nobody", text_column="Notiz")
    assert folder.read(table, "cy.csv", text_column="Notiz")[0] == ("cy", None, "hi")
    assert "--user-column" in folder.summary


def test_a_single_column_keeps_its_separators(folder):
    assert folder.texts('Text\nyes, 1,000\n"a, b"', "ann.csv") == ["yes, 1,000", "a, b"]


def test_a_day_and_its_fraction_in_two_columns(folder):
    assert folder.read("date,time,text\n45322,0.75,hi")[0][1] == "2024-01-31T18:00:00"


def test_quotation_marks_in_an_unquoted_tsv_are_text(folder):
    typed = ['"Hi" she said', '"open', "ok"]
    assert folder.texts("user\ttext\n" + "".join(f"a\t{text}\n" for text in typed)) == typed


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_until_it_is_named(folder, encoding):
    table = "user\ttext\nann\tcafé\n".encode(encoding)
    assert f"--encoding {encoding}" in folder.refusal(table, "log.txt")
    assert folder.texts(table, encoding=encoding) == ["café"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ('a,"private\nb,ok\n', "line 3: a cell opens with a quotation mark"),
        ("a,private, really\n", "line 3: 3 cells"),
        ('a,"' + "private\n" * 200_000, "line 3: the row is longer than the limit"),
    ],
    ids=range(3),
)
def test_a_broken_row_is_refused_rather_than_misread(folder, row, message):
    assert message in folder.refusal(f"user,text\na,ok\n{row}", "log.csv")


@pytest.mark.parametrize(
    "lines",
    [
        ["message", "me later", "ok"],
        ["hey, text", "me when you land", "ok", "sure"],
        ["[laughs] no way", "well, yes", "oh, no"],
        ["{sigh}", '"quoted"'],
        ["well, yes", "oh, no", "ok, fine"],
    ],
)
def test_plain_text_is_not_taken_for_another_format(folder, lines):
    assert folder.read("\r\n\r\n".join(lines), "ann.txt") == [("ann", None, t) for t in lines]
