"""The aggregator signs each release and plan. Both name every download by its hash."""

import hashlib

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from fedkey_protocol.errors import PeerError
from fedkey_protocol.messages import Plan, Release, Signature


def key_hash(key: Ed25519PublicKey) -> str:
    return hashlib.sha256(key.public_bytes_raw()).hexdigest()


def sign(key: Ed25519PrivateKey, message: Plan | Release) -> Signature:
    public = key.public_key().public_bytes_raw()
    return Signature(key=public.hex(), value=key.sign(_signed_bytes(message)).hex())


def verify(message: Plan | Release, signature: Signature, invited_by: str) -> None:
    """Raise PeerError unless the message is signed by the key whose hash is `invited_by`."""
    key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(signature.key))
    if key_hash(key) != invited_by:
        raise PeerError(f"the {_kind(message)} is signed by another key than the invite names")
    try:
        key.verify(bytes.fromhex(signature.value), _signed_bytes(message))
    except InvalidSignature:
        raise PeerError(f"the {_kind(message)}'s signature is false") from None


def _kind(message: Plan | Release) -> str:
    return "plan" if isinstance(message, Plan) else "release"


def _signed_bytes(message: Plan | Release) -> bytes:
    return f"fedkey {_kind(message)}".encode() + message.digest()
