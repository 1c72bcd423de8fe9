"""A study's command, in this process."""

from typer.testing import CliRunner

from fedkey.main import app
from fedkey_studies.result import Result


def study(*arguments):
    done = CliRunner().invoke(
        app, ["study", *map(str, arguments), "--json"], catch_exceptions=False
    )
    assert done.exit_code == 0, done.output
    return Result.model_validate_json(done.stdout)
