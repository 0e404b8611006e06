"""What a skill can see and do."""

from enum import IntEnum
from typing import Protocol

import pinocchio as pin

from embodied_ros.errors import EmbodiedError
from embodied_ros.motion.commands import Command, Status
from embodied_ros.motion.kinematics import Posture
from embodied_ros.motion.planar import Pose2

PERIOD_S = 0.05


class SkillCode(IntEnum):
    """Equal to the constants of ExecuteSkill.action."""

    NONE = 0
    FAILED = 200
    INVALID_GOAL = 201
    TIMEOUT = 202
    CANCELED = 203
    STOPPED = 204
    UNVERIFIED = 205


class SkillError(EmbodiedError):
    def __init__(self, code: SkillCode, message: str) -> None:
        super().__init__(message)
        self.code = code


class UnknownLoadError(SkillError):
    """The gripper holds something that this skill did not pick, so its contact is no evidence of the target."""


class View(Protocol):
    """The robot's latest measurements. Stale ones raise GateError."""

    def time_s(self) -> float: ...

    def status(self) -> Status:
        """The gate's, no older than the last command."""

    def posture(self) -> Posture: ...

    def base_pose(self) -> Pose2:
        """In the world's frame."""

    def objects(self, since_s: float = 0.0) -> dict[str, pin.SE3] | None:
        """The objects in sight, in the base frame; None if the latest sighting is from before `since_s`."""


class Body(View, Protocol):
    """A robot whose lease the skill holds."""

    def step(self, command: Command | None = None) -> None:
        """Send a command through the gate and let PERIOD_S pass. Raises SkillError when the skill must end."""
