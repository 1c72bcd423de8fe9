"""`fedkey export`: a bundle as files that other phone apps can load, each tested first."""

import json
import logging
from collections.abc import Callable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from fedkey_common.files import write_atomically
from fedkey_common.run_folder import RunFolder, check_writable
from fedkey_export.phones.onnx_file import onnx_file
from fedkey_export.phones.trial import Step, Trial, float_step, onnx_step, trial
from fedkey_models.bundle import TOKENIZER, WORDS, Bundle
from fedkey_models.format.layout import Task
from fedkey_models.format.validation import check

log = logging.getLogger(__name__)

EMOJI, REPORT = "emoji.json", "export.json"


class Format(NamedTuple):
    write: Callable[[Bundle, Task, int], bytes]
    open: Callable[[bytes], Step]


class Exported(BaseModel):
    """One exported file. Shares are from 0 to 1, or None if the text has no question for it."""

    file: str
    bytes: int
    token_ms: float
    questions: int
    top3: float | None
    float_top3: float | None
    agreement: float | None  # how often its likeliest token or emoji is the float model's

    @property
    def task(self) -> Task:
        return Task(self.file.partition(".")[0])


class Export(BaseModel):
    files: list[Exported]
    executorch: bool  # whether ExecuTorch was installed


def export(
    bundle: Bundle,
    out: Path,
    bits: int,
    overwrite: bool,
    text: Callable[[], Mapping[Task, Sequence[str]]],
) -> Export:
    """Export every task's model. Nothing is written until each file has run in its runtime."""
    RunFolder(out, "export", (REPORT,)).check(overwrite)
    endings = [f"int{n}.{suffix}" for n in (4, 8) for suffix in ("onnx", "pte")]
    earlier_models = [f"{task}.{ending}" for task in Task.known() for ending in endings]
    check_writable(out, (TOKENIZER, WORDS, EMOJI, *earlier_models))
    check(bundle)
    messages, formats = text(), _formats()
    files, found = {name: bundle.files[name] for name in (TOKENIZER, WORDS)}, []
    files[WORDS] += "".join(f"\n{word}" for word in bundle.fleet_words).encode()
    for task in bundle.tasks:
        log.info(f"{task}: scoring the float model")
        exact = trial(bundle, task, float_step(bundle, task), messages[task])
        for suffix, kind in formats.items():
            name = f"{task}.int{bits}.{suffix}"
            log.info(f"{name}: building and scoring")
            files[name] = kind.write(bundle, task, bits)
            tried = trial(bundle, task, kind.open(files[name]), messages[task])
            found.append(_compared(name, len(files[name]), tried, exact))
    result = Export(files=found, executorch="pte" in formats)
    classes = dict(zip(bundle.tokenizer.emoji, bundle.manifest.emoji_prior, strict=True))
    files[EMOJI] = json.dumps(list(classes.items()), ensure_ascii=False).encode()
    files[REPORT] = result.model_dump_json(indent=1).encode()
    out.mkdir(parents=True, exist_ok=True)
    for name in earlier_models:  # they would not fit this tokenizer
        (out / name).unlink(missing_ok=True)
    for name, data in files.items():
        write_atomically(out / name, data)
    return result


def _formats() -> dict[str, Format]:
    formats = {"onnx": Format(onnx_file, onnx_step)}
    if find_spec("executorch"):
        logging.getLogger("torch.utils._pytree").setLevel(logging.ERROR)  # it warns of torchao
        from fedkey_export.phones.executorch_file import executorch_file, executorch_step

        formats["pte"] = Format(executorch_file, executorch_step)
    return formats


def _compared(name: str, size: int, tried: Trial, exact: Trial) -> Exported:
    asked = len(tried.hits)
    return Exported(
        file=name,
        bytes=size,
        token_ms=tried.token_ms,
        questions=asked,
        top3=tried.hits.mean() if asked else None,
        float_top3=exact.hits.mean() if asked else None,
        agreement=(tried.guesses == exact.guesses).mean() if asked else None,
    )
