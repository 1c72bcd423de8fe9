import subprocess
import sys

from fedkey_sim.logs.dates.from_babel import tables
from fedkey_sim.logs.dates.locales import WORDS_FILE


def test_the_committed_words_are_current():
    """If this fails, run `python -m fedkey_sim.logs.dates.from_babel`."""
    assert WORDS_FILE.read_text("utf-8") == tables()


def test_a_date_in_words_is_read_without_babel(tmp_path):
    log = tmp_path / "log.csv"
    log.write_text("user,time,text\nAnn,19. März 2024 9:05 pm,hallo\n", "utf-8")
    program = (
        "import pathlib, sys; sys.modules['babel'] = None; from fedkey_sim.logs import read_logs; "
        "print(*(entry.time for entry in read_logs([pathlib.Path(sys.argv[1])])))"
    )
    output = subprocess.check_output([sys.executable, "-c", program, log], text=True)
    assert output == "2024-03-19 21:05:00\n"
