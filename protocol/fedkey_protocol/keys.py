"""Key agreement, key derivation, sealed shares and key streams."""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from numpy.typing import NDArray

from fedkey_protocol.errors import PeerError

BLOCK = 1 << 16  # the bytes of key stream made at a time, few enough to stay in the CPU's cache
_ZEROS = memoryview(bytes(BLOCK))


def public(key: X25519PrivateKey) -> str:
    return key.public_key().public_bytes_raw().hex()


def agree(key: X25519PrivateKey, peer: str) -> bytes:
    """Return the X25519 secret that this key shares with a peer's public key."""
    try:
        return key.exchange(X25519PublicKey.from_public_bytes(bytes.fromhex(peer)))
    except ValueError:
        raise PeerError("a public key is of low order") from None


def commit(seed: bytes) -> str:
    """Return a hash that binds a device to its seed without revealing the seed."""
    return hashlib.sha256(b"fedkey commitment" + seed).hexdigest()


def derive(secret: bytes, context: bytes, purpose: str) -> bytes:
    """Return a key for one purpose in one round, by HKDF."""
    return HKDF(SHA256(), 32, salt=context, info=f"fedkey {purpose}".encode()).derive(secret)


def seal(key: bytes, plain: bytes) -> str:
    """Encrypt with AES-GCM. Each key encrypts only one message, so the nonce can be fixed."""
    return AESGCM(key).encrypt(bytes(12), plain, None).hex()


def unseal(key: bytes, sealed: str) -> bytes:
    try:
        return AESGCM(key).decrypt(bytes(12), bytes.fromhex(sealed), None)
    except InvalidTag:
        raise PeerError("a share was altered, or sealed for another plan or roster") from None


def key_stream(key: bytes, *arrays: NDArray[Any]) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
    """Yield each block of each array, with as many numbers from the key's AES-256-CTR stream."""
    cipher = Cipher(algorithms.AES256(key), modes.CTR(bytes(16))).encryptor()
    buffer = bytearray(BLOCK + 16)
    for array in arrays:
        for start in range(0, len(array), BLOCK // array.itemsize):
            block = array[start : start + BLOCK // array.itemsize]
            cipher.update_into(_ZEROS[: block.nbytes], buffer)
            yield block, np.frombuffer(buffer, array.dtype, len(block))
