"""How values are estimated. This file imports no torch."""

from typing import Annotated

from pydantic import Field

from embodied_ros.config import Name, ServerSettings
from embodied_ros.policy.phrases import Phrases
from embodied_ros.policy.settings import Depth, Sight

FEATURES = "facebook/dinov2-small"
DETECTOR_FRAMES = 16


class ValueSettings(ServerSettings):
    """GVL is used if `vlm` is given; otherwise the task's examples if it has any; otherwise the tuned model."""

    model: str = "value"
    """The tuned model: `value`, a checkpoint's folder, or `none`."""
    vlm: str = ""
    """A vision-language model for GVL: a hub id or folder, or with `server_url` the name it is served under."""
    image_px: Annotated[int, Field(ge=64, le=1024, multiple_of=64)] = 256
    """The side of a frame, for a local VLM."""
    description_tokens: Annotated[int, Field(ge=0, le=100)] = 0
    """How much a local VLM may write about each frame before its value."""
    features: str = FEATURES
    """The image encoder that compares frames with examples."""
    device: str = "auto"
    """Such as `cpu` or `cuda:1`."""


class TunedSettings(Sight):
    """What a tuned value model's card declares."""

    vlm: Name
    """Whose vision tower is the backbone."""
    vision_layers: Depth
    tasks: tuple[Name, ...]
    """Those that it was trained on."""
    phrases: Phrases
