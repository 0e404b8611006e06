"""What a policy is given: images, the robot's own state, and text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import pinocchio as pin

from embodied_ros.description.robot import Gripper
from embodied_ros.errors import ConfigError
from embodied_ros.motion.commands import Grip
from embodied_ros.motion.kinematics import Array, Posture
from embodied_ros.pictures import Rgb
from embodied_ros.policy.contract import Contract

STATE_NAMES = ("x", "y", "z", *(f"{axis}_axis_{part}" for axis in "xy" for part in "xyz"), "closure", "contact")
"""The tip's position and its first two axes in the base frame, and the gripper."""
CLOSURE, CONTACT = 9, 10


@dataclass(frozen=True)
class Observation:
    images: Mapping[str, Rgb]
    """By camera, at any size."""
    state: Array
    """In the order of STATE_NAMES."""
    text: str
    stamp_s: float = 0.0
    """When the images were taken. For the record, and not for the model."""
    joints: Mapping[str, float] = field(default_factory=dict)
    """The arm's positions, for policies that take them."""


class Policy(Protocol):
    @property
    def contract(self) -> Contract: ...

    def act(self, observation: Observation) -> Array:
        """A chunk: one row for each of the next steps, in the contract's units."""


def tip_of(state: Array) -> pin.SE3:
    x_axis, y_axis = state[3:6], state[6:9]
    return pin.SE3(np.column_stack([x_axis, y_axis, np.cross(x_axis, y_axis)]).astype(float), state[:3].astype(float))


def checked_images(observation: Observation, cameras: Sequence[str]) -> list[Rgb]:
    """Of those cameras. Raises unless they and the state are well formed."""
    if missing := [camera for camera in cameras if camera not in observation.images]:
        raise ConfigError(f"the model needs an image from the camera {missing[0]!r}")
    if np.shape(observation.state) != (len(STATE_NAMES),) or not np.isfinite(observation.state).all():
        raise ConfigError(f"the state must be {len(STATE_NAMES)} finite numbers: {', '.join(STATE_NAMES)}")
    images = [observation.images[camera] for camera in cameras]
    if any(each.dtype != np.uint8 or each.ndim != 3 or each.shape[2] != 3 or not each.size for each in images):
        raise ConfigError("each image must be an array of bytes, of shape (height, width, 3)")
    return images


def robot_state(posture: Posture, grip: Grip, gripper: Gripper) -> Array:
    closure = gripper.closure(posture.others[gripper.joint])
    return np.array([*posture.tip.translation, *posture.tip.rotation.T[:2].ravel(), closure, grip is Grip.CONTACT])
