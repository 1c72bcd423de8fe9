"""The schema of `comparison.json`."""

from statistics import fmean

from pydantic import BaseModel, computed_field

from fedkey_models.format.layout import Task
from fedkey_sim.report.metrics import Metrics


class OverSeeds(BaseModel):
    """The last release's top-3 and gain, from 0 to 1, as means over the seeds."""

    top3: float
    gain: float
    least_gain: float
    most_gain: float


class Variant(BaseModel):
    runs: dict[str, Metrics]  # one for each seed, by folder

    @computed_field  # type: ignore[prop-decorator]
    @property
    def scores(self) -> dict[Task, OverSeeds]:
        """The scores of each task that had anything to score."""
        scores = {}
        runs = [run.after.accuracies for run in self.runs.values()]
        for task in runs[0]:
            if found := [score for run in runs if (score := run[task])]:
                gains, top3 = (
                    [score.gain or 0 for score in found],
                    fmean(score.top3 for score in found),
                )
                scores[task] = OverSeeds(
                    top3=top3, gain=fmean(gains), least_gain=min(gains), most_gain=max(gains)
                )
        return scores

    def upload(self, task: Task) -> float | None:
        """Return the mean bytes that one device uploads in one of the task's rounds."""
        runs = [run.tasks[task] for run in self.runs.values() if task in run.tasks]
        sizes = [run.upload for run in runs if run.traffic.devices]
        return fmean(sizes) if sizes else None

    def perplexity(self, task: Task) -> float | None:
        """Return the mean perplexity of the models after their last round, released or not."""
        curves = (run.tasks[task].curve for run in self.runs.values() if task in run.tasks)
        found = [last for curve in curves if curve and (last := curve[-1].perplexity)]
        return fmean(found) if found else None

    def curve(self, task: Task) -> list[tuple[int, float]]:
        """Return the mean top-3 in training, after each round that every seed has scored."""
        curves = [
            {point.round: point.accuracy.top3 for point in run.tasks[task].curve}
            for run in self.runs.values()
            if task in run.tasks
        ]
        shared = [n for n in (curves[0] if curves else ()) if all(n in curve for curve in curves)]
        return [(n, fmean(curve[n] for curve in curves)) for n in shared]


class Sweep(BaseModel):
    format: int = 1
    variants: dict[str, Variant]

    @property
    def runs(self) -> dict[str, Metrics]:
        return {
            name: run for variant in self.variants.values() for name, run in variant.runs.items()
        }

    @property
    def first(self) -> Metrics:
        """The first run, from which the facts that all runs share are read."""
        return next(iter(self.runs.values()))
