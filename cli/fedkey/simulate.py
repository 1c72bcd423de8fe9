"""`fedkey simulate` trains and scores models on a typing log."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from fedkey.options import Logs, Model, Out, Overwrite, Workers, reads_logs
from fedkey.terminal.resumable import resumable
from fedkey_protocol.rule_name import RuleName, rule_for
from fedkey_sim.fleet.availability import parse_hours, parse_zones
from fedkey_sim.reading import Reading
from fedkey_sim.rule_file import rule_named
from fedkey_sim.settings import SimulationSettings

DEFAULT = SimulationSettings()
TRAINING, OUTPUT, GATE = "Training", "What is measured", "The gate and the shortlist"
PRIVACY, FLEET = "Differential privacy", "Slow and absent devices"


@reads_logs(deals=True)
def simulate(
    reading: Reading,
    out: Out,
    logs: Logs = None,
    model: Model = None,
    task: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Train only this task: word or emoji. Repeat it for several.",
            show_default="all",
        ),
    ] = None,
    rounds: Annotated[
        int, Option(help="Training rounds of the main task. Emoji beside it get a third.")
    ] = DEFAULT.rounds,
    cohort: Annotated[int, Option(help="Devices asked to join each round.")] = DEFAULT.cohort,
    dropout: Annotated[
        float, Option(help="Each device's chance to drop out of a round.")
    ] = DEFAULT.dropout,
    rule: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help=f"The learning rule: {', '.join(RuleName)}, or FILE.py. Repeat it to compare.",
            show_default="signed, or clipped with --epsilon",
        ),
    ] = None,
    fedmask: Annotated[
        bool,
        Option(
            "--fedmask",
            help="Also run FedMask, with a pruned personal mask on each device, and compare it.",
        ),
    ] = False,
    seed: Annotated[
        list[int] | None,
        Option(
            help="The same seed gives the same model. Repeat it to compare.",
            show_default=str(DEFAULT.seed),
        ),
    ] = None,
    in_time_order: Annotated[
        bool,
        Option(
            "--in-time-order",
            help="A device has only what it had typed so far, and trains on each message once.",
        ),
    ] = False,
    plain: Annotated[
        bool, Option("--plain", help="Skip HTTP and secure aggregation. The model is the same.")
    ] = False,
    new_words: Annotated[
        bool, Option(help="After training, find the unlisted words that many devices type.")
    ] = DEFAULT.new_words,
    device_rate: Annotated[
        float | None,
        Option(
            help="The learning rate of a device's SGD.",
            show_default="the bundle's",
            rich_help_panel=TRAINING,
        ),
    ] = None,
    server_rate: Annotated[
        float,
        Option(
            help="A factor on the learning rate of the rule's server step.",
            rich_help_panel=TRAINING,
        ),
    ] = DEFAULT.server_rate,
    batch_size: Annotated[
        int | None,
        Option(
            help="The sequences in a device's batch.",
            show_default="the bundle's",
            rich_help_panel=TRAINING,
        ),
    ] = None,
    batch_length: Annotated[
        int | None,
        Option(
            help="The tokens in each of those sequences.",
            show_default="the bundle's",
            rich_help_panel=TRAINING,
        ),
    ] = None,
    epochs: Annotated[
        int, Option(help="A device's passes over its text in a round.", rich_help_panel=TRAINING)
    ] = DEFAULT.epochs,
    clip_gradient: Annotated[
        float | None,
        Option(
            help="The greatest L2 norm of a batch's gradient.",
            metavar="NORM",
            show_default="the bundle's",
            rich_help_panel=TRAINING,
        ),
    ] = None,
    clip_update: Annotated[
        float | None,
        Option(
            help="The greatest L2 norm of a device's update.",
            metavar="NORM",
            show_default="the rule's own clipping",
            rich_help_panel=TRAINING,
        ),
    ] = None,
    score_every: Annotated[
        int | None,
        Option(
            help="Score the held-out users after every N rounds, and after the last.",
            metavar="N",
            show_default="six times in all",
            rich_help_panel=OUTPUT,
        ),
    ] = None,
    prompt: Annotated[
        list[str] | None,
        Option(
            help="Show the suggestions after this text. Repeat it for several.",
            metavar="TEXT",
            show_default="ten built-in ones",
            rich_help_panel=OUTPUT,
        ),
    ] = None,
    tensorboard: Annotated[
        bool,
        Option(
            "--tensorboard",
            help="Also write rounds.csv's figures as events.",
            rich_help_panel=OUTPUT,
        ),
    ] = False,
    epsilon: Annotated[
        float | None,
        Option(help="Each user's privacy budget, for all tasks together.", rich_help_panel=PRIVACY),
    ] = None,
    delta: Annotated[
        float, Option(help="The δ of the privacy budget.", rich_help_panel=PRIVACY)
    ] = DEFAULT.delta,
    turns: Annotated[
        int, Option(help="The most rounds that one user may join.", rich_help_panel=PRIVACY)
    ] = DEFAULT.turns,
    seeded_noise: Annotated[
        bool,
        Option(
            "--seeded-noise",
            help="Draw the noise from --seed. The run is repeatable, but has no guarantee.",
            rich_help_panel=PRIVACY,
        ),
    ] = False,
    noise_cohort: Annotated[
        int | None,
        Option(
            help="Simulate the smaller noise of a cohort of N. The run has no guarantee.",
            metavar="N",
            rich_help_panel=PRIVACY,
        ),
    ] = None,
    slow: Annotated[
        float,
        Option(
            help="The share of devices that always upload too late.",
            rich_help_panel=FLEET,
        ),
    ] = DEFAULT.slow,
    availability: Annotated[
        str | None,
        Option(
            metavar="HOURS",
            help="A device's chance to be online, by local hour, such as 22-6=0.8,6-22=0.1.",
            show_default="always",
            rich_help_panel=FLEET,
        ),
    ] = None,
    time_zones: Annotated[
        str | None,
        Option(
            metavar="OFFSETS",
            help="The devices' hours from UTC, such as -8,0,+5:30.",
            rich_help_panel=FLEET,
        ),
    ] = None,
    gate: Annotated[
        bool, Option(help="With --no-gate, every candidate is released.", rich_help_panel=GATE)
    ] = DEFAULT.gate,
    guard: Annotated[
        Path | None,
        Option(
            exists=True,
            dir_okay=False,
            help="The guard text: a message on each line, some with emoji.",
            show_default="the language pack's",
            rich_help_panel=GATE,
        ),
    ] = None,
    guard_margin: Annotated[
        float | None,
        Option(
            metavar="POINTS",
            help="How far next-word top-3 may fall on the guard text.",
            show_default="as for fedkey serve",
            rich_help_panel=GATE,
        ),
    ] = None,
    shortlist: Annotated[
        int | None,
        Option(
            help="How many of the first release's likeliest tokens a release may reorder.",
            show_default="the bundle's",
            rich_help_panel=GATE,
        ),
    ] = None,
    emoji_shortlist: Annotated[
        int | None,
        Option(help="The same for emoji.", rich_help_panel=GATE),
    ] = None,
    workers: Workers = None,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the devices on this Ray cluster.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Replay a typing log on a fleet of devices, against a real aggregator."""
    if epsilon is None and (seeded_noise or (delta, turns) != (DEFAULT.delta, DEFAULT.turns)):
        raise BadParameter("--delta, --turns and --seeded-noise need --epsilon.")
    if not gate and (guard or guard_margin is not None):
        raise BadParameter("--guard and --guard-margin have no effect with --no-gate.")
    if time_zones is not None and availability is None:
        raise BadParameter("--time-zones needs --availability.")
    settings = SimulationSettings(
        rounds=rounds,
        cohort=cohort,
        dropout=dropout,
        in_time_order=in_time_order,
        plain=plain,
        new_words=new_words,
        epsilon=epsilon,
        delta=delta,
        turns=turns,
        seeded_noise=seeded_noise,
        slow=slow,
        availability=None if availability is None else parse_hours(availability),
        time_zones=DEFAULT.time_zones if time_zones is None else parse_zones(time_zones),
        gate=gate,
        guard=str(guard) if guard else None,
        guard_margin=guard_margin,
        shortlist=shortlist,
        emoji_shortlist=emoji_shortlist,
        tasks=tuple(name.lower() for name in task or ()),
        device_rate=device_rate,
        batch_size=batch_size,
        batch_length=batch_length,
        clip_gradient=clip_gradient,
        epochs=epochs,
        clip_update=clip_update,
        server_rate=server_rate,
        score_every=score_every,
        prompts=tuple(prompt or ()),
        noise_cohort=noise_cohort,
        tensorboard=tensorboard,
        fedmask=fedmask,
    )
    settings.check()
    seeds = list(dict.fromkeys(seed or [DEFAULT.seed]))
    variants = _variants(rule or [], replace(settings, seed=seeds[0]))
    with resumable():
        from fedkey.terminal.printing import print_simulation, print_sweep
        from fedkey_models.bundle import Bundle
        from fedkey_sim import simulation, sweep
        from fedkey_sim.report.round_table import ROUNDS
        from fedkey_sim.workers.pool import WorkerLostError

        base, logs, only = Bundle.load(model), logs or [], next(iter(variants.values()))
        how = workers, overwrite, reading, ray
        try:
            if len(variants) * len(seeds) == 1:
                print_simulation(simulation.simulate(logs, out, base, only, *how))
                print(f"\nModel:  {out / simulation.MODEL}")
                print(f"Rounds: {out / ROUNDS}")
            else:
                print_sweep(sweep.compare(logs, out, base, variants, seeds, *how))
                print(f"\nRuns:   {out / 'RULE-seedN'}")
        except WorkerLostError:
            sys.exit(
                "fedkey: workers keep dying. If memory is short, resume with fewer --workers."
                + " Every node of the cluster needs fedkey installed." * bool(ray)
            )
    print(f"Report: {out / simulation.REPORT}")


def _variants(names: list[str], settings: SimulationSettings) -> dict[str, SimulationSettings]:
    """Return the settings for each rule that was named, by the rule's name."""
    private = settings.epsilon is not None
    rules = dict.fromkeys(map(rule_named, names or [rule_for(None, private)]))
    for rule in rules:
        try:
            rule_for(rule if isinstance(rule, RuleName) else None, private)
        except ValueError as error:
            raise BadParameter(f"{error}.") from None
    if len(variants := {str(rule): replace(settings, rule=rule) for rule in rules}) < len(rules):
        raise BadParameter("two rules' files have the same name. Rename one.")
    return variants
