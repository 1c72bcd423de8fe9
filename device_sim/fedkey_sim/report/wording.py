"""Figures and outcomes in words, for the report and the terminal alike."""

from fedkey_models.layout import Task
from fedkey_sim.benchmark import Accuracy
from fedkey_sim.fit import Fit
from fedkey_sim.metrics import Metrics

TITLES = {Task.WORD: "Next word", Task.EMOJI: "Emoji"}
QUESTIONS = {Task.WORD: "words", Task.EMOJI: "emoji and emoticons"}


def percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.1%}"


def points(change: float) -> str:
    return f"{100 * change:+.1f}"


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
    return f"{accuracy.questions:,} {QUESTIONS[task]} of {accuracy.users:,} {who}"


def log_caveats(synthetic_users: bool, fit: Fit) -> list[str]:
    """What about the log limits the meaning of the figures."""
    dealt = (
        "The users are synthetic: the log's messages were dealt to devices, so the same people "
        "typed the training text and the scored text."
    )
    return [dealt] * synthetic_users + fit.warnings


def privacy(metrics: Metrics) -> str:
    if metrics.privacy:
        return (
            f"The model has differential privacy for each user: {metrics.privacy}. That does not "
            "cover the figures, which are measured on the log itself."
        )
    why = ", as the noise was seeded" if metrics.settings.epsilon else ""
    return f"The model has no differential privacy{why}."


def caveat(metrics: Metrics, task: Task) -> str | None:
    """Why the task's model is not the one that its last round trained."""
    title, run = TITLES[task], metrics.tasks.get(task)
    if run is None:
        return f"{title}: unchanged. Too few users type emoji to fill a safe cohort."
    kept = f"the release of round {run.released_round}" if run.released_round else "unchanged"
    if run.out_of_budget:
        return f"{title}: {kept}. The privacy budget was spent after {len(run.rounds)} rounds."
    if run.decisions and (refused := run.decisions[-1].refused):
        return f"{title}: {kept}. The gate refused the last candidate: {refused}."
    if not run.decisions:
        return f"{title}: unchanged. Too many rounds were abandoned. Lower --dropout."
    return None
