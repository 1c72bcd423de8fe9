"""The studies."""

import typer

from fedkey.study import bits, defences, language

study = typer.Typer(
    no_args_is_help=True, help="Reproduce a published system, or measure a defence."
)
study.command()(bits.bits)
study.command()(language.fedmask)
study.command()(language.lstm)
study.command()(language.cifg)
study.command()(language.lifelong)
for name, summary in defences.HELP.items():
    study.command(name, help=summary)(defences.command(name))
