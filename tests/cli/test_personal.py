import json
import subprocess
import sys

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from fedkey.terminal.live import type_live
from fedkey_device.keyboard import Field, Keyboard
from tests.cli.test_commands import fedkey
from tests.samples import write_log


@pytest.mark.slow
def test_a_history_is_learnt_in_memory_and_a_correction_is_told_apart(tmp_path):
    write_log(tmp_path / "log.jsonl", ["one", "two"], planted="ask Zebulon")
    command = ["suggest", "--json", "--history", "log.jsonl"]
    assert "--user" in fedkey(*command, cwd=tmp_path, input="").stderr
    result = fedkey(*command, "--user", "one", cwd=tmp_path, input="ask \nI dont\n")
    learnt, corrected = map(json.loads, result.stdout.splitlines())
    assert (learnt["words"][0], corrected["autocorrect"]) == ("Zebulon", "don't")
    assert [path.name for path in tmp_path.iterdir()] == ["log.jsonl"]


@pytest.mark.slow
def test_the_person_lists_forgets_switches_and_wipes(tmp_path, tiny_folder):
    def personal(*arguments):
        return fedkey("personal", *arguments, "--data", tmp_path / "me")

    def listed():
        return json.loads(personal("list", "--json", "--model", tiny_folder).stdout)

    for command in ["wipe"], ["rounds", "off"]:
        assert "holds no keyboard's store" in personal(*command).stderr
    log = write_log(tmp_path / "log.jsonl", ["one"], planted="ask Zebulon or Quillon")
    (tmp_path / "notes.txt").write_text("see you soon\n")
    for _ in range(2):
        assert (
            "Messages stored: 31."
            in personal("learn", log, tmp_path / "notes.txt", "--model", tiny_folder).stdout
        )
    personal("forget", "zebulon")
    personal("rounds", "off")
    found = listed()
    assert (found["words"]["Quillon"], found["joins_rounds"]) == (10, False)
    assert "Zebulon" not in found["words"]
    personal("add", "Zorblat", "thign")
    personal("shortcut", "omw", "on", "my way")
    personal("remove", "thign")
    assert "on my way" in personal("list", "--model", tiny_folder).stdout
    found = listed()
    assert (found["added"], found["shortcuts"]) == (["Zorblat"], {"omw": "on my way"})
    personal("wipe")
    found = listed()
    assert (found["messages"], found["words"], found["shortcuts"]) == (0, {}, {})


def test_the_live_keyboard_corrects_picks_and_learns(capsys):
    keyboard = Keyboard()
    with create_pipe_input() as keys, create_app_session(keys, DummyOutput()):
        keys.send_text(
            "I dont know, I want pizza\x1b4\rthank you so \tx\x7f\r👨‍👩‍👧\nnever sent\x04"
        )
        type_live(keyboard, Field.TEXT)
    sent = ["I don't know, I want pizza 🍕", "thank you so much", "👨‍👩‍👧"]
    assert capsys.readouterr().out.splitlines() == [f"> {text}" for text in sent]
    assert keyboard.store.texts() == sent


def test_suggesting_loads_none_of_the_heavy_packages():
    script = "import sys, fedkey_device.keyboard as k; k.Keyboard().suggest('a b')"
    found = subprocess.check_output([sys.executable, "-c", f"{script}; print(*sys.modules)"])
    assert not {b"pydantic", b"onnx", b"numpy.random", b"cryptography"} & set(found.split())


def test_a_crash_does_not_print_what_the_error_quotes():
    script = "import sys, fedkey.main as m; m.app = lambda **_: {}[sys.stdin.read()]; m.main()"
    done = subprocess.run([sys.executable, "-c", script], input=b"xylophone", capture_output=True)
    assert (done.returncode, b"KeyError" in done.stderr) == (1, True)
    assert b"xylophone" not in done.stderr
