"""What a pretraining run can be told. Importing this needs no torch."""

from pydantic import BaseModel, ConfigDict, Field


class PretrainSettings(BaseModel):
    model_config = ConfigDict(frozen=True)

    vocabulary: int = Field(10_000, ge=400)
    width: int = Field(96, ge=1)
    units: int = Field(672, ge=1)
    emoji: int = 100
    passes: int = Field(4, ge=1)
    emoji_passes: int = Field(2, ge=1)
    # Emoji sets are not how people chat, so a pass of the next-word model sees only part of them.
    emoji_set_share: float = 0.2
    # The share of emoji-free messages that teaches the emoji model when to stay quiet.
    quiet_share: float = 0.15
    seed: int = Field(0, ge=0)
