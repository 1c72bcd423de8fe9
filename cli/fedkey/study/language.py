"""The studies of language models."""

from pathlib import Path
from typing import Annotated

from typer import Option

from fedkey.options import Json, Logs, Model, Overwrite, reads_logs
from fedkey.study.common import DataSet, StudyOut, run_and_print, studies_extra
from fedkey_common.errors import InputError
from fedkey_protocol.rule_name import RuleName
from fedkey_sim.reading import Reading

STUDYING = "class classes major semester school college study studying finals homework professor"
FILMS_AND_MUSIC = (
    "movie movies film films show shows watch watched music song songs band book books"
)

Rounds = Annotated[int, Option(min=1, help="Rounds of federated training.")]
Units = Annotated[int, Option(min=4, help="Units in each of the LSTM's two layers.")]
Seed = Annotated[int, Option(min=0, help="The seed of the random choices.")]


def fedmask(
    data: DataSet,
    rounds: Rounds = 100,
    cohort: Annotated[int, Option(min=2, help="Devices in a round.")] = 12,
    units: Units = 128,
    method: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Run only local, fedavg, top-k, fedpm or fedmask. Repeat it for several.",
            show_default="all",
        ),
    ] = None,
    validate: Annotated[
        bool, Option("--validate", help="Score a validation split, for choosing settings.")
    ] = False,
    seed: Seed = 0,
    out: StudyOut = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Run FedMask as published on Tiny Shakespeare, for accuracy, bytes and inference time."""
    with studies_extra():
        from fedkey_studies.data.shakespeare import read_speakers
        from fedkey_studies.papers.fedmask import FedMaskStudy

    methods = tuple(name.lower() for name in method or ())
    study = FedMaskStudy(read_speakers(data), rounds, cohort, units, seed, methods, validate)
    run_and_print("fedmask", study, vars(study), out, overwrite, as_json)


def lstm(
    data: DataSet,
    words: Annotated[int, Option(min=40, help="Words that each client trains on.")] = 1000,
    rounds: Rounds = 40,
    units: Units = 128,
    seed: Seed = 0,
    out: StudyOut = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train a next-word LSTM on Tiny Shakespeare, with three clients that sign in over TLS."""
    with studies_extra():
        from fedkey_studies.data.shakespeare import read_speakers
        from fedkey_studies.papers.lstm.study import LstmStudy

    study = LstmStudy(read_speakers(data), words, rounds, units, seed)
    run_and_print("lstm", study, vars(study), out, overwrite, as_json)


@reads_logs(deals=True)
def cifg(
    reading: Reading,
    logs: Logs = None,
    data: Annotated[
        list[Path] | None,
        Option(metavar="DIR", help="The bundle's public text, for the n-gram to read too."),
    ] = None,
    model: Model = None,
    rounds: Rounds = 30,
    rule: Annotated[RuleName, Option(help="The learning rule.")] = RuleName.SIGNED,
    seed: Seed = 0,
    out: StudyOut = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Compare an n-gram, a central CIFG and a federated CIFG on the benchmark."""
    with studies_extra():
        from fedkey_models.bundle import Bundle
        from fedkey_models.corpus import find_files, read_source
        from fedkey_sim.logs import by_user, read_logs
        from fedkey_studies.papers.cifg import CifgStudy

    base, entries = Bundle.load(model), read_logs(logs or [], reading)
    public = [text for path in find_files(data or []) for text in read_source(path).training]
    study = CifgStudy(by_user(entries), public, base, rounds, rule, seed)
    run_and_print("cifg", study, vars(study), out, overwrite, as_json, reading)


@reads_logs(deals=True)
def lifelong(
    reading: Reading,
    logs: Logs = None,
    old: Annotated[str, Option(metavar="WORDS", help="Keywords of the first topic.")] = STUDYING,
    new: Annotated[
        str, Option(metavar="WORDS", help="Keywords of the second topic.")
    ] = FILMS_AND_MUSIC,
    window: Annotated[
        int,
        Option(
            min=1,
            max=364,
            metavar="DAYS",
            help="Days of text that a device keeps in the short window.",
        ),
    ] = 30,
    model: Model = None,
    rounds: Rounds = 20,
    seed: Seed = 0,
    out: StudyOut = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Replay a log in time order with a change of topic: what is learnt, and what is forgotten."""
    with studies_extra():
        from fedkey_models.bundle import Bundle
        from fedkey_models.scoring import words_of
        from fedkey_sim.logs import entries_by_user, read_logs, with_times
        from fedkey_studies.papers.lifelong.study import LifelongStudy

    if not (words_of(old) and words_of(new)):
        raise InputError("--old and --new each need a word or more.")
    base, users = Bundle.load(model), entries_by_user(with_times(read_logs(logs or [], reading)))
    study = LifelongStudy(users, words_of(old), words_of(new), base, rounds, window, seed)
    run_and_print("lifelong", study, vars(study), out, overwrite, as_json, reading)
