"""The operator's build of the app, which the join page offers for download."""

import io
import zipfile
from pathlib import Path

from fedkey_common.errors import InputError
from fedkey_common.files import write_atomically

APK = "fedkey.apk"  # in the data folder
MAX_BYTES = 200_000_000


def publish_apk(path: Path, data: Path) -> None:
    """Copy an APK into the data folder. A download that is under way keeps the earlier file."""
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path}: past the limit of {MAX_BYTES:,} bytes.")
    try:
        zipfile.ZipFile(io.BytesIO(content)).getinfo("AndroidManifest.xml")
    except (zipfile.BadZipFile, KeyError):
        raise InputError(f"{path}: not a whole APK. Build one with `make apk`.") from None
    write_atomically(data / APK, content)
