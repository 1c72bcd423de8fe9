"""`fedkey bench keyboard`: what a keystroke costs, with a full store and a personal model."""

import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from fedkey_bench.timing import processor_ms
from fedkey_device.keyboard import Keyboard
from fedkey_models.bundle import Bundle
from fedkey_sim.workers.pool import Pool
from fedkey_sim.workers.usage import peak_bytes

KEYSTROKES, TYPED_MESSAGES = 10_000, 500


@dataclass(frozen=True)
class KeyboardCost:
    keystrokes: int
    stored_messages: int
    mask_strength: float
    median_ms: float
    p99_ms: float
    longest_ms: float
    send_ms: float  # the median time to store and learn a message
    start_seconds: float
    training_seconds: float
    peak_mb: float  # of a process that opens the keyboard, suggests and learns


class _Typing:
    """Runs in a process of its own, so that the peak memory is the keyboard's alone."""

    def measure(self, folder: Path, model: Path | None, messages: list[str]) -> dict[str, float]:
        began = time.perf_counter()
        keyboard, times, sends = Keyboard(folder, Bundle.load(model)), list[float](), []
        keyboard.suggest("ready ")
        start = time.perf_counter() - began
        for message in messages:
            for end in range(min(len(message) + 1, KEYSTROKES - len(times))):
                times.append(processor_ms(partial(keyboard.suggest, message[:end])))
            sends.append(processor_ms(partial(keyboard.learn, message)))
            if len(times) == KEYSTROKES:
                break
        peak = peak_bytes() / 1e6
        median, p99, longest = np.quantile(times, [0.5, 0.99, 1]).tolist()
        found = {
            "keystrokes": len(times),
            "median_ms": median,
            "p99_ms": p99,
            "longest_ms": longest,
            "send_ms": float(np.median(sends)),
        }
        return found | {"start_seconds": start, "peak_mb": peak}


def bench_keyboard(model: Path | None, messages: list[str]) -> KeyboardCost:
    """Learn most of one person's messages, and then type and send the last ones key by key."""
    history, typed = messages[:-TYPED_MESSAGES], messages[-TYPED_MESSAGES:]
    with tempfile.TemporaryDirectory() as name, closing(Pool(1, _Typing)) as pool:
        with Keyboard(Path(name), Bundle.load(model)) as keyboard:
            keyboard.learn(*history)
            began = time.perf_counter()
            keyboard.train(seed=0)
            seconds, learnt = time.perf_counter() - began, keyboard.learnt()
        (found,) = pool.call_all("measure", Path(name), model, typed)
    return KeyboardCost(
        stored_messages=learnt.messages,
        mask_strength=learnt.mask_strength,
        training_seconds=seconds,
        **found,
    )
