import pytest

from fedkey.terminal.table import print_table


@pytest.fixture(autouse=True)
def narrow_pipe(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    monkeypatch.setenv("TTY_COMPATIBLE", "0")


def test_what_a_user_typed_is_shown_as_plain_text(capsys):
    print_table(["[b]Typed"], [["[/red] :smile: \x1b[2J\nnext \u202e"]])
    header, _, row = capsys.readouterr().out.strip().splitlines()
    assert header.strip() == "[b]Typed"
    assert row.strip() == r"[/red] :smile: \x1b[2J\nnext \u202e"


def test_a_piped_row_stays_whole_on_one_line(capsys):
    print_table(["Link", "Uses"], [["a" * 300, "7"], ["b", "12"]], align_right=True)
    long, short = capsys.readouterr().out.strip("\n").splitlines()[-3:-1]
    assert long.split() == ["a" * 300, "7"]
    assert long.index("7") == short.index("2")


def test_a_narrow_terminal_loses_no_character(capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    print_table(["Link", "Uses"], [["q" * 300, "7"]])
    assert capsys.readouterr().out.count("q") == 300


def test_a_table_without_rows_prints_nothing(capsys):
    print_table(["Name"], [])
    assert not capsys.readouterr().out
