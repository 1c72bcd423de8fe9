"""The app under Robolectric, against `make android-demo` with a stand-in for adb."""

import json
import os
import shlex
import subprocess
import sys
import time

import pytest

from fedkey_android.adb import KEYBOARD
from fedkey_android.demo import APK
from tests.android.running import ROBOLECTRIC, classes_in, junit

DEMO = [sys.executable, "-m", "fedkey_android.demo"]
ADB = """#!{python}
import json, sys
print(json.dumps(sys.argv[1:]), file=open(__file__ + ".log", "a"))
print({devices!r} if sys.argv[1] == "devices" else {keyboard!r})
"""


def environment(folder, devices):
    """In which the only adb is the stand-in, if there is any."""
    if devices is not None:
        listing = f"List of devices attached\n{devices}"
        script = ADB.format(python=sys.executable, devices=listing, keyboard=KEYBOARD)
        (folder / "adb").write_text(script)
        (folder / "adb").chmod(0o700)
    kept = {name: it for name, it in os.environ.items() if not name.startswith("ANDROID_")}
    return kept | {
        "PATH": str(folder),
        "HOME": str(folder),
        "PYTHONPATH": os.pathsep.join(sys.path),
    }


@pytest.mark.parametrize(
    ("devices", "advice"),
    [
        (None, "apt-get install adb"),
        ("", "Start an emulator"),
        ("a\tunauthorized", "allow debugging"),
        ("a\tdevice\nb\tdevice", "Set ANDROID_SERIAL"),
    ],
)
def test_without_one_phone_the_demo_says_what_to_do(tmp_path, devices, advice):
    done = subprocess.run(DEMO, env=environment(tmp_path, devices), capture_output=True, text=True)
    assert done.returncode == 2
    assert advice in done.stderr
    assert "Traceback" not in done.stderr


def test_the_app_types_and_finishes_the_demos_rounds(built, tmp_path):
    printed, settings = tmp_path / "printed", environment(tmp_path, "emulator-5554\tdevice")
    (pictures := built / "pictures").mkdir(exist_ok=True)
    with printed.open("w") as out, subprocess.Popen(DEMO, env=settings, stdout=out) as demo:
        try:
            while "On the phone" not in printed.read_text():
                assert demo.poll() is None
                time.sleep(0.2)
            calls = [json.loads(line)[2:] for line in (tmp_path / "adb.log").open()][1:]
            # As the phone's shell would split it.
            words = list(shlex.shlex(calls[-1][1], posix=True, punctuation_chars=True))
            link = words[words.index("-d") + 1]
            given = [f"-Dinvite={link}", f"-Ddemo={printed}", f"-Dpictures={pictures}"]
            junit("robolectric", classes_in("app/test"), *ROBOLECTRIC, *given)
        finally:
            demo.terminate()
    assert demo.returncode == 0
    port = "tcp:" + link.partition("127.0.0.1%3A")[2].partition("&")[0]
    assert ["install", "-r", str(APK)] in calls
    assert ["reverse", port, port] in calls
    assert ["shell", f"ime set {KEYBOARD}"] in calls
    assert ["shell", "settings put secure show_ime_with_hard_keyboard 1"] in calls
    assert "word round 1: a sum of 12 devices" in printed.read_text()
