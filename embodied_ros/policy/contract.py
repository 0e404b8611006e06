"""What the numbers of an action mean. Every checkpoint and dataset declares it, and nothing has a default."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

import numpy as np
import pinocchio as pin
from pydantic import Field, model_validator

from embodied_ros.config import Name, Positive, Section
from embodied_ros.motion.kinematics import Array, Posture, displaced, rotation_between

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


class _Contract(Section):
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

    def _step(self, action: Array, translation_m: Array, rotation_rad: Array) -> Step:
        closure = float(action[-1] - self.gripper_open) / (self.gripper_closed - self.gripper_open)
        decided = None if abs(closure - 0.5) < _UNDECIDED else float(closure > 0.5)
        return Step(translation_m, rotation_rad, decided, bool(action[TERMINATE] > 0.5))


class ActionContract(_Contract):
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

    @property
    def names(self) -> tuple[str, ...]:
        return ACTION_NAMES

    def step(self, action: Array) -> Step:
        turn = np.asarray(action[ROTATION], float) * self.rotation_unit_rad
        return self._step(
            action,
            np.asarray(action[TRANSLATION], float) * self.translation_unit_m,
            turn if self.rotation == "rotation_vector" else pin.log3(pin.rpy.rpyToMatrix(turn)),
        )

    def moved(self, tip: pin.SE3, step: Step) -> pin.SE3:
        """Where the step takes the tip."""
        axes = tip.rotation if self.frame == "tool" else np.eye(3)
        return displaced(tip, axes @ step.translation_m, axes @ step.rotation_rad)


class JointContract(_Contract):
    """An action is terminate (above 0.5), a number for each joint, and the gripper."""

    joints: Annotated[tuple[Name, ...], Field(min_length=1, max_length=100)]
    """The arm's, in the policy's order."""
    values: Literal["positions", "changes", "velocities"]
    """A change is over one step, and a velocity over a second. Both start from the positions that were measured."""
    unit: Positive
    """The radians that a position of 1 stands for, or for a sliding joint the metres. It holds for the state too."""
    gain: Positive | None = None
    """Changes and velocities need it, and are multiplied by it too: 1, or the maximum that they are shares of."""

    @model_validator(mode="after")
    def _scaled(self) -> Self:
        if (self.gain is None) != (self.values == "positions"):
            raise ValueError("changes and velocities need a gain, and positions take none")
        return self

    @property
    def names(self) -> tuple[str, ...]:
        return ("terminate", *self.joints, "gripper")

    def postures(self, actions: Array, start: Posture) -> list[Posture]:
        """After each action."""
        kinematics = start.kinematics
        values = actions[:, [1 + self.joints.index(name) for name in kinematics.names]] * self.unit
        if self.values != "positions":
            scale = (self.gain or 1.0) * (self.period_s if self.values == "velocities" else 1.0)
            values = start.positions + scale * values.cumsum(axis=0)
        return [start.moved_to(start.positions + kinematics.difference(row, start.positions)) for row in values]

    def step(self, action: Array, before: pin.SE3, after: pin.SE3) -> Step:
        return self._step(action, after.translation - before.translation, rotation_between(before, after))


Contract = ActionContract | JointContract


def tool_deltas(period_s: float) -> ActionContract:
    """The contract of the episodes that this package records."""
    return ActionContract(
        translation_unit_m=1.0,
        rotation_unit_rad=1.0,
        frame="tool",
        rotation="rotation_vector",
        anchor="measured",
        period_s=period_s,
        gripper_open=0.0,
        gripper_closed=1.0,
    )
