"""The aggregator's private keys.

They are kept outside the database, so that a copy of the database is not enough to read a TOTP
secret or to sign a release.
"""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from cryptography.fernet import Fernet
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding

from fedkey_common.errors import InputError
from fedkey_protocol.signing import key_hash
from fedkey_server.storage.file_store import write_durably

SECRETS, SIGNING, TLS = KEYS = "secrets.key", "signing.key", "tls.key"


@dataclass(frozen=True)
class Keyring:
    cipher: Fernet  # for TOTP secrets
    signing: Ed25519PrivateKey
    tls: ec.EllipticCurvePrivateKey  # P-256, which TLS accepts on every Android version

    @classmethod
    def load(cls, data: Path) -> Self:
        try:
            signing, tls = (
                serialization.load_pem_private_key((data / name).read_bytes(), None)
                for name in (SIGNING, TLS)
            )
            if isinstance(signing, Ed25519PrivateKey) and isinstance(
                tls, ec.EllipticCurvePrivateKey
            ):
                return cls(Fernet((data / SECRETS).read_bytes()), signing, tls)
        except (FileNotFoundError, ValueError, TypeError):
            pass
        raise InputError(
            f"{data}: {', '.join(KEYS)}: one is missing or damaged. Check that --data names the "
            "database's own folder, or restore a backup."
        )

    @property
    def key(self) -> str:
        """The hash of the public signing key."""
        return key_hash(self.signing.public_key())

    @property
    def pin(self) -> str:
        """The hash of the public TLS key, which an invite tells the device to pin."""
        form = serialization.PublicFormat.SubjectPublicKeyInfo
        return hashlib.sha256(self.tls.public_key().public_bytes(Encoding.DER, form)).hexdigest()


def create_keys(data: Path) -> None:
    """Create the keys that the folder lacks."""
    pem = Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    made = {
        SECRETS: Fernet.generate_key(),
        SIGNING: Ed25519PrivateKey.generate().private_bytes(*pem),
        TLS: ec.generate_private_key(ec.SECP256R1()).private_bytes(*pem),
    }
    for name, key in made.items():
        if not (data / name).exists():
            write_durably(data / name, key)
