import json
import os

import pytest

from tests.cli.test_commands import fedkey
from tests.samples import typed_by


def test_logs_prints_rows_then_a_summary_from_a_pipe_in_any_locale():
    chat = '03/04/24, 10:00 - A: é "😂"\n03/04/24, 10:01 - B: hi\n03/04/24, 10:02 - A: null\n'
    options = {
        "input": chat,
        "encoding": "utf-8",
        "env": os.environ | {"PYTHONIOENCODING": "ascii"},
    }
    refused = fedkey("logs", "/dev/stdin", **options)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "--date-order dmy" in refused.stderr
    result = fedkey("logs", "/dev/stdin", "--date-order", "dmy", "--user", "A", **options)
    assert json.loads(result.stdout) == {
        "user": "A",
        "time": "2024-04-03T10:00:00",
        "text": 'é "😂"',
    }
    assert result.stderr.splitlines() == [
        "Format:   WhatsApp",
        "Users:    1",
        "Messages: 1",
        "Dates:    2024-04-03 to 2024-04-03",
        "Skipped:  messages of other people than --user: 1",
        "Skipped:  media and other attachments without text: 1",
    ]


@pytest.mark.slow
def test_one_persons_text_is_simulated_on_the_devices_that_the_refusal_names(tmp_path, tiny_folder):
    (tmp_path / "me.txt").write_text("\n".join(typed_by("me", 900)), "utf-8")
    log = ["me.txt", "--model", tiny_folder]
    command = ["simulate", *log, "--out", "out", "--rounds", 1, "--workers", 1]
    assert "--devices 30" in fedkey(*command, cwd=tmp_path).stderr
    assert "users are synthetic" in fedkey(*command, "--devices", 30, cwd=tmp_path).stdout
    assert "users are synthetic" in (tmp_path / "out" / "report.html").read_text("utf-8")
    metrics = json.loads((tmp_path / "out" / "metrics.json").read_text("utf-8"))
    scored = json.loads(fedkey("eval", *log, "--devices", 30, "--json", cwd=tmp_path).stdout)
    assert (metrics["users"], metrics["before"]["word"]) == (30, scored["word"])


@pytest.mark.slow
def test_the_benchmark_reads_a_log_and_a_tenth_of_it():
    result = fedkey("bench", "logs", "--messages", 50, "--format", "csv", "--json")
    assert [run["messages"] for run in json.loads(result.stdout)["csv"].values()] == [5, 50]
