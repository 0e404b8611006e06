"""What a policy is given: images, the robot's own state, and text."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from embodied_ros.description.robot import Gripper
from embodied_ros.motion.commands import Grip
from embodied_ros.motion.kinematics import Array, Posture
from embodied_ros.pictures import Rgb
from embodied_ros.policy.contract import ActionContract

STATE_NAMES = ("x", "y", "z", *(f"{axis}_axis_{part}" for axis in "xy" for part in "xyz"), "closure", "contact")
"""The tip's position and its first two axes in the base frame, and the gripper."""


@dataclass(frozen=True)
class Observation:
    images: Mapping[str, Rgb]
    """By camera, at any size."""
    state: Array
    """In the order of STATE_NAMES."""
    text: str
    stamp_s: float = 0.0
    """When the images were taken. For the record, and not for the model."""


class Policy(Protocol):
    @property
    def contract(self) -> ActionContract: ...

    def act(self, observation: Observation) -> Array:
        """A chunk: one row for each of the next steps, in the contract's units."""


def robot_state(posture: Posture, grip: Grip, gripper: Gripper) -> Array:
    closure = (posture.others[gripper.joint] - gripper.open) / (gripper.closed - gripper.open)
    return np.array([*posture.tip.translation, *posture.tip.rotation.T[:2].ravel(), closure, grip is Grip.CONTACT])
