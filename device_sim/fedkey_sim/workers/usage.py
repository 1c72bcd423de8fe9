"""What this process has used."""

import resource
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Usage(NamedTuple):
    seconds: float  # of processor time
    peak_bytes: int


def usage() -> Usage:
    return Usage(time.process_time(), peak_bytes())


def peak_bytes() -> int:
    if sys.platform == "linux":  # where getrusage would count the parent's memory before the exec
        return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
