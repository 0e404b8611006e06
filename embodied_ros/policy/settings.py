"""What a policy's card declares. This file imports no torch."""

from typing import Annotated, Literal

from pydantic import Field

from embodied_ros.config import Name, Section
from embodied_ros.policy.contract import ActionContract
from embodied_ros.policy.embodiment import Embodiment
from embodied_ros.policy.tokens import ActionTokens, Scheme, Statistics, chosen_key

TEXT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
VLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
HOPELESS, SURE = 0.2, 0.5
"""The affordance's values that stand for probabilities of 0 and 1, as in the paper."""
Side = Annotated[int, Field(ge=32, le=2048, multiple_of=16)]
ImageSize = tuple[Annotated[int, Field(ge=8, le=2048)], Annotated[int, Field(ge=8, le=2048)]]
Depth = Annotated[int, Field(ge=0, le=200)]


class PolicyOptions(Section):
    statistics: str = ""
    """The key of the action statistics, for a checkpoint that has several."""
    token_by_token: bool = False
    """RT-2 decodes as in the paper, not a whole chunk in one pass."""
    plan: bool = False
    """RT-2 writes a plan before each chunk."""
    device: str = "auto"
    """Such as `cpu` or `cuda:1`."""
    threads: Annotated[int, Field(ge=1, le=1024)] = 1
    """For inference on a CPU."""
    key_variable: str = "EMBODIED_ROS_POLICY_KEY"
    """The environment variable that holds a policy server's key, if it has one."""


class Sight(Section):
    """What a model looks at."""

    robot: Embodiment
    """The robot that the weights are for. Its cameras are the model's, in order."""
    image_size_px: tuple[Side, Side]
    """Width and height. Each camera's whole image is scaled to this."""
    uses_state: bool = True
    """False if it learned from episodes that have none. It is then given zeros."""

    @property
    def cameras(self) -> list[str]:
        return list(self.robot.cameras)


class PolicySettings(Sight):
    contract: ActionContract
    bin_scheme: Scheme
    statistics: Annotated[dict[Name, Statistics], Field(min_length=1)]
    """By key. With several, the one to use must be named."""
    horizon: Annotated[int, Field(ge=1, le=64)]
    """Steps in a chunk."""

    def tokens(self, key: str = "") -> ActionTokens:
        return ActionTokens(self.bin_scheme, self.statistics[chosen_key(key, self.statistics)])


class Rt1Settings(PolicySettings):
    text_model: Name


class Rt2Settings(PolicySettings):
    vlm: Name
    vision_layers: Depth
    """The first so many are kept; 0 keeps all."""
    language_layers: Depth
    """The same."""
    connector: Literal["pretrained", "resampler"]
    """The VLM's own, or a new one that looks for what the task names."""
    lora_rank: Annotated[int, Field(ge=0, le=1024)]
    """0 fine-tunes in full."""
    plans: bool
    """It has learned to write a plan before its actions."""


class AffordanceSettings(Sight):
    text_model: Name
    discount: Annotated[float, Field(gt=0, lt=1)]


def probability(value: float) -> float:
    return min(1.0, max(0.0, float(value - HOPELESS) / (SURE - HOPELESS)))
