"""What goes into the gate, and what comes out."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from embodied_ros.errors import EmbodiedError
from embodied_ros.motion.kinematics import Array
from embodied_ros.motion.trajectory import Trajectory

# The three enumerations equal the constants of GateStatus.msg.


class Mode(IntEnum):
    DISARMED = 0
    ARMED = 1
    STOPPED = 2


class Grip(IntEnum):
    UNKNOWN = 0
    MOVING = 1
    OPEN = 2
    CLOSED = 3
    CONTACT = 4


class Fault(IntEnum):
    NONE = 0
    BUSY = 300
    STOP_REQUESTED = 301
    MODE_CHANGED = 302
    LEASE_LAPSED = 303
    STALE_DATA = 304
    CLOCK = 305
    INVALID_COMMAND = 306
    JOINT_LIMIT = 307
    WORKSPACE = 308
    COLLISION = 309
    UNREACHABLE = 310
    BLOCKED = 311
    INTERLOCK = 312
    GRIPPER_FAULT = 313
    CONTROLLER = 314
    SINGULARITY = 315


class GateError(EmbodiedError):
    """A reason to refuse or end motion."""

    def __init__(self, fault: Fault, message: str) -> None:
        super().__init__(message)
        self.fault = fault


@dataclass(frozen=True)
class Now:
    """One moment on both clocks. Motion follows ROS time, which may be simulated; watchdogs follow steady time."""

    ros_s: float
    steady_s: float


@dataclass(frozen=True)
class Delta:
    """A small move of the tip."""

    translation_m: Array = field(default_factory=lambda: np.zeros(3))
    rotation_rad: Array = field(default_factory=lambda: np.zeros(3))
    """A rotation vector, about the tip."""
    duration_s: float = 0.2
    gripper: float | None = None
    """0 is open and 1 closed; None keeps it as it is."""
    frame: str | None = None
    """The link whose axes the vectors use; None for the base frame."""
    from_measured: bool = False
    """Add it to the measured pose, not to the previous delta's target."""


@dataclass(frozen=True)
class JointPath:
    """Waypoints for the arm's joints, one row each, reached no earlier than `times_s` from now."""

    names: tuple[str, ...]
    positions: Array
    times_s: Array


@dataclass(frozen=True)
class Velocity:
    """Of the base."""

    forward_m_s: float = 0.0
    turn_rad_s: float = 0.0


Command = Delta | JointPath | Velocity


@dataclass(frozen=True)
class Output:
    """What to send to the controllers after one tick. None means send nothing."""

    arm: Trajectory | None = None
    """In ROS time. Its first point is the present."""
    gripper: float | None = None
    """A position of the gripper's joint."""
    base: Velocity | None = None
    dry_run: bool = False
    """Show it, and send nothing."""


@dataclass(frozen=True)
class Status:
    """See GateStatus.msg."""

    mode: Mode
    lease: int
    owner: str
    commands: int
    arm_moving: bool
    base_moving: bool
    stowed: bool
    gripper: Grip
    ended_lease: int
    error_code: Fault
    error_msg: str
