"""The constants of the protocol and of rounds."""

from fedkey_android.constants.java_source import Double
from fedkey_device.federated import client, contribution, pinning, round, timetable
from fedkey_models.format import validation
from fedkey_protocol import digests, enrolment, messages, steps, vectors
from fedkey_protocol.rules import RULES, clipped, floats, signed
from fedkey_protocol.secure_sum import neighbours, shamir

CONSTANTS: dict[str, dict[str, object]] = {
    "Client": {
        "ATTEMPTS": client.ATTEMPTS,
        "DIGEST_HEADER": digests.HEADER,
        "LONGEST_PAUSE": client.LONGEST_PAUSE,
        "MAX_FILE": validation.MAX_FILE,
        "MAX_MESSAGE": client.MAX_MESSAGE,
    },
    "Clipped": {
        "LENGTH": clipped.LENGTH,
        "RADIUS": Double(clipped.RADIUS),
    },
    "Contribution": {
        "MAX_SCORED_CHARACTERS": contribution.MAX_SCORED_CHARACTERS,
    },
    "Enrolment": {
        "LINK": enrolment.LINK,
        "MIN_PASSWORD": enrolment.MIN_PASSWORD,
        "PAGE": enrolment.PAGE,
    },
    "Floats": {
        "CLIP": floats.CLIP,
        "UNIT": Double(floats.UNIT),
        "ZERO": floats.ZERO,
    },
    "Messages": {
        "MAX_GROUP": messages.MAX_GROUP,
        "PROTOCOL": messages.PROTOCOL,
        "ROUND_SECONDS": Double(messages.ROUND_SECONDS),
    },
    "Neighbours": {
        "RAISED_QUORUMS": neighbours.RAISED_QUORUMS,
        "RAISED_THRESHOLDS": neighbours.RAISED_THRESHOLDS,
        "FULL_GRAPH_UP_TO": neighbours.FULL_GRAPH_UP_TO,
        "MIN_SURVIVORS": neighbours.MIN_SURVIVORS,
        "RING_DEGREES": neighbours.RING_DEGREES,
    },
    "Pinning": {
        "TIMEOUT_SECONDS": pinning.TIMEOUT_SECONDS,
    },
    "Round": {
        "PATIENCE_SECONDS": round.PATIENCE_SECONDS,
    },
    "Rules": {
        "BY_NAME": {
            name.in_plans: {"largest": rule.largest, "pull": rule.pull}
            for name, rule in RULES.items()
        },
    },
    "Shamir": {
        "PRIME": str(shamir.PRIME),
        "SHARE_BYTES": shamir.SHARE_BYTES,
    },
    "Signed": {
        "SPREAD": signed.SPREAD,
    },
    "Steps": {
        "PATHS": {
            exchange.step: {"prompt": exchange.prompt_path or "", "answer": exchange.answer_path}
            for exchange in (steps.ADVERTISE, steps.SHARE, steps.SUBMIT, steps.UNMASK)
        },
    },
    "Timetable": {
        "OUTDATED_SECONDS": Double(timetable.OUTDATED_SECONDS),
        "UNKNOWN_SECONDS": Double(timetable.UNKNOWN_SECONDS),
        "VISIT_SECONDS": Double(timetable.VISIT_SECONDS),
    },
    "Vectors": {
        "COUNTS": vectors.Counts._fields,
        "COUNT_CAP": vectors.COUNT_CAP,
        "MAX_SCORED": vectors.MAX_SCORED,
    },
}
