"""The TLS certificate: the operator's or the aggregator's own, renewed without a restart."""

import ipaddress
import logging
import ssl
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from fedkey_common.errors import InputError
from fedkey_server.storage.file_store import write_durably
from fedkey_server.storage.keyring import TLS
from fedkey_server.storage.storage import Storage

log = logging.getLogger(__name__)

OWN = "tls.crt"
LIFETIME, RENEW_BEFORE = timedelta(days=365), timedelta(days=30)


class Certificate:
    """A certificate and its key. New connections get what the files held at the last `refresh`."""

    def __init__(self, certificate: Path, key: Path) -> None:
        self._files = certificate, key
        self._loaded: list[bytes] = []
        self.context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)

    def refresh(self, now: float) -> None:
        if (found := [path.read_bytes() for path in self._files]) == self._loaded:
            return
        renewed, self._loaded = bool(self._loaded), found
        try:
            # A spare context goes first, so that a half-written renewal cannot spoil the live one.
            for context in (ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), self.context):
                context.load_cert_chain(*self._files, password="")
        except ssl.SSLError:
            raise InputError(
                "{} and {}: not a certificate and its key, in PEM and without a passphrase.".format(
                    *self._files
                )
            ) from None
        if renewed:
            log.info("took up a new certificate")


class OwnCertificate(Certificate):
    """A self-signed certificate. Devices pin its key, so a renewal keeps the same key."""

    def __init__(self, storage: Storage, host: str) -> None:
        super().__init__(storage.data / OWN, storage.data / TLS)
        self._storage, self._host = storage, host

    def refresh(self, now: float) -> None:
        time, key, path = datetime.fromtimestamp(now, UTC), self._storage.keys.tls, self._files[0]
        names = x509.SubjectAlternativeName(map(_name, sorted({self._host, "localhost"})))
        try:
            held = x509.load_pem_x509_certificate(path.read_bytes())
            fits = held.public_key() == key.public_key()
            fits &= names in [extension.value for extension in held.extensions]
            fits &= held.not_valid_before_utc <= time < held.not_valid_after_utc - RENEW_BEFORE
        except (FileNotFoundError, ValueError):
            fits = False
        if not fits:
            subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "fedkey")])
            period = time - timedelta(days=1), time + LIFETIME
            issued = x509.CertificateBuilder(
                subject, subject, key.public_key(), x509.random_serial_number(), *period
            )
            signed = issued.add_extension(names, critical=False).sign(key, hashes.SHA256())
            write_durably(path, signed.public_bytes(serialization.Encoding.PEM))
        super().refresh(now)


def _name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)
