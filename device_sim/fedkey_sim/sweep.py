"""A comparison: one log simulated with several settings and seeds, in one report."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from fedkey_common.errors import InputError
from fedkey_common.files import write_atomically
from fedkey_common.run_folder import RunFolder
from fedkey_models.bundle import Bundle
from fedkey_sim.reading import AS_IT_IS, Reading
from fedkey_sim.report.metrics import Metrics
from fedkey_sim.report.page import render_sweep
from fedkey_sim.report.sweep_metrics import Sweep, Variant
from fedkey_sim.settings import SimulationSettings
from fedkey_sim.simulation import REPORT, Simulator, check_out, open_simulator, run_folder

log = logging.getLogger(__name__)

COMPARISON = "comparison.json"


def compare(
    logs: Sequence[Path],
    out: Path,
    base: Bundle,
    variants: Mapping[str, SimulationSettings],
    seeds: Sequence[int],
    workers: int,
    overwrite: bool = False,
    reading: Reading = AS_IT_IS,
    ray: str | None = None,
) -> Sweep:
    """Run each variant with each seed. `out/NAME-seedN` holds what `simulate` would write."""
    if not variants or not seeds or any(Path(name).name != name for name in variants):
        raise InputError("a comparison needs seeds, and variants whose names can be folder names.")
    folder = RunFolder(out, "simulate", (COMPARISON, REPORT))
    folder.check(overwrite)
    runs = {
        name: {f"{name}-seed{seed}": replace(settings, seed=seed) for seed in seeds}
        for name, settings in variants.items()
    }
    each = {name: settings for own in runs.values() for name, settings in own.items()}
    for name in each:
        check_out(out / name, base, overwrite=True)
    with open_simulator(logs, base, each.values(), workers, reading, ray) as simulator:
        identity = {name: simulator.identity(settings) for name, settings in each.items()}
        with folder.claim({"runs": identity}, overwrite) as work:
            found = {
                name: _run(simulator, settings, out / name, work) for name, settings in each.items()
            }
            sweep = Sweep(
                variants={
                    name: Variant(runs={run: found[run] for run in own})
                    for name, own in runs.items()
                }
            )
            write_atomically(out / COMPARISON, sweep.model_dump_json(indent=1).encode())
            write_atomically(out / REPORT, render_sweep(sweep).encode())
    return sweep


def _run(simulator: Simulator, settings: SimulationSettings, out: Path, work: Path) -> Metrics:
    """Return a run's metrics. A run that finished before an interruption is not repeated."""
    done, begun = work / f"{out.name}.json", work / f"{out.name}.begun"
    if not done.exists():
        log.info(out.name)
        resumes = begun.exists() and run_folder(out).check(overwrite=True).exists()
        begun.touch()
        metrics = simulator.run(settings, out, overwrite=not resumes)
        write_atomically(done, metrics.model_dump_json().encode())
    return Metrics.model_validate_json(done.read_bytes())
