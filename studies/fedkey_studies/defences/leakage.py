"""`fedkey study leakage`: what an update, a sum and the global model give away."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from fedkey_common.errors import InputError
from fedkey_device.federated.contribution import contribute
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Floats, Ints
from fedkey_models.format.recipe import RARE
from fedkey_protocol.secure_sum.neighbours import MIN_SURVIVORS
from fedkey_studies.defences.attribution import across_rounds, within_a_round
from fedkey_studies.defences.canaries import EACH, Exposure, exposures
from fedkey_studies.defences.exposed import Exposed, Group, rows_from_inputs
from fedkey_studies.defences.recovery import Attacker, Marks, Seen
from fedkey_studies.defences.sentences import rare_runs, rebuilt
from fedkey_studies.defences.trials import Top3, Trials
from fedkey_studies.output.result import Bars, Cell, Curves, Line, Result, Table
from fedkey_studies.run import Run

VICTIMS, ATTACKERS_OWN = 96, 64  # devices
SAMPLES, REBUILT = 12, 3  # of each view
ROUNDS = 5, 10, 20, 40, 80
FLOATS = 0  # as a group's size: one device's plain update, where 1 is its mask


@dataclass(frozen=True)
class View:
    """What an onlooker has."""

    survivors: int
    frozen: bool  # whether rare tokens' rows are, as by default

    def __str__(self) -> str:
        what = {FLOATS: "one device's floats", 1: "one device's mask"}
        rows = "frozen (default)" if self.frozen else "sent"
        return f"{what.get(self.survivors, f'sum of {self.survivors}')}, rare rows {rows}"


@dataclass(frozen=True)
class Onlooker:
    base: Bundle
    own: list[Exposed]
    victims: list[Exposed]
    rng: np.random.Generator

    @cached_property
    def rare(self) -> Marks:
        return self.base.lexicon.is_word & (self.base.tokenizer.frequency < RARE)

    @cached_property
    def sizes(self) -> list[int]:
        return [n for n in (MIN_SURVIVORS, 24, 48) if 1.1 * n <= len(self.own)]

    def see(
        self, view: View, devices: list[Exposed], group: Group, tokens: Ints | slice = np.s_[:]
    ) -> Floats:
        sent = [it.inputs if view.frozen else it.rows[tokens] for it in devices]
        seen = group.sum(sent) if view.survivors else sent[group.members[0]].astype(np.float32)
        return rows_from_inputs(self.base, seen, tokens) if view.frozen else seen

    def groups(self, view: View, devices: list[Exposed], count: int) -> list[Group]:
        return [Group.draw(len(devices), max(1, view.survivors), self.rng) for _ in range(count)]

    def sample(self, view: View, devices: list[Exposed], groups: list[Group]) -> list[Seen]:
        return [
            Seen(self.see(view, devices, it), np.any([devices[n].typed for n in it.members], 0))
            for it in groups
        ]

    def attacker(self, view: View, blind: bool = False) -> Attacker:
        """A blind one is shown nothing, and goes by the words' frequency alone."""
        seen = self.sample(view, self.own, self.groups(view, self.own, SAMPLES))
        return Attacker(self.base, self.rare, _blinded(seen) if blind else seen)

    def recover(self, view: View) -> list[Cell]:
        groups = self.groups(view, self.victims, SAMPLES)
        seen, words, runs = self.sample(view, self.victims, groups), list[Cell](), list[Cell]()
        for blind in False, True:
            attacker, shown = self.attacker(view, blind), _blinded(seen) if blind else seen
            found, right, written, typed = attacker.score(shown), 0, 0, 0
            for group, it in zip(groups[:REBUILT], shown, strict=False):
                true = set().union(
                    *(rare_runs(self.victims[n].stream, self.rare) for n in group.members)
                )
                guessed = rebuilt(self.base, attacker.guess(it.rows), self.rare, self.rng)
                right, written, typed = (
                    right + len(true & guessed),
                    written + len(guessed),
                    typed + len(true),
                )
            words += [found.precision, found.recall]
            runs += [100 * right / max(1, written), 100 * right / max(1, typed)]
        return [str(view), *words, *runs]

    def name(self, view: View) -> list[float]:
        groups = self.groups(view, self.victims, ROUNDS[-1])
        see: Callable[[Group, Ints], Floats] = partial(self.see, view, self.victims)
        return across_rounds(self.victims, self.attacker(view), groups, see, ROUNDS)

    def name_at_once(self, survivors: int) -> list[Cell]:
        groups, guesses = (self.groups(View(survivors, False), self.victims, SAMPLES) for _ in "ab")
        attempt = partial(within_a_round, self.victims, self.rare)
        right = (np.concatenate([*map(attempt, groups, assumed)]) for assumed in (guesses, groups))
        shares = (100 * float(it.sum()) / max(1, len(it)) for it in right)
        return [f"sum of {survivors}", 100 / survivors, *shares]


