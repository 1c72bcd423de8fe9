"""Joins an APK's parts: python -m fedkey_android.package OUT RESOURCES.APK FILE_OR_FOLDER..."""

import shutil
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile


def package(out: Path, resources: Path, *parts: Path) -> None:
    """By appending, which leaves resources.arsc uncompressed, as Android 11 demands."""
    shutil.copyfile(resources, out)
    with ZipFile(out, "a", ZIP_DEFLATED, strict_timestamps=False) as apk:
        for part in parts:
            for file in filter(Path.is_file, [part, *sorted(part.rglob("*"))]):
                apk.write(file, file.relative_to(part.parent))


if __name__ == "__main__":
    package(*map(Path, sys.argv[1:]))
