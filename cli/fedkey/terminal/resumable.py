"""What a long command says when it is interrupted."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        print("\nInterrupted. Repeat the command, without --overwrite, to resume.", file=sys.stderr)
        sys.exit(130)
