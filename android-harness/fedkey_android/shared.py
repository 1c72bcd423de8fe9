"""Writes what the Java engine takes from Python: python -m fedkey_android.shared RESOURCES SOURCE

RESOURCES is a folder for the base bundle, the language packs and the data tables.
SOURCE is the path of Constants.java.
"""

import sys
from pathlib import Path

from fedkey_android.constants import CONSTANTS
from fedkey_android.java_source import render
from fedkey_android.languages import language_resources
from fedkey_models.bundle import Bundle


def write(resources: Path, source: Path) -> None:
    Bundle.load().save(resources / "base")
    java, tables = render(CONSTANTS)
    for name, table in (tables | language_resources()).items():
        (resources / name).parent.mkdir(exist_ok=True)
        (resources / name).write_text(table)
    # An unchanged file keeps its time, so that make does not compile the engine again.
    if not source.exists() or source.read_text() != java:
        source.write_text(java)


if __name__ == "__main__":
    write(*map(Path, sys.argv[1:]))
