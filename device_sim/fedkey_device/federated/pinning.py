"""Connects to an aggregator over TLS.

If the invite pins the aggregator's TLS key, that key alone is trusted. Otherwise the certificate
must come from a certificate authority, as usual.
"""

import hashlib
import ssl
from typing import Any

import httpx
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from fedkey_protocol.enrolment import Server
from fedkey_protocol.errors import PeerError

TIMEOUT_SECONDS = 60


def connect(server: Server) -> httpx.Client:
    context = _Pinned.to(server.pin) if server.pin else ssl.create_default_context()
    # Ignore the environment's proxies: TLS inside a proxy's TLS would bypass the pin's check.
    return httpx.Client(
        base_url=server.server, verify=context, timeout=TIMEOUT_SECONDS, trust_env=False
    )


class _Pinned(ssl.SSLContext):
    """Checks only the certificate's key, so its names and dates may change."""

    pin: str

    @classmethod
    def to(cls, pin: str) -> "_Pinned":
        context = cls(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode, context.pin = False, ssl.CERT_NONE, pin
        return context

    def wrap_socket(self, *args: Any, **options: Any) -> ssl.SSLSocket:
        """Check the pin after the handshake, before the first byte of a request is sent."""
        connection = super().wrap_socket(*args, **options)
        if _pin_of(connection.getpeercert(binary_form=True) or b"") != self.pin:
            connection.close()
            raise PeerError("the server's TLS key is not the one that the invite names")
        return connection


def _pin_of(certificate: bytes) -> str | None:
    try:
        key = x509.load_der_x509_certificate(certificate).public_key()
    except ValueError:
        return None
    encoded = key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return hashlib.sha256(encoded).hexdigest()
