"""Finds what the Makefile has built, and runs its Java classes."""

from pathlib import Path

HARNESS = Path(__file__).resolve().parent.parent
APK = HARNESS / "build" / "fedkey.apk"
RUNTIMES = ("interpreter", "onnxruntime")


def java(classes: str, *arguments: object) -> list[str]:
    """Return a `java` command with the class path in `build/{classes}.path`.

    The engine gets only as much heap as a modest phone would give it.
    """
    entries = (HARNESS / "build" / f"{classes}.path").read_text().strip().split(":")
    path = ":".join(str(HARNESS / entry) for entry in entries)
    heap = ["-Xmx192m"] if classes in RUNTIMES else []
    options = ["-XX:+UseSerialGC", "-Dfile.encoding=UTF-8", *heap]
    return ["java", *options, "-cp", path, *map(str, arguments)]
