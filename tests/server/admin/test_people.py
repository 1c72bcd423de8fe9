import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fedkey_common.errors import InputError
from fedkey_server.admin.people import read_people

BOTH = ["Ann Lee", "José Ruiz"]


def read(folder, text, **options):
    (folder / "people.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return read_people(folder / "people.csv", **options)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Ann Lee\nJosé Ruiz", BOTH),
        ("\ufeff Ann\u00a0 Lee \r\n\r\n# the second year\r\nJose\u0301 Ruiz\r\n", BOTH),
        ("Ann Lee\rJosé Ruiz\r", BOTH),
        ('Pilot, spring\n\nNAME\n"Ann Lee"\nJosé Ruiz\n', BOTH),
        ("Name,,\nAnn Lee,,\n,,\nJosé Ruiz,,\n", BOTH),
        ("sep=;\nE-mail;Name\na@example.org;Ann Lee\nE-mail;Name\nj@example.org;José Ruiz", BOTH),
        ("Participants\nNo.\tLast name\tFirst name\n1\tLee\tAnn\n2\tRuiz\tJosé\n", BOTH),
        ("Name, Surname\nAnn, Lee\nJosé, Ruiz\n", BOTH),
        ("First name,Name,Member\nAnn,Ann Lee,yes\nJosé,José Ruiz,no", BOTH),
        ("Ann,member\nBo,member", ["Ann, member", "Bo, member"]),
        ('name,note\nAnn Lee,"two\nlines"\n,\nJosé Ruiz\n', BOTH),
        ("name,email\nAnn Lee,\n,j@example.org\n", ["Ann Lee", "j@example.org"]),
        ('Lee, Ann\n"Ruiz, José"\n', ["Lee, Ann", "Ruiz, José"]),
        ('"Annie" Lee\n"Pepe Ruiz\n007', ['"Annie" Lee', '"Pepe Ruiz', "007"]),
        ("Ann\x1b[2J\nAnn [2J", ["Ann [2J"] * 2),
    ],
)
def test_a_list_is_read_however_it_was_saved(tmp_path, text, labels):
    assert read(tmp_path, text).labels == labels


def test_the_column_and_the_encoding_can_be_named(tmp_path):
    text = "Teilnehmer\nNr;Rufname\n1;Ann Lee\n2;José Ruiz".encode("cp1252")
    people = read(tmp_path, text, column="rufname", encoding="cp1252")
    assert (people.labels, people.headings, people.details) == (BOTH, ["Nr"], [["1"], ["2"]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name\n\n", "lists 0 people"),
        ("José".encode("cp1252"), "--encoding cp1252"),
        ("Ann".encode("utf-16-le"), "--encoding utf-16"),
        ("name,email\nLee, Ann,a@example.org", "line 2: has 3 cells"),
        ('name,email\n"Ann,a@example.org\nBo,b@example.org', "quotation marks"),
        ("name,team\nAnn,red\n,blue", "line 3: has nothing under 'name'"),
        ("a@example.org; b@example.org; c@example.org", "several people"),
        ("Ann\n" + "o" * 201, "line 2: .* at most 200"),
    ],
)
def test_a_list_that_cannot_be_read_says_why(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.text("aé=,;|\"'1", min_size=1, max_size=8), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
)
def test_any_table_that_a_spreadsheet_writes_is_read_back(tmp_path_factory, names, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("Team", "Name"), *(("x", n) for n in names)])
    assert read(tmp_path_factory.getbasetemp(), text.getvalue()).labels == names
