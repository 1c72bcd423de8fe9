"""Running what the Makefile has built."""

from pathlib import Path

HARNESS = Path(__file__).resolve().parent.parent
RUNTIMES = ("interpreter", "onnxruntime")


def java(classes: str, *arguments: object) -> list[str]:
    """A command, given the name of a class path. The engine gets a modest phone's heap."""
    entries = (HARNESS / "build" / f"{classes}.path").read_text().strip().split(":")
    path = ":".join(str(HARNESS / entry) for entry in entries)
    heap = ["-Xmx192m"] if classes in RUNTIMES else []
    options = ["-XX:+UseSerialGC", "-Dfile.encoding=UTF-8", *heap]
    return ["java", *options, "-cp", path, *map(str, arguments)]
