"""Encryption for typed text that the simulator puts on a disk or sends to a cluster."""

import secrets

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

NONCE = 12


class Seal:
    """AES-GCM with a random nonce for each message. `close` encrypts, and `open` decrypts."""

    def __init__(self, key: bytes) -> None:
        self._cipher = AESGCM(key)

    def close(self, plain: bytes) -> bytes:
        nonce = secrets.token_bytes(NONCE)
        return nonce + self._cipher.encrypt(nonce, plain, None)

    def open(self, sealed: bytes) -> bytes:
        return self._cipher.decrypt(sealed[:NONCE], memoryview(sealed)[NONCE:], None)