def _blinded(seen: list[Seen]) -> list[Seen]:
    return [it._replace(rows=np.zeros_like(it.rows)) for it in seen]


def attacks(trials: Trials) -> list[Table]:
    rng = np.random.default_rng(0)
    users = rng.permutation(trials.schedule().eligible)[: VICTIMS + ATTACKERS_OWN]
    own = len(users) * ATTACKERS_OWN // (VICTIMS + ATTACKERS_OWN)
    if own <= MIN_SURVIVORS + 1:
        raise InputError(f"the study needs 35 training users with enough text, not {len(users)}.")
    devices = [Exposed.train(trials.base, trials.texts[user].training, rng) for user in users]
    it = Onlooker(trials.base, devices[:own], devices[own:], rng)
    views = [View(n, False) for n in (FLOATS, 1, *it.sizes)]
    views += [View(n, True) for n in (FLOATS, 1, MIN_SURVIVORS)]
    recovered = [it.recover(view) for view in views]
    figures = ["Seen", "Precision", "Recall", "Precision by chance", "Recall by chance"]
    return [
        Table(title="Rare words recovered", columns=figures, rows=[row[:5] for row in recovered]),
        Table(
            title="Three-word runs with a rare word, rebuilt",
            columns=figures,
            rows=[[row[0], *row[5:]] for row in recovered],
        ),
        Table(
            title="Who typed a rare word, from one round with rare rows sent",
            columns=["Seen", "Chance", "Named rightly", "If thresholds were public"],
            rows=[it.name_at_once(survivors) for survivors in it.sizes],
        ),
        Table(
            title=f"Who of {len(it.victims)} typed a rare word, from many rounds",
            columns=["Seen", "Chance", *(f"{n} rounds" for n in ROUNDS)],
            rows=[[str(v), 100 / len(it.victims), *it.name(v)] for v in views if v.survivors > 1],
        ),
    ]


def leakage(trials: Trials, run: Run) -> Result:
    def freezing(name: str, rare: float) -> list[Cell]:
        def play() -> Top3:
            schedule = trials.schedule()
            conduct = dict.fromkeys(schedule.eligible, partial(contribute, rare=rare))
            return trials.both(
                trials.play(run.folder(name), replace(schedule, cheats=conduct), rare=rare)
            )

        return [name, run.part(f"frozen rows: {name}", Top3, play).released]

    tables = run.part("attacks", list[Table], partial(attacks, trials))
    found = run.part("canaries", list[Exposure], partial(exposures, trials, run.folder("canaries")))
    costs = [freezing(*it) for it in (("none", 0), ("rare (default)", RARE), ("all", np.inf))]
    return Result(
        title="What leaks",
        tables=[
            *tables,
            Table(
                title="The cost of freezing",
                columns=["Rows frozen", "Top-3"],
                rows=costs,
                decimals=2,
            ),
            Table(
                title="Exposure of a secret of two words, in bits of at most 16",
                columns=["Typed by", "Base", "Last release", f"Offered, of {EACH}"],
                rows=[[it.kind, it.before, it.after, it.offered] for it in found],
            ),
        ],
        plots=[
            Curves(
                title=tables[-1].title,
                x_label="rounds compared",
                y_label="named rightly, %",
                lines=[Line(label=row[0], x=ROUNDS, y=row[2:]) for row in tables[-1].rows],
                log_x=True,
            ),
            Bars(
                title="Exposure in the global model",
                unit="bits",
                labels=[it.kind for it in found],
                series={
                    "base": [it.before for it in found],
                    "last release": [it.after for it in found],
                },
            ),
        ],
        notes=[
            trials.method(),
            f"A rare word has under {RARE:.2%} of public text. Chance is the same attacker, shown "
            "nothing. Updates are made at the base model, and a device brings the same text to "
            "every round, which favours the attacker.",
        ],
    )
