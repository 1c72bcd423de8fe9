"""The studies of fedkey's own defences."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Annotated

from typer import Option

from fedkey.options import Json, Logs, Model, Overwrite, Workers, reads_logs
from fedkey.study.common import StudyOut, run_and_print, studies_extra
from fedkey_sim.reading import Reading
from fedkey_sim.settings import SimulationSettings

HELP = {
    "privacy": "Measure accuracy against ε, under differential privacy.",
    "poisoning": "Test cheating devices against the aggregator's defences.",
    "leakage": "Measure what an update, a sum and the global model give away.",
    "words": "Measure which new words a ballot finds, and what it gives away.",
}


def command(name: str) -> Callable[..., None]:
    """Return the command of the named study. All these studies take the same options."""

    @reads_logs(deals=True)
    def run(
        reading: Reading,
        logs: Logs = None,
        model: Model = None,
        rounds: Annotated[
            int, Option(min=1, help="Rounds in each run.")
        ] = SimulationSettings.rounds,
        workers: Workers = None,
        out: StudyOut = None,
        overwrite: Overwrite = False,
        as_json: Json = False,
    ) -> None:
        with studies_extra():
            from fedkey_models.bundle import Bundle
            from fedkey_sim.logs import by_user, read_logs
            from fedkey_sim.workers.pool import cores
            from fedkey_studies.defences.trials import Trials

            study = getattr(import_module(f"fedkey_studies.defences.{name}"), name)

        base, users = Bundle.load(model), by_user(read_logs(logs or [], reading))
        identity = {"log": users, "model": base.manifest, "rounds": rounds}
        trials = Trials(users, base, rounds, workers or cores())
        run_and_print(name, partial(study, trials), identity, out, overwrite, as_json, reading)

    return run
