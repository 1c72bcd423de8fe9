"""What `comparison.json` holds."""

from statistics import fmean

from pydantic import BaseModel, computed_field

from fedkey_models.format.layout import Task
from fedkey_sim.report.metrics import Metrics


class OverSeeds(BaseModel):
    """Of the last releases. Shares from 0 to 1."""

    top3: float
    gain: float
    least_gain: float
    most_gain: float


class Variant(BaseModel):
    runs: dict[str, Metrics]  # one for each seed, by folder

    @computed_field  # type: ignore[prop-decorator]
    @property
    def scores(self) -> dict[Task, OverSeeds]:
        """Without a task that had nothing to score."""
        scores = {}
        for task in Task:
            if found := [it for run in self.runs.values() if (it := getattr(run.after, task))]:
                gains, top3 = [it.gain for it in found], fmean(it.top3 for it in found)
                scores[task] = OverSeeds(
                    top3=top3, gain=fmean(gains), least_gain=min(gains), most_gain=max(gains)
                )
        return scores

    @property
    def upload(self) -> float | None:
        """Bytes of one device in a next-word round."""
        runs = [run.tasks[Task.WORD] for run in self.runs.values()]
        sizes = [run.upload for run in runs if run.traffic.devices]
        return fmean(sizes) if sizes else None

    def curve(self, task: Task) -> list[tuple[int, float]]:
        """Mean top-3 of the models in training, after the rounds that every seed has scored."""
        curves = [
            {it.round: it.accuracy.top3 for it in run.tasks[task].curve}
            for run in self.runs.values()
            if task in run.tasks
        ]
        shared = [n for n in (curves[0] if curves else ()) if all(n in it for it in curves)]
        return [(n, fmean(it[n] for it in curves)) for n in shared]


class Sweep(BaseModel):
    format: int = 1
    variants: dict[str, Variant]

    @property
    def runs(self) -> dict[str, Metrics]:
        return {name: run for it in self.variants.values() for name, run in it.runs.items()}

    @property
    def first(self) -> Metrics:
        """For what all runs have in common."""
        return next(iter(self.runs.values()))
