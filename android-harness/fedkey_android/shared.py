"""Writes what the Java engine takes from Python.

    python -m fedkey_android.shared RESOURCES SOURCE [BUNDLE]

RESOURCES is a folder for the base bundle, the language packs, the data tables and their notices.
SOURCE is the path of Constants.java. BUNDLE takes the place of the English base bundle.
"""

import shutil
import sys
from pathlib import Path

from fedkey_android.constants import CONSTANTS
from fedkey_android.constants.java_source import render
from fedkey_android.resources.emoji_catalogue import emoji_catalogue
from fedkey_android.resources.languages import language_resources
from fedkey_common.errors import InputError
from fedkey_models.bundle import Bundle

NOTICES = Path(__file__).parents[2] / "licenses"


def write(resources: Path, source: Path, bundle: Path | None = None) -> None:
    Bundle.load(bundle).save(resources / "base")
    source.parent.mkdir(parents=True, exist_ok=True)
    java, tables = render(CONSTANTS)
    tables["emoji_catalogue.tsv"] = emoji_catalogue()
    for name, table in (tables | language_resources()).items():
        (resources / name).parent.mkdir(exist_ok=True)
        (resources / name).write_text(table, "utf-8")
    shutil.copytree(NOTICES, resources / "licenses", dirs_exist_ok=True)
    # An unchanged file keeps its time, so that make does not compile the engine again.
    if not source.exists() or source.read_text() != java:
        source.write_text(java)


if __name__ == "__main__":
    try:
        write(*map(Path, sys.argv[1:]))
    except InputError as error:
        sys.exit(f"fedkey: {error}")
