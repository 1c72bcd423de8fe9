"""What the Python engine puts into a ballot."""

from fedkey_device.federated.voting import unlisted_words
from fedkey_device.store import RoundText
from fedkey_models.bundle import digest
from fedkey_protocol.ballots.cells import fill_in
from fedkey_protocol.messages import Ballot

MESSAGES = [
    "Shiok! so shiok,lah [HIDDEN] 1234 gr8 :D",
    "Quenby’s привет 𞤢𞤣𞤤𞤥 नमस्ते supercalifragilisticx www.zorbax.org",
]


def ballot_vectors(base):
    ballot, key = Ballot(id="fe" * 16, prefixes=[3, 5, 7, 9, 11, 13]), bytes(range(32))
    words = unlisted_words(RoundText(MESSAGES, []), base)
    return {
        "ballot": ballot.model_dump(),
        "messages": MESSAGES,
        "words": words,
        "key": key.hex(),
        "bits": digest(fill_in(ballot, words, key).tobytes()),
    }
