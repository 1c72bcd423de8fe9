"""`fedkey study`, which has a command for each study."""

import typer

from fedkey.study import bits, classifiers, defences, language
from fedkey.study.common import checking_out

study = typer.Typer(
    no_args_is_help=True, help="Reproduce a published system, or measure a defence."
)
for command in (
    bits.bits,
    language.cifg,
    classifiers.emoji,
    language.fedmask,
    language.lstm,
    classifiers.few_shot,
    classifiers.zero_shot,
    classifiers.spam,
    language.lifelong,
    classifiers.weak_dp,
):
    name = command.__name__.replace("_", "-")
    study.command(name)(checking_out(name, command))
for name, summary in defences.HELP.items():
    study.command(name, help=summary)(checking_out(name, defences.command(name)))
