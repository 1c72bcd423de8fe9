"""Password hashes and one-time codes."""

import hmac
import secrets
from pathlib import Path
from threading import BoundedSemaphore

import pyotp
from cryptography.exceptions import InvalidKey
from cryptography.fernet import Fernet
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from fedkey_models.files import write_atomically

CODE_SECONDS = 30
_HASHING = BoundedSemaphore(2)  # each hash takes 64 MiB


def hash_password(password: str, cost: tuple[int, int]) -> str:
    memory, passes = cost
    argon = Argon2id(
        salt=secrets.token_bytes(16), length=32, iterations=passes, lanes=1, memory_cost=memory
    )
    with _HASHING:
        return argon.derive_phc_encoded(password.encode())


def password_matches(password: str, hashed: str) -> bool:
    try:
        with _HASHING:
            Argon2id.verify_phc_encoded(password.encode(), hashed)
    except InvalidKey:
        return False
    return True


def step_of_code(secret: str, code: str, now: float) -> int | None:
    """The time step that the code belongs to. A phone's clock may be one step off."""
    current = int(now // CODE_SECONDS)
    for step in (current + 1, current, current - 1):
        if hmac.compare_digest(pyotp.HOTP(secret).at(step), code):
            return step
    return None


def secrets_cipher(path: Path) -> Fernet:
    """Its key is kept apart from the database, so that a copy of that holds no TOTP secret."""
    if not path.exists():
        write_atomically(path, Fernet.generate_key(), mode=0o600)
    return Fernet(path.read_bytes())
