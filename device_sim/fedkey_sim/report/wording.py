"""Figures and outcomes in words, for the report and the terminal alike."""

from fedkey_models.format.layout import Task
from fedkey_sim.benchmark import Accuracy
from fedkey_sim.fleet.schedule import MEETING_HOURS, smaller_cohort
from fedkey_sim.report.metrics import Metrics, Noise
from fedkey_sim.report.sweep_metrics import OverSeeds, Sweep
from fedkey_sim.scoring.language_fit import Fit
from fedkey_sim.settings import SimulationSettings

SMALL_COHORT = 100  # under differential privacy
DIVERGED = 2  # Training has diverged if it multiplied the perplexity by this.
DEALT = (
    "The users are synthetic: the log's messages were dealt to devices, so the same people "
    "typed the training text and the scored text."
)


def percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.1%}"


def points(change: float, decimals: int = 1) -> str:
    return f"{100 * change:+.{decimals}f}"


def megabytes(size: float) -> str:
    return f"{size / 1e6:.2f} MB"


def gain(after: Accuracy) -> str:
    if after.gain is None:
        return ""
    if after.gain_interval is None:
        return f"{points(after.gain)} points (too few users for an interval)"
    low, high = map(points, after.gain_interval)
    return f"{points(after.gain)} points (95%: {low} to {high})"


def scored_on(task: Task, accuracy: Accuracy, held_out: bool) -> str:
    who = (
        "held-out users" if held_out else "training users' last messages, which were not trained on"
    )
    return f"{accuracy.questions:,} {task.spec.question_name} of {accuracy.users:,} {who}"


def log_caveats(synthetic_users: bool, fit: Fit) -> list[str]:
    """Return warnings about the log that limit what the figures mean."""
    return [DEALT] * synthetic_users + fit.warnings


def word_list(fit: Fit) -> str:
    return (
        f"The word list lacks {percent(fit.unknown_words)} of the log's words, counted as often as "
        "they are typed. Training cannot teach the model to suggest those."
    )


def changed_training(settings: SimulationSettings) -> str:
    """Return the options of training that differ from the defaults, as they would be typed."""
    names = "device_rate", "batch_size", "batch_length", "epochs", "clip_gradient", "clip_update"
    return " ".join(
        f"--{name.replace('_', '-')} {value:g}"
        for name in (*names, "server_rate")
        if (value := getattr(settings, name)) != getattr(SimulationSettings, name)
    )


def smaller_cohorts(metrics: Metrics) -> list[str]:
    asked = metrics.settings.cohort
    return [
        f"{task.spec.title}: {smaller_cohort(asked, run.cohort)}"
        for task, run in metrics.tasks.items()
        if run.cohort < asked
    ]


def conditions(metrics: Metrics) -> list[str]:
    """Return a sentence for each way in which the run was cut down, or devices slow or offline."""
    settings, hours = metrics.settings, metrics.tasks[metrics.main_task].hours
    lines = smaller_cohorts(metrics) + fewer_rounds(metrics)
    for task in metrics.after.accuracies if settings.tasks else ():
        if task not in settings.tasks:
            lines.append(f"{task.spec.title}: not trained, as --task leaves it out.")
    if settings.slow:
        lines.append(f"{settings.slow:.0%} of devices are slow, and miss every upload's deadline.")
    if hours:
        zones = ", ".join(f"UTC{zone:+g}" for zone in sorted(set(settings.time_zones)))
        lines.append(
            f"Devices in {zones} are online by the hour, and meet every {60 * MEETING_HOURS:g} "
            f"minutes. {metrics.main_task.spec.title}: the {len(hours)} rounds took "
            f"{hours[-1] + MEETING_HOURS:g} hours."
        )
    return lines


def spread(scores: OverSeeds, seeds: int) -> str:
    """Return the mean gain and, if there are several seeds, the least and the greatest gain."""
    ends = f" ({points(scores.least_gain, 2)} to {points(scores.most_gain, 2)})"
    return points(scores.gain, 2) + ends * (seeds > 1)


def sweep_caveats(sweep: Sweep) -> list[str]:
    first, runs = sweep.first, sweep.runs.items()
    lines = log_caveats(first.synthetic_users, first.fit) + smaller_cohorts(first)
    lines += [f"{name}: {why}" for name, run in runs for why in fewer_rounds(run) + caveats(run)]
    lines += [f"{name}: {privacy(run)}" for name, run in runs if run.noise]
    if any(run.privacy for _, run in runs):
        lines.append("Each run spends a privacy budget of its own. Together they spend the sum.")
    return lines


