"""What a world model's card declares. This file imports no torch."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from embodied_ros.config import Name, Section
from embodied_ros.policy.settings import Side
from embodied_ros.world_model.action_map import ActionMap

MAX_STEPS = 256
"""Of one rollout."""
MAX_ROLLOUTS = 64
"""In one batch."""
MAX_TEMPERATURE = 5.0
NAMELESS = "video"
"""The camera of a model that learned from video files. It stands for a dataset's or a robot's first."""
Count = Annotated[int, Field(ge=1, le=64)]


class Stack(Section):
    """One ST-transformer."""

    width: Annotated[int, Field(ge=16, le=8192)]
    heads: Count
    depth: Count

    @model_validator(mode="after")
    def _divisible(self) -> Self:
        if self.width % self.heads:
            raise ValueError("width must be a multiple of heads")
        return self


class WorldSettings(Section):
    cameras: Annotated[tuple[Name, ...], Field(min_length=1, max_length=8)]
    """A frame is these side by side, or the first alone. Latent actions are read from the first."""
    image_size_px: tuple[Side, Side]
    """Of each camera."""
    fps: Annotated[float, Field(gt=0, le=120)]
    context: Annotated[int, Field(ge=4, le=64, multiple_of=4)]
    """Frames that attention looks back over."""
    patch_px: Literal[2, 4, 8, 16]
    digits: Count
    """A patch's token is this many whole numbers."""
    levels: Annotated[int, Field(ge=3, le=255)]
    """Of each digit."""
    encoder: Stack
    decoder: Stack
    codes: Annotated[int, Field(ge=2, le=64)]
    """Latent actions."""
    action_encoder: Stack
    action_decoder: Stack
    dynamics: Stack
    passes: Count
    """MaskGIT's steps for each frame."""
    action_map: ActionMap | None = None


def _stack(width: int, heads: int, depth: int) -> dict[str, int]:
    return {"width": width, "heads": heads, "depth": depth}


PRESETS: dict[str, dict[str, Any]] = {
    "small": {
        "context": 16,
        "patch_px": 8,
        "digits": 40,
        "levels": 31,
        "encoder": _stack(96, 2, 1),
        "decoder": _stack(128, 2, 1),
        "codes": 8,
        "action_encoder": _stack(64, 2, 2),
        "action_decoder": _stack(64, 2, 1),
        "dynamics": _stack(128, 4, 4),
        "passes": 2,
    },
    "coinrun": {
        "context": 16,
        "patch_px": 4,
        "digits": 5,
        "levels": 4,
        "encoder": _stack(512, 8, 8),
        "decoder": _stack(512, 8, 8),
        "codes": 8,
        "action_encoder": _stack(512, 8, 8),
        "action_decoder": _stack(512, 8, 8),
        "dynamics": _stack(512, 8, 12),
        "passes": 25,
    },
}
