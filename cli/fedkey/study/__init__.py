"""The studies."""

import typer

study = typer.Typer(
    no_args_is_help=True, help="Reproduce a published system, or measure a defence."
)
