"""Password hashes, one-time codes and recovery codes."""

import base64
import hmac
import secrets
import unicodedata

import pyotp
from cryptography.exceptions import InvalidKey
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from fedkey_models.bundle import digest

CODE_SECONDS = 30
# Argon2id's memory in KiB and its passes: RFC 9106's second recommended setting.
PASSWORD_COST = (1 << 16, 3)


def hash_password(password: str, cost: tuple[int, int]) -> str:
    memory, passes = cost
    argon = Argon2id(
        salt=secrets.token_bytes(16), length=32, iterations=passes, lanes=1, memory_cost=memory
    )
    return argon.derive_phc_encoded(_bytes_of(password))


def password_matches(password: str, stored: str) -> bool:
    try:
        Argon2id.verify_phc_encoded(_bytes_of(password), stored)
    except InvalidKey:
        return False
    return True


def step_of_code(secret: str, code: str, now: float) -> int | None:
    """Return the code's TOTP time step, or None. A phone's clock may be one time step off."""
    current = int(now // CODE_SECONDS)
    for step in (current + 1, current, current - 1):
        if hmac.compare_digest(pyotp.HOTP(secret).at(step), code):
            return step
    return None


def recovery_code() -> str:
    """Return a code of 80 random bits, which is enough to be safe under a fast hash."""
    letters = base64.b32encode(secrets.token_bytes(10)).decode().lower()
    return "-".join(letters[n : n + 4] for n in range(0, 16, 4))


def hashed(secret: str) -> str:
    """Return the form in which an invite, a token or a recovery code is stored."""
    return digest(secret.encode())


def _bytes_of(password: str) -> bytes:
    """Normalise the password, because keyboards differ in how they compose an accent."""
    return unicodedata.normalize("NFKC", password).encode()
