"""What the operator is shown about the fleet: its attendance, and why a task is not training."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from fedkey_models.format.layout import Task
from fedkey_protocol.messages import State
from fedkey_server.clocks import DAY
from fedkey_server.rounds import spoilers
from fedkey_server.rounds.attendance import Standing
from fedkey_server.rounds.reception import Reception
from fedkey_server.settings import Settings
from fedkey_server.storage.tables import MeetingRecord, RoundRecord

FAILURES_IN_A_ROW = 3  # fewer abandoned rounds than this are ordinary in a small fleet
INVITE_MORE = "Invite more people with `fedkey admin invite`."
CHARGING = "A phone comes only while it is charging and on an unmetered network."


@dataclass(frozen=True)
class Obstacle:
    """One reason that training is held up, and what to do about it, in whole sentences."""

    task: Task | None  # None if it concerns every task
    why: str
    remedy: str


@dataclass(frozen=True)
class Overview:
    obstacles: list[Obstacle]  # the worst first
    meetings: list[MeetingRecord]  # of the past two weeks, oldest first
    needed: int  # the fewest devices that a round starts with
    enrolled: int
    next_meeting: float  # a Unix time; the parts of a large fleet come in between as well
    meeting_minutes: float
    # The different devices of the last day, or since the aggregator started if that is less.
    seen: int
    short_of_text: int
    outdated: int
    text_needed: dict[Task, int]
    left_out: list[str]  # the accounts that were found to spoil sums
    suspects: int  # the accounts under suspicion; 0 if no search is under way


def overview_of(
    db: Session,
    reception: Reception,
    settings: Settings,
    tasks: Sequence[Task],
    suspects: int,
    date: float,
) -> Overview:
    standings, with_text = reception.attendance.last_day()
    period = 60 * settings.meeting_minutes
    facts = Overview(
        obstacles=[],
        meetings=reception.attendance.records(),
        needed=min(map(reception.quorum, tasks), default=0),
        enrolled=reception.enrolled(),
        next_meeting=(date // period + 1) * period,
        meeting_minutes=settings.meeting_minutes,
        seen=standings.total(),
        short_of_text=standings[Standing.SHORT_OF_TEXT],
        outdated=standings[Standing.OUTDATED],
        text_needed={task: reception.text_needed(task) for task in tasks},
        left_out=sorted(spoilers.left_out(db)),
        suspects=suspects,
    )
    states = {task: reception.state(task) for task in tasks}
    if State.CANNOT_SAVE in states.values():
        remedy = "Its log has the cause. Free some disk space, or bring the database back."
        return replace(facts, obstacles=[Obstacle(None, "The aggregator cannot save.", remedy)])
    found: dict[tuple[str, str], list[Task]] = {}
    for task, state in states.items():
        latest = select(RoundRecord).filter_by(task=task).order_by(RoundRecord.number.desc())
        recent = db.scalars(latest.limit(FAILURES_IN_A_ROW))
        rounds = [row for row in recent if row.time > date - DAY]
        if state is State.PAUSED:
            reason = "Training is paused.", "Start it again with `fedkey admin resume`."
        elif len(rounds) == FAILURES_IN_A_ROW and all(row.abandoned for row in rounds):
            reason = _failing(rounds[0])
        elif state is State.BUDGET_SPENT:
            reason = _NO_BUDGET
        elif all(row.abandoned for row in rounds) and state is State.TOO_FEW_DEVICES:
            short_of = _short_of_text(task, settings, with_text[task], facts.needed)
            reason = _too_few(facts, standings, short_of, date)
        else:
            continue
        found.setdefault(reason, []).append(task)
    obstacles = [
        Obstacle(task, *reason)
        for reason, affected in found.items()
        for task in ([None] if len(affected) == len(tasks) else affected)
    ]
    return replace(facts, obstacles=[*obstacles, *_about_spoilers(facts)])


_NO_BUDGET = (
    "Too many accounts have spent their privacy budget.",
    f"{INVITE_MORE} Or raise the settings `turns` and `epsilon` together.",
)


def _failing(last: RoundRecord) -> tuple[str, str]:
    return (
        f"The last {FAILURES_IN_A_ROW} rounds were abandoned, the latest because {last.abandoned}.",
        f"A round needs a few phones to spare, for those that drop out or sit out. {INVITE_MORE}",
    )


def _short_of_text(
    task: Task, settings: Settings, with_text: int, needed: int
) -> tuple[str, str] | None:
    if with_text >= needed:
        return None
    is_set = not settings.tasks[task].follows_fleet
    return (
        f"Of the last day's phones, {with_text} had enough text, and a round needs {needed}.",
        "Lower or remove the setting `min_words` or `min_emoji`."
        if is_set
        else "Give people a few days to type, and check that they have chosen this keyboard.",
    )


def _too_few(
    facts: Overview, standings: Counter[Standing], short_of: tuple[str, str] | None, date: float
) -> tuple[str, str]:
    """Return the first cause, from enrolment onwards, that leaves a round without its devices."""
    needs = f"a round needs {facts.needed}"
    if facts.enrolled < facts.needed:
        return (
            f"The number of phones that have joined is {facts.enrolled}, and {needs}.",
            INVITE_MORE,
        )
    if not facts.seen:
        return (
            "No phone has checked in for a day, or since the aggregator started.",
            f"{CHARGING} If a night has passed, check that phones can reach the invites' address.",
        )
    if facts.outdated and facts.seen - facts.outdated < facts.needed:
        return (
            f"Of the last day's {facts.seen} phones, {facts.outdated} ran an outdated app.",
            "Ask people to install the current app. Theirs still types, but cannot train.",
        )
    if standings[Standing.NO_BUDGET] and standings[Standing.READY] < facts.needed:
        return _NO_BUDGET
    if short_of and facts.seen - len(facts.left_out) >= facts.needed:
        return short_of
    most = max((row.most for row in facts.meetings if row.start > date - DAY), default=0)
    if most >= facts.needed:
        return (
            "Enough phones came to a meeting, but too few of them stayed to finish a round.",
            INVITE_MORE,
        )
    return (
        f"The best meeting of the last day had {most} of the {facts.needed} phones a round needs.",
        f"{CHARGING} Ask people to charge overnight on Wi-Fi. {INVITE_MORE}",
    )


def _about_spoilers(facts: Overview) -> Iterator[Obstacle]:
    if facts.suspects:
        yield Obstacle(
            None,
            f"A phone has spoilt a sum. The number of suspects is down to {facts.suspects}.",
            f"Nothing, if more than {facts.needed} phones come together: suspects sit out in turn "
            "until it is found.",
        )
