"""The personal mask as it is stored, at the strength at which it predicts new text best."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from safetensors.numpy import load, save

from fedkey_device.personal.mask import Mask
from fedkey_models.bundle import TOKENIZER, Bundle, digest
from fedkey_models.format.layout import Floats, Task
from fedkey_models.inference.network import Network, softmax
from fedkey_models.text import Unit, split
from fedkey_models.text.redaction import Typed

# The first value of each list is the default. Another is chosen only if it wins by the margin.
STEP_STRENGTHS, DROP_STRENGTHS = (1.0, 0.5, 0.0), (0.0, 1.0)
MARGIN = 3.0  # in nats, over all the words weighed
MAX_WEIGHED = 600  # words
Question = tuple[int, int]  # the indexes of a message, and of a word in it


class Personal(NamedTuple):
    """A mask, and the weights that it gives."""

    mask: Mask | None = None
    strength: float = 0.0  # how strongly the mask applies; 0 switches it off
    weights: bytes = b""  # the masked weights, stored so that opening takes little memory
    vocabulary: str = ""  # `vocabulary_of` the bundle that the mask fits
    release: str = ""  # `release_of` the bundle on which the strength was chosen
    trained: bytes = b""  # `weights` are the first release's. These are a later one's, masked too.

    def network(self, bundle: Bundle) -> Network:
        if self.mask is None or not self.strength:
            return bundle.network(Task.WORD)
        first = self.mask.network(bundle, self.weights)
        if not self.trained:
            return first
        return bundle.shortlisted(first, self.mask.network(bundle, self.trained))

    def first_name(self, bundle: Bundle) -> str:
        """Return a hash of all that the memory's keys depend on, which no later release changes."""
        masked = digest(self.weights) if self.strength else ""
        return digest(f"{vocabulary_of(bundle)} {masked}".encode())

    def encode(self) -> bytes:
        names = np.frombuffer(f"{self.vocabulary} {self.release}".encode(), np.uint8)
        tensors = {"weighed": np.array([self.strength]), "names": names}
        tensors["weights"] = np.frombuffer(self.weights, np.uint8)
        if self.trained:
            tensors["trained"] = np.frombuffer(self.trained, np.uint8)
        return save(tensors | (self.mask._asdict() if self.mask else {}))

    @classmethod
    def decode(cls, data: bytes) -> Self:
        tensors = load(data)
        strength, *_ = tensors.pop("weighed").tolist()  # version 0.2 stored a second number
        vocabulary, release = tensors.pop("names").tobytes().decode().split()
        weights = tensors.pop("weights").tobytes()
        trained = tensors.pop("trained", np.zeros(0)).tobytes()
        mask = Mask(**tensors) if tensors else None
        return cls(mask, strength, weights, vocabulary, release, trained)


def vocabulary_of(bundle: Bundle) -> str:
    """Return a hash of the tokenizer and the first word model. A mask fits where that is equal."""
    hashes, shapes = bundle.manifest.files, bundle.layout(Task.WORD).shape_key
    first = hashes.get(Task.WORD.first_file, hashes[Task.WORD.weights_file])
    return digest(f"{hashes[TOKENIZER]} {shapes} {first}".encode())


def release_of(bundle: Bundle) -> str:
    """Return a name for the bundle's next-word weights, and for how far they are followed."""
    hashes = bundle.manifest.files
    weights, first = hashes[Task.WORD.weights_file], hashes.get(Task.WORD.first_file)
    return f"{weights}/{first}/{bundle.follow(Task.WORD)}" if first else weights


def weigh(bundle: Bundle, mask: Mask | None, held_back: Sequence[Typed]) -> Personal:
    """Return the personal model with the best strength for the mask.

    The best strength gives the highest likelihood to the newest held-back words that the person
    typed without a suggestion or an autocorrection.
    """
    messages, asked = _questions(bundle, held_back)
    tried = [Personal()]
    if mask:
        strengths = (STEP_STRENGTHS if mask.is_signed else DROP_STRENGTHS)[: None if asked else 1]
        tried = [_masked(bundle, mask, strength) for strength in strengths]
    likelihoods = np.zeros(len(tried))
    if len(tried) > 1:
        chances = [_chances(bundle, p.network(bundle), messages, asked) for p in tried]
        likelihoods += np.log(np.array(chances) + 1e-30).sum(axis=1)
    likelihoods[0] += MARGIN
    vocabulary, release = vocabulary_of(bundle), release_of(bundle)
    return tried[likelihoods.argmax()]._replace(vocabulary=vocabulary, release=release)


def _masked(bundle: Bundle, mask: Mask, strength: float) -> Personal:
    if not strength:
        return Personal(mask)
    first = mask.apply(bundle.first_release(Task.WORD), strength)
    trained = mask.apply(bundle, strength) if bundle.follow(Task.WORD) else b""
    return Personal(mask, strength, first, trained=trained)


def _questions(
    bundle: Bundle, held_back: Sequence[Typed]
) -> tuple[list[list[Unit]], list[Question]]:
    """Return the newest held-back messages as units, and their words that can be scored."""
    messages: list[list[Unit]] = []
    asked: list[Question] = []
    for message in reversed(held_back):
        if len(asked) >= MAX_WEIGHED:
            break
        messages.append(split(message.text))
        for n, unit in enumerate(messages[-1]):
            aided = message.is_assisted(unit.start, unit.end)
            if unit.text in bundle.lexicon.numbers and not aided:
                asked.append((len(messages) - 1, n))
    return messages, asked


def _chances(
    bundle: Bundle, network: Network, messages: list[list[Unit]], asked: list[Question]
) -> Floats:
    """Return the network's probability for each of the words in `asked`."""
    texts = [bundle.tokenizer.encode_units(units) for units in messages]
    of_tokens = [np.ones(len(tokens) - 1) for tokens in texts]
    for live, place, reading in network.read_all([tokens[:-1] for tokens in texts]):
        for n, row in zip(live, softmax(reading.logits), strict=True):
            of_tokens[n][place] = row[texts[n][place + 1]]
    edges = [bundle.tokenizer.edges(units) for units in messages]
    return np.array([of_tokens[m][edges[m][u] : edges[m][u + 1]].prod() for m, u in asked])
