"""The app under Robolectric, against `make android-demo` with a stand-in for adb."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest

from fedkey_android.demo.adb import KEYBOARD
from fedkey_android.jvm import APK, HARNESS
from tests.android import junit, spanish
from tests.android.running import make

CASES = [
    case
    for case in junit.cases_in("app/test", "robolectric")
    if not (os.environ.get("SKIP_PROGUARD") and case.class_name == "ApiLevelTest")  # reads its jar
]
JOINS_THE_DEMO, JOINS_IN_SPANISH = "SetupTest", "SpanishTest"
ROBOLECTRIC = (
    "-XX:TieredStopAtLevel=1",
    "-XX:ReservedCodeCacheSize=240m",  # The option above leaves too little for two Androids.
    "-Drobolectric.offline=true",
    "--add-opens=java.base/java.io=ALL-UNNAMED",
    "--add-opens=java.base/jdk.internal.access=ALL-UNNAMED",
)
DEMO = [sys.executable, "-m", "fedkey_android.demo"]
ADB = """#!{python}
import json, sys
print(json.dumps(sys.argv[1:]), file=open(__file__ + ".log", "a"))
print({devices!r} if sys.argv[1] == "devices" else {keyboard!r})
"""


def environment(folder, devices):
    """Return an environment whose only adb is the stand-in, or with none if `devices` is None."""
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


@contextmanager
def demo_running(folder):
    """Run the demo until it waits for the phone, and yield the invite that it has opened there."""
    printed, settings = folder / "printed", environment(folder, "emulator-5554\tdevice")
    with printed.open("w") as out, subprocess.Popen(DEMO, env=settings, stdout=out) as demo:
        try:
            while "On the phone" not in printed.read_text():
                assert demo.poll() is None
                time.sleep(0.2)
            yield invite_in(adb_calls(folder))
        finally:
            demo.terminate()
    (folder / "status").write_text(str(demo.returncode))


def adb_calls(folder):
    return [json.loads(line)[2:] for line in (folder / "adb.log").read_text().splitlines()][1:]


def invite_in(calls):
    """Return the link in the last shell command, split as the phone's shell would split it."""
    command = [call[1] for call in calls if call[0] == "shell"][-1]
    words = list(shlex.shlex(command, posix=True, punctuation_chars=True))
    return words[words.index("-d") + 1]


def android_jars(folder):
    """Return a new folder of links to each Android's jar, under the names that Robolectric seeks.

    It asks for jars that are already instrumented. Android 8's, which the app is compiled against,
    is not, so Robolectric instruments those of its classes that a test loads.
    """
    (links := folder / "jars").mkdir()
    for jar in (HARNESS / "build" / "lib").glob("android-all-*.jar"):
        name = re.sub(r"android-all-(\d.*)\.jar", r"android-all-instrumented-\1-i7.jar", jar.name)
        (links / name).symlink_to(jar)
    return links


@pytest.fixture
def results(once, request):
    """The folder of the selected app tests' results. The demo runs only if one of them needs it."""

    def run(folder):
        cases = junit.selected(request.session, "robolectric")
        if any(item.name == test_the_demo.__name__ for item in request.session.items):
            cases += [case for case in CASES if case.class_name == JOINS_THE_DEMO]
        (pictures := make("build/robolectric.path") / "pictures").mkdir(exist_ok=True)
        jars = android_jars(folder)
        options = [*ROBOLECTRIC, f"-Drobolectric.dependency.dir={jars}", f"-Dpictures={pictures}"]
        with ExitStack() as stack:
            if any(case.class_name == JOINS_THE_DEMO for case in cases):
                link = stack.enter_context(demo_running(folder))
                options += [f"-Dinvite={link}", f"-Ddemo={folder / 'printed'}"]
            if any(case.class_name == JOINS_IN_SPANISH for case in cases):
                link, token = stack.enter_context(spanish.aggregator(folder))
                options += [f"-Dspanish.invite={link}", f"-Dspanish.token={token}"]
            junit.run(cases, folder, *options)

    return once("robolectric", run)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_app(case, results):
    junit.check(case, results)


def test_the_demo(results):
    """The demo installs the app, finishes a round with it, and ends cleanly."""
    calls = adb_calls(results)
    assert (results / "status").read_text() == "0"
    port = "tcp:" + invite_in(calls).partition("127.0.0.1%3A")[2].partition("&")[0]
    assert ["install", "-r", str(APK)] in calls
    assert ["reverse", port, port] in calls
    assert ["shell", f"ime set {KEYBOARD}"] in calls
    assert ["shell", "settings put secure show_ime_with_hard_keyboard 1"] in calls
    assert "word round 1: a sum of 12 devices" in (results / "printed").read_text()
