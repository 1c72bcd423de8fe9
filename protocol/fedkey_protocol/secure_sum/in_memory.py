"""A cohort's sum, with both ends of the protocol in memory."""

import secrets
from collections.abc import Iterable

from fedkey_protocol.messages import Plan, Roster
from fedkey_protocol.rule_name import RuleName
from fedkey_protocol.secure_sum.device import SecureDevice
from fedkey_protocol.secure_sum.neighbours import MIN_SURVIVORS
from fedkey_protocol.secure_sum.server import SecureSum
from fedkey_protocol.vectors import UploadEncoding, Vector

_NO_BUNDLE = "0" * 64


def cohort_sum(
    vectors: Iterable[Vector], encoding: UploadEncoding, rule: RuleName, number: int
) -> Vector:
    """Secure, unless the cohort is below the floor, where devices would refuse."""
    if encoding.devices < MIN_SURVIVORS:
        total = encoding.vector()
        for vector in vectors:
            total.add(vector)
        return total
    plan = Plan(
        id=secrets.token_hex(16),
        number=number,
        task="study",
        rule=rule,
        size=encoding.size,
        min_lessons=0,
        training=_NO_BUNDLE,
        release=_NO_BUNDLE,
        candidate=None,
    )
    devices = [SecureDevice(plan) for _ in range(encoding.devices)]
    server = SecureSum(plan, Roster(keys=[it.keys for it in devices]), encoding)
    for seat, device in enumerate(devices):
        server.take_shares(seat, device.share(server.roster))
    server.close_sharing()
    for seat, (device, vector) in enumerate(zip(devices, vectors, strict=True)):
        server.take_upload(seat, device.submit(server.inbox(seat), encoding, vector))
    server.close_uploads()
    for seat, device in enumerate(devices):
        server.take_revealed(seat, device.unmask(server.unmask_request()))
    return server.finish()
