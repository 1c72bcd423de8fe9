"""FedMask as published (Li et al. 2021), beside local training, FedAvg and top-k."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch

from fedkey_common.errors import InputError
from fedkey_studies.models.recurrent import Lstm, in_rows
from fedkey_studies.output.result import Bars, Cell, Result, Table
from fedkey_studies.papers.fedmask.methods import KEPT, Contest, MaskOutcome, MethodOutcome
from fedkey_studies.run import StudyRun

MIN_CHARACTERS, ROW, WIDTH = 2000, 40, 32
PUBLISHED = {
    "Accuracy, %": 58.0,
    "Times less upload than top-k": 3.36,
    "Times less time for inference": 1.23,
}


@dataclass(frozen=True)
class FedMaskStudy:
    speakers: dict[str, str]
    rounds: int
    cohort: int
    units: int
    seed: int

    def __post_init__(self) -> None:
        if len(self._texts) < self.cohort:
            raise InputError(
                f"--cohort is {self.cohort}, but only {len(self._texts)} speakers have "
                f"{MIN_CHARACTERS:,} characters or more."
            )

    def __call__(self, run: StudyRun) -> Result:
        torch.set_num_threads(1)
        symbols = {c: n for n, c in enumerate(sorted(set().union(*self._texts)))}
        rows = [in_rows([symbols[c] for c in text], ROW) for text in self._texts]
        contest = Contest(
            partial(Lstm, len(symbols), WIDTH, self.units, self.units),
            [own[: len(own) * 4 // 5] for own in rows],
            [own[len(own) * 4 // 5 :] for own in rows],
            self.rounds,
            self.cohort,
            self.seed,
        )
        methods: dict[str, Callable[[], MethodOutcome]] = {
            "Local only": contest.local_only,
            "FedAvg": lambda: contest.fedavg(run.folder("FedAvg")),
            "Top-k": lambda: contest.top_k(run.folder("Top-k")),
        }
        others = {name: run.part(name, MethodOutcome, method) for name, method in methods.items()}
        mask = run.part("FedMask", MaskOutcome, lambda: contest.fedmask(run.folder("FedMask")))
        return self._result(others | {"FedMask": mask}, mask)

    @property
    def _texts(self) -> list[str]:
        return [text for text in self.speakers.values() if len(text) >= MIN_CHARACTERS]

    def _result(self, found: dict[str, MethodOutcome], mask: MaskOutcome) -> Result:
        speed = mask.dense.milliseconds / mask.sparse.milliseconds
        ours = [mask.accuracy, found["Top-k"].upload / mask.upload, speed]
        methods: list[list[Cell]] = []
        for name, outcome in found.items():
            run, sizes = (
                mask.sparse if outcome is mask else mask.dense,
                (outcome.upload, outcome.download),
            )
            methods.append(
                [name, outcome.accuracy, *(round(n) for n in sizes), run.weights, run.milliseconds]
            )
        columns = "Accuracy, %", "Bytes up", "Bytes down", "Weights run", "Inference, ms"
        return Result(
            title=f"FedMask: the next character, on {len(self._texts)} speakers' devices",
            tables=[
                Table(title="Methods", columns=["Method", *columns], rows=methods, decimals=2),
                Table(
                    title="FedMask beside Li et al. 2021",
                    columns=["Figure", "Ours", "Published"],
                    rows=[[k, our, PUBLISHED[k]] for k, our in zip(PUBLISHED, ours, strict=True)],
                    decimals=2,
                ),
            ],
            plots=[
                Bars.beside_published(
                    "Next character, on each speaker's last fifth",
                    "Accuracy, %",
                    {name: outcome.accuracy for name, outcome in found.items()},
                    {"FedMask": PUBLISHED["Accuracy, %"]},
                ),
                Bars.beside_published(
                    "What FedMask saves",
                    "Ratio",
                    dict(zip(list(PUBLISHED)[1:], ours[1:], strict=True)),
                    dict(list(PUBLISHED.items())[1:]),
                ),
            ],
            notes=[
                f"Two LSTM layers of {self.units} units; {self.rounds} rounds of {self.cohort} "
                "devices. Bytes are one device's in one round, before any secure sum. "
                f"Top-k sends {KEPT:.0%} of an update and a bit for each place.",
                f"Inference is the processor time for {ROW} characters on one thread. "
                "FedMask runs without its pruned units; the others run the dense model.",
                "FedMask's server compares single masks, so this runs in the clear, and in "
                "simulation only.",
            ],
        )
