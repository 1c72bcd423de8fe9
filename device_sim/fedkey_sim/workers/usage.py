"""The processor time and the memory that a process has used."""

import os
import resource
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Usage(NamedTuple):
    seconds: float  # of processor time
    peak_bytes: int


def usage() -> Usage:
    """Return what this process has used so far."""
    return Usage(time.process_time(), peak_bytes())


def peak_bytes(pid: int | None = None) -> int:
    """Return the peak resident memory of this process or, on Linux only, of process `pid`."""
    # On Linux, getrusage would also count what the parent held before it started this program.
    if pid or sys.platform == "linux":
        return _status_bytes(pid or os.getpid(), "VmHWM")
    return _of_rusage(resource.getrusage(resource.RUSAGE_SELF)).peak_bytes


def resident_bytes(pid: int) -> int:
    """Return the memory that a process holds now. This works on Linux only."""
    return _status_bytes(pid, "VmRSS")


def wait_for_usage(pid: int) -> Usage:
    """Wait until a child process ends, and return what it used."""
    return _of_rusage(os.wait4(pid, 0)[2])


def _status_bytes(pid: int, field: str) -> int:
    status = Path(f"/proc/{pid}/status").read_text()
    return 1024 * int(status.split(f"{field}:")[1].split()[0])


def _of_rusage(used: resource.struct_rusage) -> Usage:
    unit = 1 if sys.platform == "darwin" else 1024  # macOS counts bytes, and Linux kibibytes
    return Usage(used.ru_utime + used.ru_stime, unit * used.ru_maxrss)
