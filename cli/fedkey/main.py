"""The `fedkey` program: its commands, its progress lines and its exit statuses."""

import logging
import os
import signal
import sys
import traceback
from importlib.metadata import version
from typing import Annotated

import typer

from fedkey import export, logs, personal, pretrain, serve, simulate, suggest
from fedkey.admin import admin
from fedkey.bench import bench
from fedkey.device import device
from fedkey.eval import evaluate
from fedkey.study import study
from fedkey_common.errors import InputError

# Typer's own tracebacks can show local variables, which may hold typed text.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(simulate.simulate)
app.command()(suggest.suggest)
app.add_typer(personal.personal, name="personal")
app.command("eval")(evaluate)
app.command()(logs.logs)
app.command()(serve.serve)
app.add_typer(admin, name="admin")
app.command()(device)
app.command()(pretrain.pretrain)
app.command()(export.export)
app.add_typer(study, name="study")
app.add_typer(bench, name="bench")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"fedkey {version('fedkey')}")
        raise typer.Exit


@app.callback()
def options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A keyboard that learns from everyone's typing, while nobody's typing leaves their phone."""


def main() -> None:
    """Run the command line. Bad input ends it with a one-line message and exit status 2."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    for package in ("device", "models", "export", "sim", "studies", "bench", "common"):
        logging.getLogger(f"fedkey_{package}").setLevel(logging.INFO)
    # SIGTERM then cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(prog_name="fedkey")
    except InputError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except Exception as error:
        sys.exit(_crash_report(error))


def _crash_report(error: Exception) -> str:
    """Return a traceback without the error's message, which may quote typed text."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    detail = error if isinstance(error, ImportError) else "(not shown: it may quote typed text)"
    return f"Traceback (most recent call last):\n{frames}{type(error).__name__}: {detail}"


def _fail(message: str) -> None:
    print(f"fedkey: {message}", file=sys.stderr)
    sys.exit(2)
