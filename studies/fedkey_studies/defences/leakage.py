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
from fedkey_studies.defences.canaries import EACH, Exposure, exposures, lasting_exposure
from fedkey_studies.defences.exposed import Exposed, SummedGroup, rows_from_inputs
from fedkey_studies.defences.recovery import Attacker, Marks, Recovered, Seen
from fedkey_studies.defences.sentences import rare_runs, rebuilt
from fedkey_studies.defences.trials import Top3, Trials
from fedkey_studies.output.result import Bars, Cell, Curves, Line, Result, Table
from fedkey_studies.run import StudyRun

VICTIMS, ATTACKERS_OWN = 96, 64  # devices
SAMPLES, REBUILT = 12, 3  # groups that are drawn for each view, and those whose text is rebuilt
ROUNDS = 5, 10, 20, 40, 80
FLOATS = 0  # this group size stands for one device's float update; size 1 is that device's mask


@dataclass(frozen=True)
class Observation:
    """What an onlooker sees: the sum of a group with this many survivors."""

    survivors: int
    frozen: bool  # whether the rows of rare tokens are frozen, as they are by default

    def __str__(self) -> str:
        what = {FLOATS: "one device's floats", 1: "one device's mask"}
        rows = "frozen (default)" if self.frozen else "sent"
        return f"{what.get(self.survivors, f'sum of {self.survivors}')}, rare rows {rows}"


@dataclass(frozen=True)
class Onlooker:
    """Attacks the `victims`' updates, after learning from the updates of its `own` devices."""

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
        self,
        view: Observation,
        devices: list[Exposed],
        group: SummedGroup,
        tokens: Ints | slice = np.s_[:],
    ) -> Floats:
        sent = [device.inputs if view.frozen else device.rows[tokens] for device in devices]
        seen = group.sum(sent) if view.survivors else sent[group.members[0]].astype(np.float32)
        return rows_from_inputs(self.base, seen, tokens) if view.frozen else seen

    def groups(self, view: Observation, devices: list[Exposed], count: int) -> list[SummedGroup]:
        return [
            SummedGroup.draw(len(devices), max(1, view.survivors), self.rng) for _ in range(count)
        ]

    def sample(
        self, view: Observation, devices: list[Exposed], groups: list[SummedGroup]
    ) -> list[Seen]:
        return [
            Seen(
                self.see(view, devices, group), np.any([devices[n].typed for n in group.members], 0)
            )
            for group in groups
        ]

    def attacker(self, view: Observation, blind: bool = False) -> Attacker:
        """Train an attacker. A blind attacker sees no update, and uses word frequency alone."""
        seen = self.sample(view, self.own, self.groups(view, self.own, SAMPLES))
        return Attacker(self.base, self.rare, _blinded(seen) if blind else seen)

    def recover(self, view: Observation) -> list[Cell]:
        """Return a table row: precision and recall for rare words, then for runs of words."""
        groups = self.groups(view, self.victims, SAMPLES)
        seen, words, runs = self.sample(view, self.victims, groups), list[Cell](), list[Cell]()
        for blind in False, True:
            attacker, shown = self.attacker(view, blind), _blinded(seen) if blind else seen
            found = attacker.score(shown)
            words += [found.precision, found.recall]
            rebuilt_runs = self._rebuild(attacker, groups[:REBUILT], shown[:REBUILT])
            runs += [rebuilt_runs.precision, rebuilt_runs.recall]
        return [str(view), *words, *runs]

    def _rebuild(
        self, attacker: Attacker, groups: list[SummedGroup], seen: list[Seen]
    ) -> Recovered:
        """Write sentences from each group's recovered words, and score their runs of words."""
        right = written = typed = 0
        for group, sample in zip(groups, seen, strict=True):
            streams = (self.victims[n].stream for n in group.members)
            true = set().union(*(rare_runs(stream, self.rare) for stream in streams))
            guessed = rebuilt(self.base, attacker.guess(sample.rows), self.rare, self.rng)
            right += len(true & guessed)
            written += len(guessed)
            typed += len(true)
        return Recovered(100 * right / max(1, written), 100 * right / max(1, typed))

    def name(self, view: Observation) -> list[float]:
        """Return the percentage of typists who are named rightly after each of ROUNDS."""
        groups = self.groups(view, self.victims, ROUNDS[-1])
        see: Callable[[SummedGroup, Ints], Floats] = partial(self.see, view, self.victims)
        return across_rounds(self.victims, self.attacker(view), groups, see, ROUNDS)

    def name_at_once(self, survivors: int) -> list[Cell]:
        """Return a table row on naming typists from a single round's sum."""
        view = Observation(survivors, frozen=False)
        groups = self.groups(view, self.victims, SAMPLES)
        guesses = self.groups(view, self.victims, SAMPLES)  # their thresholds are the wrong ones
        attempt = partial(within_a_round, self.victims, self.rare)
        right = (np.concatenate([*map(attempt, groups, assumed)]) for assumed in (guesses, groups))
        shares = (100 * float(hits.sum()) / max(1, len(hits)) for hits in right)
        return [f"sum of {survivors}", 100 / survivors, *shares]


def _blinded(seen: list[Seen]) -> list[Seen]:
    return [sample._replace(rows=np.zeros_like(sample.rows)) for sample in seen]


def attacks(trials: Trials) -> list[Table]:
    """Run every attack on single updates and on sums, and return a table for each."""
    rng = np.random.default_rng(0)
    users = rng.permutation(trials.schedule().eligible)[: VICTIMS + ATTACKERS_OWN]
    own = len(users) * ATTACKERS_OWN // (VICTIMS + ATTACKERS_OWN)
    if own <= MIN_SURVIVORS + 1:
        raise InputError(f"the study needs 35 training users with enough text, not {len(users)}.")
    devices = [Exposed.train(trials.base, trials.texts[user].training, rng) for user in users]
    onlooker = Onlooker(trials.base, devices[:own], devices[own:], rng)
    views = [Observation(n, False) for n in (FLOATS, 1, *onlooker.sizes)]
    views += [Observation(n, True) for n in (FLOATS, 1, MIN_SURVIVORS)]
    recovered = [onlooker.recover(view) for view in views]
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
            rows=[onlooker.name_at_once(survivors) for survivors in onlooker.sizes],
        ),
        Table(
            title=f"Who of {len(onlooker.victims)} typed a rare word, from many rounds",
            columns=["Seen", "Chance", *(f"{n} rounds" for n in ROUNDS)],
            rows=[
                [str(v), 100 / len(onlooker.victims), *onlooker.name(v)]
                for v in views
                if v.survivors > 1
            ],
        ),
    ]


def leakage(trials: Trials, run: StudyRun) -> Result:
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
    lasting = partial(lasting_exposure, trials, run.folder("a long run"))
    found.append(run.part("a long run", Exposure, lasting))
    costs = [
        freezing(*choice) for choice in (("none", 0), ("rare (default)", RARE), ("all", np.inf))
    ]
    return _result(trials, tables, found, costs)


def _result(
    trials: Trials, tables: list[Table], found: list[Exposure], costs: list[list[Cell]]
) -> Result:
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
                columns=["Typed by", "Base", "Last release", f"Offered, of {EACH}", "Weights"],
                rows=[[row.kind, row.before, row.after, row.offered, row.trained] for row in found],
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
                labels=[row.kind for row in found],
                series={
                    "base": [row.before for row in found],
                    "last release": [row.after for row in found],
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
