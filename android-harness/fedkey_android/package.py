"""Joins an APK's parts: python -m fedkey_android.package OUT RESOURCES.APK FILE_OR_FOLDER..."""

import shutil
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile


def package(out: Path, resources: Path, *parts: Path) -> None:
    """Append the parts to a copy of `resources`. Android 11 needs resources.arsc uncompressed."""
    shutil.copyfile(resources, out)
    with ZipFile(out, "a", ZIP_DEFLATED, strict_timestamps=False) as apk:
        for part in parts:
            for file in filter(Path.is_file, [part, *sorted(part.rglob("*"))]):
                apk.write(file, file.relative_to(part.parent))


if __name__ == "__main__":
    package(*map(Path, sys.argv[1:]))
