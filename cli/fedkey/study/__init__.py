"""The studies."""

import typer

from fedkey.study import bits, classifiers, defences, language

study = typer.Typer(
    no_args_is_help=True, help="Reproduce a published system, or measure a defence."
)
study.command()(bits.bits)
study.command()(language.cifg)
study.command()(classifiers.emoji)
study.command()(language.fedmask)
study.command()(language.lstm)
study.command()(classifiers.few_shot)
study.command()(classifiers.zero_shot)
study.command()(classifiers.spam)
study.command()(language.lifelong)
study.command()(classifiers.weak_dp)
for name, summary in defences.HELP.items():
    study.command(name, help=summary)(defences.command(name))
