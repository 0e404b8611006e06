"""What the numbers of an action mean. Every checkpoint and dataset declares it, and nothing has a default."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pinocchio as pin
from pydantic import model_validator

from embodied_ros.config import Positive, Section
from embodied_ros.motion.kinematics import Array, displaced

ACTION_NAMES = ("terminate", "x", "y", "z", "rx", "ry", "rz", "gripper")
TERMINATE, TRANSLATION, ROTATION, GRIPPER = 0, slice(1, 4), slice(4, 7), 7
DELTAS = slice(1, 7)
_UNDECIDED = 0.1
"""A gripper value within this share of the middle changes nothing, so noise there does not work the gripper."""


@dataclass(frozen=True)
class Step:
    """One action in SI units."""

    translation_m: Array
    rotation_rad: Array
    """A rotation vector."""
    closure: float | None
    """0 opens the gripper, 1 closes it, and None leaves it."""
    terminate: bool


class ActionContract(Section):
    """An action is eight numbers: terminate (above 0.5), three of translation, three of rotation, and the gripper."""

    translation_unit_m: Positive
    """The metres that a translation of 1 stands for."""
    rotation_unit_rad: Positive
    """The radians that a rotation of 1 stands for."""
    frame: Literal["base", "tool"]
    """Whose axes the deltas use: the base frame's, or those of the tip before the step."""
    rotation: Literal["rotation_vector", "euler_xyz"]
    """`euler_xyz` is roll, pitch and yaw about the frame's fixed axes, in that order."""
    anchor: Literal["measured", "target"]
    """A chunk starts from the pose that was measured when its images were taken, or from the one commanded then."""
    period_s: Positive
    """How long one step takes."""
    gripper_open: float
    """The value that opens the gripper."""
    gripper_closed: float
    """The value that closes it. Values midway between the two leave it as it is, so changes can be declared too."""

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if self.gripper_open == self.gripper_closed:
            raise ValueError("gripper_open and gripper_closed must differ")
        return self

    def step(self, action: Array) -> Step:
        turn = np.asarray(action[ROTATION], float) * self.rotation_unit_rad
        closure = float(action[GRIPPER] - self.gripper_open) / (self.gripper_closed - self.gripper_open)
        return Step(
            np.asarray(action[TRANSLATION], float) * self.translation_unit_m,
            turn if self.rotation == "rotation_vector" else pin.log3(pin.rpy.rpyToMatrix(turn)),
            None if abs(closure - 0.5) < _UNDECIDED else float(closure > 0.5),
            bool(action[TERMINATE] > 0.5),
        )

    def moved(self, tip: pin.SE3, step: Step) -> pin.SE3:
        """Where the step takes the tip."""
        axes = tip.rotation if self.frame == "tool" else np.eye(3)
        return displaced(tip, axes @ step.translation_m, axes @ step.rotation_rad)
