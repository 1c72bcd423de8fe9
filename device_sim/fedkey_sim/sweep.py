"""A comparison: one log simulated with several settings and seeds, in one report."""

import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fedkey_common.errors import InputError
from fedkey_common.files import write_atomically
from fedkey_common.run_folder import RunFolder, refuse_if_different
from fedkey_models.bundle import Bundle
from fedkey_sim.reading import AS_IT_IS, Reading
from fedkey_sim.report.metrics import Metrics
from fedkey_sim.report.page import render_sweep
from fedkey_sim.report.sweep_metrics import Sweep, Variant
from fedkey_sim.settings import SimulationSettings
from fedkey_sim.simulation import REPORT, Logs, Simulator, check_out, open_simulator, run_folder

log = logging.getLogger(__name__)

COMPARISON = "comparison.json"


def compare(
    logs: Logs,
    out: Path | str,
    base: Bundle,
    variants: Mapping[str, SimulationSettings],
    seeds: Sequence[int],
    workers: int | None = None,
    overwrite: bool = False,
    reading: Reading = AS_IT_IS,
    ray: str | None = None,
) -> Sweep:
    """Run each variant with each seed. `out/NAME-seedN` holds what `simulate` would write.

    An interrupted comparison may be resumed with other variants and seeds. Only the runs that have
    already trained must keep their settings.
    """
    out = Path(out)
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
    with (
        open_simulator(logs, base, each.values(), workers, reading, ray) as simulator,
        folder.claim({"comparison": True}, overwrite) as work,
    ):
        for name, settings in each.items():
            _refuse_if_changed(simulator.identity(settings), out / name, work)
        found = {
            name: _run(simulator, settings, out / name, work) for name, settings in each.items()
        }
        sweep = Sweep(
            variants={
                name: Variant(runs={run: found[run] for run in own}) for name, own in runs.items()
            }
        )
        write_atomically(out / COMPARISON, sweep.model_dump_json(indent=1).encode())
        write_atomically(out / REPORT, render_sweep(sweep).encode())
    return sweep


def _refuse_if_changed(identity: dict[str, Any], out: Path, work: Path) -> None:
    """Refuse to replace a run of this comparison that has trained with other settings."""
    done, begun = _records(out, work)
    if done.exists():
        refuse_if_different(out.parent, json.loads(begun.read_bytes()), identity)
    elif _resumes(out, begun):
        run_folder(out).check(overwrite=False, options=identity)


def _run(simulator: Simulator, settings: SimulationSettings, out: Path, work: Path) -> Metrics:
    """Return a run's metrics. A run that finished before an interruption is not repeated."""
    done, begun = _records(out, work)
    if not done.exists():
        log.info(out.name)
        resumes = _resumes(out, begun)
        write_atomically(begun, json.dumps(simulator.identity(settings)).encode())
        metrics = simulator.run(settings, out, overwrite=not resumes)
        write_atomically(done, metrics.model_dump_json().encode())
    return Metrics.model_validate_json(done.read_bytes())


def _records(out: Path, work: Path) -> tuple[Path, Path]:
    """Return the files that hold a run's metrics, once it is done, and its identity."""
    return work / f"{out.name}.json", work / f"{out.name}.begun"


def _resumes(out: Path, begun: Path) -> bool:
    return begun.exists() and run_folder(out).check(overwrite=True).exists()
