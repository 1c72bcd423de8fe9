"""Seeded stories of a timetable, with the Python engine's answers, for TimetableTest.java."""

import random

from fedkey_device.federated.timetable import Timetable
from fedkey_protocol.digests import content_digest
from fedkey_protocol.messages import Meetings, coarse_amount


def story(rng):
    timetable, now = Timetable(), 1000.0
    for _ in range(20):
        began = now = rng.uniform(1, 50) if rng.random() < 0.1 else now + rng.uniform(0, 4000)
        wait = timetable.wait(began)
        meetings = None
        if rng.random() < 0.6:
            every = rng.choice([0, 60, 1800])
            meetings = Meetings(next=rng.uniform(0, every), every=every, open=every / 4)
            timetable.hear(meetings, began)
        timetable.work, now = rng.choice([0, 90, 900]), began + rng.uniform(0, 600)
        stay = timetable.stay(began, now)
        timetable.end_visit(began, now)
        given = {"began": began, "now": now, "work": timetable.work}
        given["meetings"] = meetings and meetings.model_dump()
        yield given | {"wait": wait, "stay": stay, "then": timetable.wait(now)}


def timetable_vectors():
    rng = random.Random(0)
    return {
        "stories": [list(story(rng)) for _ in range(20)],
        "amounts": [[held, coarse_amount(held, 650, 20)] for held in range(20, 650, 7)],
        "digest": content_digest(b"an upload"),
    }
