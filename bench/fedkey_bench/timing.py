"""Timing one call."""

import time
from collections.abc import Callable


def processor_ms(call: Callable[[], object]) -> float:
    """Return the processor time of a call in milliseconds. Other programs' turns do not count."""
    began = time.process_time()
    call()
    return 1000 * (time.process_time() - began)
