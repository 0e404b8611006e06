"""openpi's messages, and what this package's server puts in them."""

import re
from typing import Any, Self

import msgpack
import numpy as np
from pydantic import model_validator

from embodied_ros.config import MAX_TASK, Section
from embodied_ros.errors import EmbodiedError
from embodied_ros.policy.contract import ActionContract, JointContract
from embodied_ros.policy.embodiment import Embodiment
from embodied_ros.policy.observation import Observation
from embodied_ros.policy.settings import ImageSize

MAX_MESSAGE_BYTES = 32_000_000
MAX_ITEMS = 10_000
IMAGE, STATE, JOINTS, PROMPT = "observation/images/", "observation/state", "observation/joints", "prompt"


class Offer(Section):
    """The metadata that says what a server's policy is for."""

    name: str
    action_contract: ActionContract | None = None
    joint_contract: JointContract | None = None
    action_names: tuple[str, ...]
    terminates: bool
    robot: Embodiment
    image_size_px: ImageSize
    scales_whole_images: bool
    """The client may then scale them itself, and send less."""

    @model_validator(mode="after")
    def _one_contract(self) -> Self:
        if (self.action_contract is None) == (self.joint_contract is None):
            raise ValueError("it must declare either action_contract or joint_contract")
        return self


def packed(message: Any) -> bytes:
    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return {b"__ndarray__": True, b"data": value.tobytes(), b"dtype": value.dtype.str, b"shape": value.shape}
        return value.item()

    return bytes(msgpack.packb(message, default=plain))


def unpacked(content: bytes | str) -> dict[Any, Any]:
    def numbers(found: dict[Any, Any]) -> Any:
        if b"__ndarray__" not in found:
            return found[b"data"] if b"__npgeneric__" in found else found
        if not re.fullmatch(r"[<>|][biuf]\d", kind := found[b"dtype"]):
            raise ValueError(f"an array is of the type {kind}")
        return np.frombuffer(found[b"data"], kind).reshape(found[b"shape"])

    try:
        message = msgpack.unpackb(content, object_hook=numbers, max_array_len=MAX_ITEMS, max_map_len=MAX_ITEMS)
    except (ValueError, TypeError, KeyError, OverflowError) as error:
        raise EmbodiedError(f"a message is not openpi's msgpack: {error!r:.200}") from None
    if not isinstance(message, dict):
        raise EmbodiedError("a message is not a map")
    return message


def to_request(observation: Observation) -> dict[str, Any]:
    images = {IMAGE + camera: image for camera, image in observation.images.items()}
    return images | {STATE: observation.state, JOINTS: dict(observation.joints), PROMPT: observation.text}


def from_request(request: dict[Any, Any], robot: Embodiment) -> Observation:
    wanted = [*(IMAGE + camera for camera in robot.cameras), STATE, PROMPT]
    if missing := [key for key in wanted if key not in request]:
        raise EmbodiedError(f"the observation lacks {', '.join(missing)}; see example_observation in the metadata")
    if not (isinstance(text := request[PROMPT], str) and 0 < len(text.strip()) <= MAX_TASK):
        raise EmbodiedError(f"{PROMPT} must be a text of 1 to {MAX_TASK} characters")
    try:
        images = {camera: np.asarray(request[IMAGE + camera]) for camera in robot.cameras}
        joints = {name: float(position) for name, position in request.get(JOINTS, {}).items()}
        return Observation(images, np.asarray(request[STATE], float), text, joints=joints)
    except (ValueError, TypeError, AttributeError):
        raise EmbodiedError(f"the images and {STATE} must be arrays, and {JOINTS} a map of names to numbers") from None
