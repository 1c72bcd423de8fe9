"""A study's command, in this process."""

from typer.testing import CliRunner

from fedkey.main import app
from fedkey_sim.workers.pool import Pool
from fedkey_studies.output.result import Result


def study(*arguments):
    done = CliRunner().invoke(
        app, ["study", *map(str, arguments), "--json"], catch_exceptions=False
    )
    assert done.exit_code == 0, done.output
    return Result.model_validate_json(done.stdout)


def in_process_pool(size, make):
    """A pool whose worker is this process, which spares a test the start of another."""
    return Pool(0, make)
