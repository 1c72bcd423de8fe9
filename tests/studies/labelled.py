"""Made-up data sets in their published forms. A word in each text gives its label away."""

import json
import lzma
import random

FILLER = "we went there today and it was rather more than they said".split()  # noqa: SIM905
MOODS = ("awful", "lovely")


def texts(count, cues=MOODS, seed=0):
    rng = random.Random(seed)
    labels = (n % len(cues) for n in range(count))
    return [(" ".join([*rng.choices(FILLER, k=5), cues[it]]), it) for it in labels]


def write_lines(path, lines, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    data = "".join(f"{line}\n" for line in lines).encode(encoding)
    path.write_bytes(lzma.compress(data, preset=0) if path.suffix == ".xz" else data)
    return path.parent


def write_jsonl(path, rows):
    return write_lines(path, map(json.dumps, rows))


def write_arsc(folder):
    sources, targets = ["baby", "beauty", "toys"], ["books", "dvd"]
    emphatic = [" ".join([it] * 6) for it in MOODS]
    write_lines(folder / "workspace.filtered.list", [*sources, "music", *targets])
    write_lines(folder / "workspace.target.list", targets)
    for domain in sources + targets:
        for task in (f"{domain}.{it}" for it in ("t2", "t4", "t5")):
            for split in ("train", "dev", "test"):
                rows = texts(20 if domain in sources else 10, emphatic, seed=task + split)
                write_lines(folder / f"{task}.{split}", (f"{t}\t{2 * n - 1}" for t, n in rows))
    return folder
