"""Shows each JUnit test to pytest as a test of its own, while one JVM runs them all.

The tests' names are read from the Java source, so collecting them needs no JDK. The first of them
that pytest runs starts a JVM for all that are selected, and each then looks up its own result.
Under pytest-xdist the workers share the results' folder, and only one of them starts the JVM.
"""

import re
import subprocess
from typing import NamedTuple

import pytest

from fedkey_android.jvm import HARNESS, java

TEST = re.compile(r"^ *@Test\b.*?\bvoid (\w+)\(", re.MULTILINE | re.DOTALL)
FRAMEWORK_FRAME = re.compile(r"\tat (org\.junit|org\.robolectric|java\.base|\S+NamedTests).*\n")
OUTPUT, FAILED = "output.txt", "failed"


class Case(NamedTuple):
    """One test method, on one of the class paths that the Makefile writes."""

    class_path: str
    package: str
    class_name: str
    method: str

    @property
    def java_name(self):
        return f"{self.package}.{self.class_name}.{self.method}"

    def __str__(self):
        return f"{self.class_path}-{self.class_name}.{self.method}"


def cases_in(folder, class_path, files="*Test.java"):
    """Return a case for each @Test method in these files under a folder of the harness."""
    root, cases = HARNESS / folder, []
    for source in sorted(root.rglob(files)):
        methods = TEST.findall(source.read_text("utf-8"))
        assert methods, f"{source} has no @Test method"
        package = ".".join(source.parent.relative_to(root).parts)
        cases += [Case(class_path, package, source.stem, method) for method in methods]
    return cases


def selected(session, class_path):
    """Return the cases on a class path that this run of pytest includes."""
    given = (item.callspec.params for item in session.items if hasattr(item, "callspec"))
    cases = [params["case"] for params in given if isinstance(params.get("case"), Case)]
    return [case for case in cases if case.class_path == class_path]


def run(cases, folder, *options):
    """Run cases of one class path in one JVM, which writes their results into the folder."""
    names = dict.fromkeys(case.java_name for case in cases)
    command = java(cases[0].class_path, *options, "org.fedkey.engine.NamedTests", folder, *names)
    with (folder / OUTPUT).open("w") as output:
        if subprocess.run(command, stdout=output, stderr=output, cwd=HARNESS).returncode:
            (folder / FAILED).touch()


def check(case, folder):
    """Fail with the case's own Java failure, or with the JVM's output if it never finished."""
    result = folder / case.java_name
    if not result.exists() or (folder / f"{case.java_name}.running").exists():
        _fail("The test did not finish. The JVM's output:\n" + _read(folder / OUTPUT))
    if failure := _read(result):
        _fail(failure)
    if (folder / FAILED).exists():
        _fail("The JVM failed outside this test. Its output:\n" + _read(folder / OUTPUT))


def _read(path):
    return path.read_text("utf-8", errors="replace")


def _fail(message):
    pytest.fail(FRAMEWORK_FRAME.sub("", message), pytrace=False)
