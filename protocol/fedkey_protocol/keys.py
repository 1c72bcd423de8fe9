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

BLOCK = 1 << 16  # bytes of key stream at a time, which stay in the cache
_ZEROS = memoryview(bytes(BLOCK))


def public(key: X25519PrivateKey) -> str:
    return key.public_key().public_bytes_raw().hex()


def agree(key: X25519PrivateKey, peer: str) -> bytes:
    try:
        return key.exchange(X25519PublicKey.from_public_bytes(bytes.fromhex(peer)))
    except ValueError:
        raise PeerError("a public key is of low order") from None


def commit(seed: bytes) -> str:
    return hashlib.sha256(b"fedkey commitment" + seed).hexdigest()


def derive(secret: bytes, context: bytes, purpose: str) -> bytes:
    return HKDF(SHA256(), 32, salt=context, info=f"fedkey {purpose}".encode()).derive(secret)


def seal(key: bytes, plain: bytes) -> str:
    """Each key seals one message, so the nonce can be fixed."""
    return AESGCM(key).encrypt(bytes(12), plain, None).hex()


def unseal(key: bytes, sealed: str) -> bytes:
    try:
        return AESGCM(key).decrypt(bytes(12), bytes.fromhex(sealed), None)
    except InvalidTag:
        raise PeerError("a share was altered, or sealed for another plan or roster") from None


def key_stream(key: bytes, *encoding: NDArray[Any]) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
    """Each block of each lane in turn, beside as many numbers from AES-256-CTR."""
    cipher = Cipher(algorithms.AES256(key), modes.CTR(bytes(16))).encryptor()
    buffer = bytearray(BLOCK + 16)
    for lane in encoding:
        for start in range(0, len(lane), BLOCK // lane.itemsize):
            block = lane[start : start + BLOCK // lane.itemsize]
            cipher.update_into(_ZEROS[: block.nbytes], buffer)
            yield block, np.frombuffer(buffer, lane.dtype, len(block))
