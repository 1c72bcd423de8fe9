"""A study's command, in this process."""

from typer.testing import CliRunner

from fedkey.main import app
from fedkey_studies.output.result import Result


def study(*arguments):
    done = CliRunner().invoke(
        app, ["study", *map(str, arguments), "--json"], catch_exceptions=False
    )
    assert done.exit_code == 0, done.output
    return Result.model_validate_json(done.stdout)


class OneWorker:
    """A pool whose worker is this process, which spares a test the start of another."""

    size = 1

    def __init__(self, size, make):
        self._worker = make()

    def call(self, method, arguments):
        return [getattr(self._worker, method)(*given) for given in arguments]

    def call_all(self, method, *arguments):
        return self.call(method, [arguments])

    def close(self):
        del self._worker
