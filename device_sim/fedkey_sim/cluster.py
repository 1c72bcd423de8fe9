"""Joining a Ray cluster. This module can be imported without Ray installed."""

import logging
import os
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from urllib.parse import urlsplit

from fedkey_common.errors import InputError

QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Otherwise Ray looks for this machine's address by aiming a socket at a public name server.
    # A process that joins a cluster takes its node's address, so it loses nothing. A process
    # that starts Ray then listens on loopback only.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # Under `uv run`, Ray would upload the working folder, with any typing log that lies there.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}
CONNECT_SECONDS = 10


def check_cluster(address: str) -> None:
    """Raise InputError unless `address` is a HOST:PORT at which something answers.

    Given a name such as `local`, Ray itself would start a cluster. Given a closed port, it would
    wait.
    """
    host = port = None
    with suppress(ValueError):
        parts = urlsplit(f"//{address}")
        host, port = parts.hostname, parts.port if parts.netloc == address else None
    if not host or not port:
        raise InputError(f"--ray {address}: must be the head node's HOST:PORT, like 10.0.0.5:6379.")
    if not find_spec("ray"):
        raise InputError("--ray needs Ray. Install fedkey's [ray] extra: pip install '.[ray]'.")
    try:
        socket.create_connection((host, port), CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"--ray {address}: no cluster answers there: {reason}.") from None


@contextmanager
def joined(address: str) -> Iterator[None]:
    """Stay connected to the cluster at `address` for the length of the block."""
    check_cluster(address)
    os.environ.update(QUIET)
    import ray

    if ray.is_initialized():  # The calling program has already joined a cluster.
        yield
        return
    on_sigterm = signal.getsignal(signal.SIGTERM)
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise InputError(
            f"--ray {address}: cannot join. Run this on one of the cluster's nodes, with its "
            f"token and its version of Ray. Ray says: {error}"
        ) from None
    if signal.getsignal(signal.SIGTERM) is not on_sigterm:
        signal.signal(signal.SIGTERM, on_sigterm)
    try:
        yield
    finally:
        ray.shutdown()
