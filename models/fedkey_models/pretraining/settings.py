"""What a pretraining run can be told. Importing this needs no torch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PretrainSettings:
    vocabulary: int = 10_000
    width: int = 96
    units: int = 672
    emoji: int = 100
    passes: int = 4
    emoji_passes: int = 2
    # Emoji sets are not how people chat, so a pass of the next-word model sees only part of them.
    emoji_set_share: float = 0.2
    # The share of emoji-free messages that teaches the emoji model when to stay quiet.
    quiet_share: float = 0.15
    seed: int = 0
