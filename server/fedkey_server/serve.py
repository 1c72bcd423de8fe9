"""`fedkey serve`: runs the aggregator at its address, with its certificate, until interrupted."""

import ctypes
import gc
import ipaddress
import logging
import platform
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from fedkey_common.errors import InputError
from fedkey_models.bundle import Bundle
from fedkey_server.aggregator import Aggregator, open_aggregator
from fedkey_server.configuration import Configuration
from fedkey_server.logs import start_logging
from fedkey_server.storage.storage import FAILURES, Storage, describe
from fedkey_server.storage.tables import Service
from fedkey_server.training.bases import NEWER_BASE, has_newer_base
from fedkey_server.web.app import create_app
from fedkey_server.web.certificates import Certificate, OwnCertificate
from fedkey_server.web.hosting import hosted, listen, origin

log = logging.getLogger(__name__)

TICK_SECONDS = 0.1
TICKS_BETWEEN_CHECKS = 20  # the certificate and the stored address are checked this often
M_MMAP_THRESHOLD = -3  # the number of this parameter in glibc's malloc.h


class Endpoint(NamedTuple):
    """How devices reach the aggregator."""

    url: str  # the address that invites name
    encrypted: bool  # whether the aggregator itself speaks TLS
    proxies_only: bool  # whether it refuses every connection but those of its proxies


def serve(data: Path, first: Bundle | None, config: Configuration) -> None:
    start_logging(config.log)
    if platform.libc_ver()[0] == "glibc":
        # If the threshold is not fixed, malloc raises it, and threads keep freed model buffers.
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 1 << 17)
    with listen(config.host, config.port) as listener:
        url, encrypted, proxies_only = _endpoint(config, *listener.getsockname()[:2])
        with open_aggregator(config.settings(data), first, time.time, time.monotonic) as aggregator:
            certificate = _certificate(config, aggregator.storage, url) if encrypted else None
            pinned = isinstance(certificate, OwnCertificate) and not config.proxies
            tls, proxies = certificate.context if certificate else None, [*map(str, config.proxies)]
            record_address(aggregator.storage, url, pinned)
            with hosted(create_app(aggregator, url), listener, tls, proxies, proxies_only) as local:
                fields = {"url": url, "listening": local}
                invites = "" if url == local else f"; invites name {url}"
                log.info(f"listening on {local}{invites}", extra={"fields": fields})
                if has_newer_base(aggregator.release):
                    log.warning(NEWER_BASE)
                _tick_for_ever(aggregator, url, pinned, certificate)


def _endpoint(config: Configuration, bound: str, port: int) -> Endpoint:
    """Decide the URL and the use of TLS for a socket that is bound to this address and port."""
    address = ipaddress.ip_address(bound)
    # Beyond loopback, plain HTTP has to be asked for, and only the proxies may then connect.
    asked_for_plain = "tls" in config.model_fields_set and not config.tls
    may_be_plain = address.is_loopback or (asked_for_plain and bool(config.proxies))
    encrypted = config.tls or bool(config.certificate) or not may_be_plain
    host = bound if address.is_loopback else config.host
    url = config.url or origin(
        socket.gethostname() if address.is_unspecified else host, port, encrypted
    )
    if not config.proxies and url.startswith("https") != encrypted:
        raise InputError(
            f"url is {url}, but {config.host} is served with{'' if encrypted else 'out'} TLS. "
            "Behind a reverse proxy, name its address in the setting `proxies`."
        )
    return Endpoint(url, encrypted, proxies_only=not (encrypted or address.is_loopback))


def _tick_for_ever(
    aggregator: Aggregator, url: str, pinned: bool, certificate: Certificate | None
) -> None:
    """Move the rounds on, and keep the stored address and the certificate up to date."""
    # Python runs a full collection, which frees old rounds, less often the more long-lived objects
    # it tracks. So stop tracking those of the imported modules.
    gc.freeze()
    gc.collect()
    for tick in count():
        time.sleep(TICK_SECONDS)
        try:
            aggregator.tick()
            if tick % TICKS_BETWEEN_CHECKS == 0:
                record_address(aggregator.storage, url, pinned)
                if certificate:
                    certificate.refresh(time.time())
        except FAILURES as error:
            log.error(f"storage failed: {describe(error)}")
        except Exception:
            log.exception("a round failed, and will be run again")


@contextmanager
def on_loopback(aggregator: Aggregator, tls: bool = False) -> Iterator[str]:
    """Serve an open aggregator on a free loopback port, and yield its URL. The caller ticks it.

    With `tls`, it has a self-signed certificate, whose key its invites pin.
    """
    certificate = OwnCertificate(aggregator.storage, "127.0.0.1") if tls else None
    if certificate:
        certificate.refresh(time.time())
    with hosted(create_app(aggregator), tls=certificate.context if certificate else None) as url:
        record_address(aggregator.storage, url, pinned=tls)
        yield url


def _certificate(config: Configuration, storage: Storage, url: str) -> Certificate:
    if config.certificate and config.key:
        certificate = Certificate(config.certificate, config.key)
    else:
        certificate = OwnCertificate(storage, urlsplit(url).hostname or "")
    certificate.refresh(time.time())
    return certificate


def record_address(storage: Storage, url: str, pinned: bool) -> None:
    """Store the address that invites name. This is repeated, as a restore brings an older one."""
    service = storage.service()
    if service and (service.url, service.pinned) != (url, pinned):
        with storage.write() as db:
            service = db.get_one(Service, service.key)
            service.url, service.pinned = url, pinned
