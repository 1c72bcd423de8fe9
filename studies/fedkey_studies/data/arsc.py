"""Reads Amazon Review Sentiment Classification (Yu et al. 2018), from a folder or a tar archive.

Each domain has three tasks, which call a review positive from two, four and five stars.
"""

import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from fedkey_common.errors import InputError
from fedkey_common.jsonl import DAMAGED, read_lines
from fedkey_studies.data.datasets import Row, find, one_of, tabbed

THRESHOLDS = ("t2", "t4", "t5")
SHOTS = 5
MAX_UNPACKED = 1 << 30  # bytes
_TARGETS, _DOMAINS = "workspace.target.list", "workspace.filtered.list"


class Target(NamedTuple):
    """A task that is learnt from a few examples, its shots, and then scored."""

    support: list[Row]  # the negative shots, then the positive
    dev: list[Row]
    test: list[Row]


class Arsc(NamedTuple):
    """The tasks of each source domain, which are trained on, and of each target domain."""

    sources: dict[str, list[list[Row]]]
    targets: dict[str, list[Target]]


def read_arsc(folder: Path) -> Arsc:
    """Read the data set. A source domain without training files is left out."""
    with _unpacked(find(folder, _TARGETS, "arsc.tar.xz")) as listing:
        home, targets = listing.parent, _names(listing)
        if not targets:
            raise InputError(f"{listing}: names no domain.")
        sources = [domain for domain in _names(home / _DOMAINS) if domain not in targets]
        return Arsc(
            {
                domain: [_rows(home / f"{domain}.{stars}.train") for stars in THRESHOLDS]
                for domain in sources
                if any((home / f"{domain}.{stars}.train").exists() for stars in THRESHOLDS)
            },
            {
                domain: [_target(home, f"{domain}.{stars}") for stars in THRESHOLDS]
                for domain in targets
            },
        )


@contextmanager
def _unpacked(path: Path) -> Iterator[Path]:
    if path.name.lower() == _TARGETS:
        yield path
        return
    with TemporaryDirectory() as folder:
        try:
            with tarfile.open(path) as archive:
                size = 0
                for member in archive:
                    if (size := size + member.size) > MAX_UNPACKED:
                        raise InputError(f"{path}: unpacks to over {MAX_UNPACKED:,} bytes.")
                    archive.extract(member, folder, filter="data")
            yield find(Path(folder), _TARGETS)
        except (tarfile.TarError, *DAMAGED):
            raise InputError(f"{path}: not a whole tar archive of plain files.") from None
        except InputError as error:
            raise InputError(str(error).replace(folder, str(path))) from None


def _names(path: Path) -> list[str]:
    return [line.strip().lower() for _, line in read_lines(path)]


def _rows(path: Path) -> list[Row]:
    labels, cells = {"-1": 0, "1": 1}, tabbed(path, "review", "label")
    rows = [
        Row(" ".join(text.split()), one_of(labels, label, place)) for place, (text, label) in cells
    ]
    if not rows:
        raise InputError(f"{path}: holds no review.")
    return rows


def _target(home: Path, task: str) -> Target:
    support, dev, test = (_rows(home / f"{task}.{split}") for split in ("train", "dev", "test"))
    support.sort(key=lambda row: row.label)
    if [row.label for row in support] != [0] * SHOTS + [1] * SHOTS:
        raise InputError(f"{home / task}.train: must hold {SHOTS} reviews of each label.")
    return Target(support, dev, test)
