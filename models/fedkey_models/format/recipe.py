"""The hyperparameters of local training, and the bounds within which a device accepts them."""

from dataclasses import dataclass

RARE = 1e-4  # a token is rare if its share of the public text is below this

# A manifest comes from the aggregator, so it must not be able to make a device reveal more or work
# much harder. Each pair is the lowest and the highest value that a device accepts.
BOUNDS = {
    "rate": (1e-4, 1.0),
    "rows": (1, 64),
    "length": (1, 64),
    "sampled_tokens": (1000, 4000),  # among fewer, the tokens that were typed would stand out
    "max_gradient_norm": (1e-2, 1.0),
    "rare": (RARE, 1e-2),
}
# Smaller batches would give a single sentence more steps. Larger ones would need more memory.
MIN_BATCH_TOKENS, MAX_BATCH_TOKENS = 160, 640


@dataclass(frozen=True)
class Recipe:
    """How a device trains one model. The bundle's step sizes were calibrated with these values.

    The defaults are what a manifest of format 1 implies, so they must not change.
    """

    rate: float  # the learning rate of SGD
    rows: int = 16  # of a batch
    length: int = 10  # tokens in each row of a batch
    sampled_tokens: int = 1000  # the expected size of a sampled softmax
    max_gradient_norm: float = 1.0
    rare: float = RARE  # the weights of rarer tokens are left out of updates
