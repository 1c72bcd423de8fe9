"""What a long command says when it is interrupted."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def resumable() -> Iterator[None]:
    """On Ctrl-C inside the block, say how to resume the command, and exit with status 130."""
    try:
        yield
    except KeyboardInterrupt:
        print("\nInterrupted. Repeat the command, without --overwrite, to resume.", file=sys.stderr)
        sys.exit(130)
