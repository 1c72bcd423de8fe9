"""Lists the files in folders and archives, and refuses archives that unpack to too much data."""

import gzip
import lzma
import mimetypes
import os
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from tempfile import NamedTemporaryFile
from typing import IO, Any

from fedkey_common.errors import InputError
from fedkey_common.jsonl import DAMAGED
from fedkey_sim.logs.sources import LogSource, Opener

MAX_UNPACKED = 16 * 10**9  # bytes
MAX_RATIO = 500  # of the unpacked size to the archive's own size
ALWAYS_ALLOWED = 100 * 10**6  # bytes, whatever the ratio
MAX_NESTING = 4
CHUNK = 1 << 20

_PACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\0": lzma.open,
}
_ZIP = (b"PK\3\4", b"PK\5\6")
_OFFICE_PARTS = {"[Content_Types].xml", "mimetype"}


class _Allowance:
    """The bytes that one file on disk, with any archives inside it, may still unpack to."""

    def __init__(self, limit: int) -> None:
        self._limit = self._left = min(limit, MAX_UNPACKED)

    def take(self, size: int, source: LogSource) -> None:
        self._left -= size
        if self._left < 0:
            raise InputError(
                f"{source.name}: unpacks to more than its limit of {self._limit / 1e6:,.0f} MB "
                f"({MAX_RATIO} times the archive's size, from {ALWAYS_ALLOWED / 1e6:.0f} MB to "
                f"{MAX_UNPACKED / 1e9:.0f} GB). If you trust it, unpack it yourself."
            )


def check_exists(path: Path) -> None:
    if not (path.is_file() or path.is_fifo() or path.is_dir()):
        cause = "not a file or a folder" if path.exists() else "No such file or directory"
        raise InputError(f"{path}: {cause}.")


def sources(path: Path, encoding: str) -> Iterator[LogSource]:
    """Yield every file under the path. A file can be opened only until the next one is yielded."""
    in_folder = path.is_dir()
    for file in _files_under(path) if in_folder else [path]:
        source = LogSource(str(file), _opener(file), encoding, named=not in_folder)
        check_exists(file)
        with _on_disk(source, file.is_file()) as copy:
            with copy.open() as stream:
                size = stream.seek(0, os.SEEK_END)
            yield from _unpack(copy, _Allowance(max(ALWAYS_ALLOWED, MAX_RATIO * size)), 0)


def is_ignored(source: LogSource) -> bool:
    """Return whether the name marks a file as media or hidden. Exports hold gigabytes of media."""
    path = PurePath(source.name)
    kind = mimetypes.guess_type(f"file{path.suffix}")[0] or ""
    return not source.named and (
        kind.startswith(("image", "audio", "video")) or path.name.startswith(".")
    )


def _opener(path: Path) -> Opener:
    return lambda: path.open("rb")


def _order(name: object) -> tuple[int, str]:
    """Return a sort key that puts outer files first: Slack's users must precede its channels."""
    return len(PurePath(str(name)).parts), str(name)


def _files_under(folder: Path) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise error

    files, seen = [], {folder.resolve()}
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        targets = {Path(parent, n).resolve(): n for n in sorted(folders) if not n.startswith(".")}
        folders[:] = [name for target, name in targets.items() if target not in seen]
        seen.update(targets)
        files += [Path(parent, name) for name in names]
    return sorted(filter(Path.is_file, files), key=_order)


def _unpack(source: LogSource, allowance: _Allowance, depth: int) -> Iterator[LogSource]:
    """Yield the files inside an archive, or the source itself if it is not an archive."""
    if depth > MAX_NESTING:
        raise InputError(f"{source.name}: past the limit of {MAX_NESTING} archives in one another.")
    with refusing_damage(source):
        start = b"" if is_ignored(source) else source.start(512)
        packer = next((p for magic, p in _PACKERS.items() if start.startswith(magic)), None)
        if packer:
            inner = replace(source, open=partial(_through, packer, source.open))
            # Neither format states its size reliably. Measuring it also finds damage early.
            with inner.open() as stream:
                while chunk := stream.read(CHUNK):
                    allowance.take(len(chunk), source)
            yield from _unpack(inner, allowance, depth + 1)
        elif start.startswith(_ZIP) or start[257:263] in (b"ustar\0", b"ustar "):
            with _on_disk(source, depth == 0) as copy, copy.open() as stream:
                listing = _in_zip if start.startswith(_ZIP) else _in_tar
                members = [
                    (LogSource(f"{source.name}/{name}", opener, source.encoding, named=False), size)
                    for name, size, opener in listing(stream, source)
                ]
                allowance.take(sum(size for m, size in members if not is_ignored(m)), source)
                for member, _ in sorted(members, key=lambda pair: _order(pair[0].name)):
                    yield from _unpack(member, allowance, depth + 1)
                if not members:
                    yield source
        else:
            yield source


def _in_zip(stream: IO[bytes], source: LogSource) -> list[tuple[str, int, Opener]]:
    archive = zipfile.ZipFile(stream)
    files = [info for info in archive.infolist() if not info.is_dir()]
    if _OFFICE_PARTS.intersection(archive.namelist()):
        return []
    if any(info.flag_bits & 1 for info in files):
        raise InputError(f"{source.name}: locked with a password. Unpack it first.")
    if any(info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for info in files):
        # zipfile unpacks the other methods with no bound on memory.
        raise InputError(f"{source.name}: packed by another method than deflate. Unpack it first.")
    return [(info.filename, info.file_size, partial(archive.open, info)) for info in files]


def _in_tar(stream: IO[bytes], _: LogSource) -> list[tuple[str, int, Opener]]:
    archive = tarfile.TarFile(fileobj=stream)
    extract: Callable[..., Any] = archive.extractfile
    return [(info.name, info.size, partial(extract, info)) for info in archive if info.isfile()]


@contextmanager
def refusing_damage(source: LogSource) -> Iterator[None]:
    """Turn the errors that a damaged archive raises into an InputError that names the file."""
    try:
        yield
    except (*DAMAGED, zipfile.BadZipFile, tarfile.TarError, NotImplementedError, UnicodeError):
        raise InputError(f"{source.name}: the archive is damaged or cut short.") from None


@contextmanager
def _through(packer: Callable[[IO[bytes]], Any], opener: Opener) -> Iterator[IO[bytes]]:
    with opener() as packed, packer(packed) as stream:
        yield stream


@contextmanager
def _on_disk(source: LogSource, already: bool) -> Iterator[LogSource]:
    """Yield the source as a file on disk, by copying it unless it `already` is one.

    A pipe cannot be read twice, and an archive inside another cannot be read out of order.
    """
    if already:
        yield source
        return
    allowance = _Allowance(MAX_UNPACKED)
    with NamedTemporaryFile() as copy:
        with source.open() as stream:
            while chunk := stream.read(CHUNK):
                allowance.take(copy.write(chunk), source)
        copy.flush()
        yield replace(source, open=_opener(Path(copy.name)))
