"""The settings of a pretraining run. This module does not import torch."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class PretrainSettings:
    language: str = "en"
    vocabulary: int = 10_000
    width: int = 96
    units: int = 672
    emoji: int = 100
    passes: int = 4
    emoji_passes: int = 2
    # By a source's name: how many times a pass of the next-word model reads that source.
    weights: dict[str, float] = field(default_factory=dict)
    # The weight of an emoji set that has none of its own. Such sets are not how people chat.
    emoji_set_share: float = 0.2
    # By phrase: the share of the messages with that phrase that is read.
    thin: dict[str, float] = field(default_factory=dict)
    # A source is thinned until it uses no word more than this many times as often as the others.
    max_overuse: float | None = None
    # Emoji-free messages for each one with emoji. They teach the emoji model when to stay quiet.
    quiet_ratio: float = 0.5
    seed: int = 0
