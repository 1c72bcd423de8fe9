"""The published vectors against the code, and against a client written from docs/protocol.md."""

import hashlib
import json

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from fedkey_protocol.enrolment import Invite
from tests import ROOT
from tests.protocol.vectors import vectors

VECTORS = json.loads((ROOT / "docs/protocol-vectors.json").read_text())
P, unhex = 2**256 + 297, bytes.fromhex


def test_the_file_is_what_the_code_gives():
    assert json.loads(json.dumps(vectors())) == VECTORS


def test_invites():
    for case in VECTORS["invites"]["accepted"]:
        assert {"link": case["link"], **Invite.parse(case["link"]).model_dump()} == case
    for link in VECTORS["invites"]["refused"]:
        with pytest.raises(ValueError, match=r"an invite is like|validation error"):
            Invite.parse(link)


def digest(message):
    text = json.dumps(message, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).digest()


@pytest.mark.parametrize("kind", ["plan", "release"])
def test_signatures_follow_the_document(kind):
    case = VECTORS["signatures"][kind]
    key, value = (unhex(case["signature"][name]) for name in ("key", "value"))
    assert hashlib.sha256(key).hexdigest() == VECTORS["signatures"]["key_hash"]
    signed = f"fedkey {kind}".encode() + digest(case["message"])
    Ed25519PublicKey.from_public_bytes(key).verify(value, signed)


def padded(numbers, key, width, sign):
    encryptor = Cipher(algorithms.AES256(key), modes.CTR(bytes(16))).encryptor()
    widths = [width] * (len(numbers) - 7) + [4] * 7
    stream = [int.from_bytes(encryptor.update(bytes(w)), "little") for w in widths]
    return [(n + sign * s) % 256**w for n, s, w in zip(numbers, stream, widths, strict=True)]


def packed(numbers, bits):
    update, out = numbers[:-7], b"".join(n.to_bytes(4, "little") for n in numbers[-7:])
    for byte in range(bits // 8):
        out += bytes(n >> 8 * byte & 255 for n in update)
    for bit in range(bits // 8 * 8, bits):
        plane = bytearray(-(-len(update) // 8))
        for i, n in enumerate(update):
            plane[i // 8] |= (n >> bit & 1) << 7 - i % 8
        out += plane
    return out.hex()


@pytest.mark.parametrize("case", VECTORS["lanes"], ids=lambda case: case["bits"])
def test_pads_and_packing_follow_the_document(case):
    numbers = padded(case["update"] + case["counts"], unhex(case["pad_key"]), case["width"], 1)
    assert packed(numbers, case["bits"]) == case["packed_with_pad_added"]


@pytest.mark.parametrize("me", [0, 7])
def test_a_round_follows_the_document(me):
    example = VECTORS["round"]
    told, roster = example["seats"][str(me)], example["roster"]["keys"]
    context = digest(example["plan"]) + digest(example["roster"])

    def derive(secret, purpose):
        return HKDF(SHA256(), 32, context, f"fedkey {purpose}".encode()).derive(secret)

    def agree(kind, peer):
        key = X25519PrivateKey.from_private_bytes(unhex(told[f"{kind}_secret"]))
        return key.exchange(X25519PublicKey.from_public_bytes(unhex(roster[peer][kind])))

    def share(secret, coefficients, seat):
        terms = enumerate([told[secret], *told[f"{coefficients}_coefficients"]])
        return (sum(int(c, 16) * (seat + 1) ** k for k, c in terms) % P).to_bytes(33)

    def both(seat):
        return share("seed", "seed", seat) + share("padding_secret", "padding", seat)

    def box(peer, sender, recipient):
        return AESGCM(derive(agree("sealing", peer), f"share {sender} {recipient}"))

    peers = set(range(15)) - {me}
    sealed = {str(p): box(p, me, p).encrypt(bytes(12), both(p), None).hex() for p in peers}
    assert sealed == told["shares"]["sealed"]
    assert derive(agree("sealing", me ^ 1), "rounding").hex() == told["rounding_key"]

    held = {me: both(me)}
    numbers = padded(told["update"] + told["counts"], derive(unhex(told["seed"]), "own pad"), 1, 1)
    for peer, text in ((int(peer), text) for peer, text in told["inbox"]["sealed"].items()):
        held[peer] = box(peer, peer, me).decrypt(bytes(12), unhex(text), None)
        key = derive(agree("padding", peer), "pair pad")
        numbers = padded(numbers, key, 1, 1 if me < peer else -1)
    assert packed(numbers, 4) == told["upload"]

    alive = example["survivors"]["survivors"]
    revealed = {str(s): (b[:33] if s in alive else b[33:]).hex() for s, b in held.items()}
    assert revealed == told["revealed"]["shares"]
