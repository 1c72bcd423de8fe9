"""Running the harness's tools and Java tests."""

import os
import re
import subprocess

import pytest

from fedkey_android.jvm import HARNESS, java

ROBOLECTRIC = (
    "-XX:TieredStopAtLevel=1",
    "-Drobolectric.offline=true",
    f"-Drobolectric.dependency.dir={HARNESS / 'build' / 'lib'}",
    "--add-opens=java.base/java.io=ALL-UNNAMED",
    "--add-opens=java.base/jdk.internal.access=ALL-UNNAMED",
)


def needs(missing):
    if missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"the Android tests need {missing}")


def output(*command):
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", cwd=HARNESS)
    said = re.sub(r"\tat (org.junit|org.robolectric|java.base).*\n", "", done.stdout + done.stderr)
    assert done.returncode == 0, said
    return done.stdout


def tools(question):
    return output(HARNESS / "tools.sh", question).strip()


def classes_in(folder):
    root = HARNESS / folder
    return [".".join(it.relative_to(root).with_suffix("").parts) for it in root.rglob("*Test.java")]


def junit(path, classes, *options):
    said = output(*java(path, *options, "org.junit.runner.JUnitCore", *sorted(classes)))
    assert re.search(r"OK \([1-9]", said), said
