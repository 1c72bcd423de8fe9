"""Tiny Shakespeare (assembled by Andrej Karpathy): what each speaker says."""

from collections import defaultdict
from pathlib import Path
from unicodedata import normalize

from fedkey_common.errors import InputError
from fedkey_common.jsonl import read_lines
from fedkey_studies.data.datasets import find


def read_speakers(data: Path) -> dict[str, str]:
    """Return each speaker's text, with the most talkative speaker first.

    A speech begins after an empty line, with "NAME:" on a line of its own.
    """
    path = find(data, "input.txt", "tinyshakespeare.txt")
    said: dict[str, list[str]] = defaultdict(list)
    speaker, last = None, -1
    for number, spaced in read_lines(path):
        line = normalize("NFKC", spaced).strip()
        if line.endswith(":") and (speaker is None or number > last + 1):
            speaker = line.removesuffix(":").strip().casefold()
        elif speaker is not None:
            said[speaker].append(line + "\n")
        last = number
    if not said:
        raise InputError(f'{path}: holds no speech. Each begins with a line like "ROMEO:".')
    texts = {speaker: "".join(lines) for speaker, lines in said.items()}
    return dict(sorted(texts.items(), key=lambda pair: (-len(pair[1]), pair[0])))
