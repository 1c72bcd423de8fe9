"""Running the application on uvicorn."""

import ipaddress
import logging
import socket
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

import uvicorn
from starlette.types import ASGIApp

from fedkey_models.bundle import Bundle
from fedkey_models.errors import InputError
from fedkey_server.aggregator import open_aggregator
from fedkey_server.app import create_app
from fedkey_server.settings import Settings

log = logging.getLogger(__name__)

TICK_SECONDS = 0.1
Tls = tuple[Path, Path]  # certificate and key


def serve(settings: Settings, first: Bundle | None, host: str, port: int, tls: Tls | None) -> None:
    """Until interrupted."""
    with (
        open_aggregator(settings, first, time.time) as aggregator,
        hosted(create_app(aggregator), host, port, tls) as url,
    ):
        log.info(f"listening on {url}")
        while True:
            time.sleep(TICK_SECONDS)
            try:
                aggregator.tick()
            except Exception:
                log.exception("a round could not be committed, and will be run again")


@contextmanager
def hosted(
    app: ASGIApp, host: str = "127.0.0.1", port: int = 0, tls: Tls | None = None
) -> Iterator[str]:
    """Serve from a thread of this process. Yields the URL."""
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        proxy_headers=False,
        timeout_keep_alive=120,
        timeout_graceful_shutdown=2,
        ssl_certfile=tls[0] if tls else None,
        ssl_keyfile=tls[1] if tls else None,
    )
    try:
        config.load()
    except (ssl.SSLError, OSError) as error:
        raise InputError(f"cannot use the certificate and key: {error.strerror}.") from None
    server = uvicorn.Server(config)
    with _listen(host, port, encrypted=bool(tls)) as listener:
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            name = f"[{host}]" if ":" in host else host
            yield f"{'https' if tls else 'http'}://{name}:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def _listen(host: str, port: int, encrypted: bool) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not (encrypted or ipaddress.ip_address(address[0]).is_loopback):
            raise InputError(
                f"{host} is not loopback, so passwords would cross a network in clear. "
                "Pass --certificate and --key."
            )
        listener = socket.create_server(address, family=family)
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
