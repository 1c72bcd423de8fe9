"""The studies of text classifiers."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from fedkey.options import Json, Model, Overwrite
from fedkey.study.common import DataSet, StudyOut, run_and_print, studies_extra

Rounds = Annotated[int, Option(min=1, metavar="N", help="Rounds of each federated run.")]
Seeds = Annotated[int, Option(min=1, metavar="N", help="How many times to repeat each run.")]


def weak_dp(
    data: DataSet,
    backdoor: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="The folder of the edge-case tweets.",
            show_default="edge_case_backdoor, beside --data",
        ),
    ] = None,
    tweets: Annotated[
        int, Option(min=100, metavar="N", help="Training tweets, shared among the clients.")
    ] = 20_000,
    rounds: Annotated[int, Option(min=10, metavar="N", help="Rounds of each run.")] = 100,
    seeds: Seeds = 3,
    out: StudyOut = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Test clipping and weak noise against an edge-case backdoor, on Sentiment140."""
    with studies_extra():
        from fedkey_studies.data.datasets import edge_cases, sentiment140
        from fedkey_studies.papers.weak_dp import study

    rows = sentiment140(data)
    edge = edge_cases(backdoor or data.resolve().parent / "edge_case_backdoor")
    identity = {"data": [rows, edge], "tweets": tweets, "rounds": rounds, "seeds": seeds}
    run = partial(study, rows=rows, edge=edge, size=tweets, rounds=rounds, seeds=seeds)
    run_and_print("weak-dp", run, identity, out, overwrite, as_json)


def spam(
    data: DataSet,
    model: Model = None,
    rounds: Rounds = 120,
    seeds: Seeds = 3,
    out: StudyOut = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train an SMS spam filter on the keyboard's encoder. Many devices see only one class."""
    from fedkey_models.bundle import Bundle

    with studies_extra():
        from fedkey_studies.data.datasets import sms_spam
        from fedkey_studies.papers.spam import study

    rows, bundle = sms_spam(data), Bundle.load(model)
    identity = {"data": rows, "model": bundle.manifest.files, "rounds": rounds, "seeds": seeds}
    run = partial(study, rows=rows, bundle=bundle, rounds=rounds, seeds=seeds)
    run_and_print("spam", run, identity, out, overwrite, as_json)


def emoji(
    data: DataSet,
    rounds: Rounds = 100,
    units: Annotated[
        int, Option(min=1, metavar="N", help="Units in the CIFG. The keyboard's has 672.")
    ] = 128,
    devices: Annotated[
        int, Option(min=1, metavar="N", help="Devices that the tweets are dealt to.")
    ] = 400,
    out: StudyOut = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Compare central and federated emoji prediction on TweetEval, with and without pretraining."""
    with studies_extra():
        from fedkey_studies.data.datasets import tweeteval
        from fedkey_studies.papers.emoji.study import study

    clean, leaky = tweeteval(data), tweeteval(data, leak=True)
    sizes = {"rounds": rounds, "units": units, "devices": devices}
    run = partial(study, clean=clean, leaky=leaky, rounds=rounds, units=units, devices=devices)
    run_and_print("emoji", run, {"data": leaky} | sizes, out, overwrite, as_json)


def few_shot(
    data: DataSet,
    episodes: Annotated[
        int, Option(min=1, metavar="N", help="Episodes that each node trains on.")
    ] = 800,
    out: StudyOut = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train an Induction Network on three nodes, for 2-way 5-shot sentiment of Amazon reviews."""
    with studies_extra():
        from fedkey_studies.data.arsc import read_arsc
        from fedkey_studies.papers.few_shot.study import study

    arsc = read_arsc(data)
    identity = {"data": arsc, "episodes": episodes}
    run = partial(study, arsc=arsc, episodes=episodes)
    run_and_print("few-shot", run, identity, out, overwrite, as_json)


def zero_shot(
    data: DataSet,
    model: Annotated[
        str, Option(metavar="NAME", help="A BART entailment model on Hugging Face, or its folder.")
    ] = "facebook/bart-large-mnli",
    sample: Annotated[int, Option(min=1, metavar="N", help="Reviews scored in each task.")] = 50,
    out: StudyOut = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Tune an entailment model as a sentiment classifier on four nodes. Downloads 1.6 GB."""
    with studies_extra():
        from fedkey_studies.data.arsc import read_arsc
        from fedkey_studies.models.entailment import Entailment
        from fedkey_studies.papers.zero_shot import study

        arsc = read_arsc(data)
        entailment = Entailment(model)
    identity = {"data": arsc, "model": model, "sample": sample}
    run = partial(study, arsc=arsc, entailment=entailment, sample=sample)
    run_and_print("zero-shot", run, identity, out, overwrite, as_json)
