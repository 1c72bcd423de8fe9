"""`fedkey bench secagg`: the secure sum, against Flower's SecAgg+ and bare AES-CTR."""

import json
from pathlib import Path

from pydantic import BaseModel

from fedkey_bench.peers.environments import FLOWER
from fedkey_bench.peers.pairing import Ratio, Side, column, compare, in_turn, work_folder
from fedkey_bench.peers.timed_sum import TimedSum
from fedkey_peers.turns import JOB, Figures, Turns, job
from fedkey_protocol.rule_name import RuleName
from fedkey_protocol.secure_sum.neighbours import degree_and_threshold

MASKS, FLOATS = Side("Masks", __name__, "masks"), Side("Floats", __name__, "floats")
GROWTH = Side("fedkey", __name__, "growth")
PEER = Side("Flower {}", "fedkey_peers.flower_secagg", "main", FLOWER)
TIMES_LARGER = 10
_COSTS = {"device": ("ms", 1e3), "server": ("s", 1), "upload": ("MB", 1e-6)}


class DeviceCost(BaseModel):
    """What one device spends on a binary mask, in a sum of this many devices."""

    devices: int
    neighbours: int
    ms: float
    upload_mb: float


class SecaggBench(BaseModel):
    weights: int
    devices: int
    dropping: int
    neighbours: int
    threshold: int
    ratios: list[Ratio]
    growth: list[DeviceCost]


def masks(folder: Path) -> None:
    Turns().take(lambda: _round(RuleName.SIGNED, **job(folder)))


def floats(folder: Path) -> None:
    Turns().take(lambda: _round(RuleName.FEDAVG, **job(folder)))


def growth(folder: Path) -> None:
    size, devices = job(folder)["size"], TIMES_LARGER * job(folder)["devices"]
    Turns().take(lambda: TimedSum(RuleName.SIGNED, size, devices).few_devices())


def _round(rule: RuleName, size: int, devices: int, dropping: int, **_: int) -> Figures:
    return TimedSum(rule, size, devices).whole_round(dropping)


def bench_secagg(size: int, devices: int, repeats: int, peer: Side = PEER) -> SecaggBench:
    """Time a sum in which a tenth drop out. Each slow peer round runs between two of ours."""
    neighbours, threshold = degree_and_threshold(devices)
    sizes = {"devices": devices, "dropping": devices // 10}
    sizes |= {"neighbours": neighbours, "threshold": threshold}
    with work_folder([peer]) as folder:
        (folder / JOB).write_text(json.dumps(sizes | {"size": size}))
        counts = {GROWTH: 1, MASKS: repeats + 1, FLOATS: repeats + 1, peer: repeats}
        turns = in_turn(folder, counts, warm_up=0)
    ratios = []
    for side in MASKS, FLOATS:
        for name, (unit, scale) in _COSTS.items():
            cost, ours = f"{side.name}: {name}", column(turns[side], name, scale)
            theirs = column(turns[peer], name, scale)
            ratios.append(compare(cost, unit, peer.label, ours, theirs))
            if name != "upload":
                floor = column(turns[side], f"{name}_aes", scale)
                ratios.append(compare(cost, unit, "Bare AES-CTR", ours, floor))
    return SecaggBench(
        weights=size,
        **sizes,
        ratios=sorted(ratios, key=lambda ratio: ratio.peer != peer.label),
        growth=[
            DeviceCost(
                devices=count,
                neighbours=degree_and_threshold(count)[0],
                ms=1e3 * turns[side][0]["device"],
                upload_mb=1e-6 * turns[side][0]["upload"],
            )
            for count, side in ((devices, MASKS), (TIMES_LARGER * devices, GROWTH))
        ],
    )
