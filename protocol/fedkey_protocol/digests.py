"""The `Content-Digest` header (RFC 9530), by which a message that was damaged on its way is known.

A padded upload looks like noise, so nothing else would notice damage before it had spoilt a sum.
"""

import base64
import hashlib

HEADER = "content-digest"


def content_digest(body: bytes) -> str:
    return f"sha-256=:{base64.b64encode(hashlib.sha256(body).digest()).decode()}:"


def is_intact(body: bytes, header: str | None) -> bool:
    """Return whether the body matches its header. A body without one cannot be checked."""
    return header is None or content_digest(body) in header