def noise(found: Noise, settings: SimulationSettings) -> str:
    turns = f"{settings.turns} turn{'s' * (settings.turns > 1)}"
    size = (
        f"For ε = {settings.epsilon:g} at δ = {settings.delta:g} in {turns}, the noise multiplier "
        f"is {found.multiplier:.3g} (the noise's deviation over the sensitivity)."
    )
    if not settings.noise_cohort:
        hint = " A small cohort learns little through it. --noise-cohort simulates a larger one."
        return size + hint * (settings.cohort < SMALL_COHORT)
    return (
        f"{size} The noise is simulated: this run's sums get {found.scale:.3g} times as much, so "
        f"that their mean is as noisy as that of a cohort of {settings.noise_cohort:,}. Such a "
        f"fleet would need {found.users_needed:,} users."
    )


def privacy(metrics: Metrics) -> str:
    size = f" {noise(metrics.noise, metrics.settings)}" if metrics.noise else ""
    if metrics.privacy:
        return (
            f"The model has differential privacy for each user: {metrics.privacy}. That does not "
            "cover the first model, the fact that a user had enough text to join, or these "
            f"figures, which are measured on the log itself.{size}"
        )
    why = f", as the noise was {metrics.noise.kind}" if metrics.noise else ""
    return f"The model has no differential privacy{why}.{size}"


def remarks(metrics: Metrics) -> dict[Task, str]:
    """Return the figures that only one task has, in words, by task."""
    before, after = metrics.before, metrics.after
    if not after.emoji_always_commonest:
        return {}
    typed = percent(before.emoji_offered_where_typed), percent(after.emoji_offered_where_typed)
    none = percent(before.emoji_offered_where_none), percent(after.emoji_offered_where_none)
    return {
        Task.EMOJI: (
            f"Always guessing their three commonest gets {percent(after.emoji_always_commonest[1])}"
            f". Emoji are offered at {' → '.join(typed)} of the places where one was typed, and at "
            f"{' → '.join(none)} of the places in messages that had none."
        )
    }


def caveats(metrics: Metrics) -> list[str]:
    """Return a sentence for each task that diverged, or whose last model was not released."""
    unreleased = [why for task in metrics.after.accuracies if (why := _caveat(metrics, task))]
    return _divergences(metrics) + unreleased


def _divergences(metrics: Metrics) -> list[str]:
    """The shortlist keeps even a wrecked model's top-3 up, so only the perplexity shows this."""
    lines = []
    for task, run in metrics.tasks.items():
        found = [point.perplexity for point in run.curve if point.perplexity]
        if found and found[-1] > DIVERGED * found[0]:
            lines.append(
                f"{task.spec.title}: training diverged. The perplexity rose from {found[0]:.4g} "
                f"to {found[-1]:.4g}. Lower --server-rate or --device-rate."
            )
    return lines


def _caveat(metrics: Metrics, task: Task) -> str | None:
    """Return why the task's last trained model was not released, or None if all went as asked."""
    title, run = task.spec.title, metrics.tasks.get(task)
    if run is None and (chosen := metrics.settings.tasks) and task not in chosen:
        return None
    if run is None and task in metrics.unaffordable:
        return f"{title}: unchanged. The privacy budget does not stretch to it. Raise --turns."
    if run is None:
        online = " and are online together" if metrics.settings.availability else ""
        too_few = f"Too few users type {task.spec.question_name}{online}"
        return f"{title}: unchanged. {too_few} to fill a safe cohort."
    kept = f"the release of round {run.released_round}" if run.released_round else "unchanged"
    if run.out_of_budget:
        return f"{title}: {kept}. The privacy budget was spent after round {len(run.rounds)}."
    if run.decisions and (refused := run.decisions[-1].refused):
        return f"{title}: {kept}. The gate refused the last candidate: {refused}."
    if not run.training_rounds:
        return f"{title}: unchanged. At no time did a full cohort have new text for it."
    if not run.decisions:
        lower = "--dropout or --slow" if metrics.settings.slow else "--dropout"
        return f"{title}: unchanged. Too many rounds were abandoned. Lower {lower}."
    return None


def fewer_rounds(metrics: Metrics) -> list[str]:
    """Return a sentence if the privacy budget cut the main task's rounds."""
    settings, task = metrics.settings, metrics.main_task
    bought = metrics.tasks[task].training_rounds
    if not metrics.noise or settings.in_time_order or bought == settings.rounds:
        return []
    return [f"{task.spec.title}: the privacy budget bought {bought} of {settings.rounds} rounds."]


def new_words(metrics: Metrics, most: int = 20) -> str:
    """Return a line on the ballot for new words, which names at most that many."""
    if not (ballot := metrics.new_words):
        why = "--epsilon does not cover ballots" if metrics.noise else "--task leaves out word"
        why = why if metrics.settings.new_words else "switched off"
        return f"New words: none were looked for ({why})."
    accepted = ballot.accepted
    named = ", ".join(accepted[:most]) + (", …" if len(accepted) > most else "")
    return (
        f"New words: {ballot.voters:,} devices voted, {len(ballot.found):,} found, "
        f"{len(accepted):,} accepted" + (f": {named}" if named else ".")
    )
