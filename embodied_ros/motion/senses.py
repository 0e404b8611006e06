"""The robot's latest measurements, and whether they can still be trusted."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import pinocchio as pin

from embodied_ros.description.robot import Robot
from embodied_ros.motion.commands import Fault, GateError, Now, Velocity
from embodied_ros.motion.kinematics import Kinematics, Posture

MAX_FUTURE_S = 0.25
"""A stamp may be this far ahead, because /clock arrives in steps."""
MAX_CLOCK_PAUSE_S = 0.5
MAX_JOINTS = 10_000
_ADVICE = "give every node and driver the same use_sim_time, and synchronise the machines' clocks"


def check_stamp(what: str, stamp_s: float, now: Now, max_age_s: float) -> None:
    """Raise unless something stamped `stamp_s` is recent."""
    age_s = now.ros_s - stamp_s
    if age_s < -MAX_FUTURE_S:
        raise GateError(Fault.CLOCK, f"{what} is stamped {-age_s:.2f} s in the future; {_ADVICE}")
    if age_s > max_age_s:
        raise GateError(
            Fault.STALE_DATA, f"{what} is stamped {age_s:.2f} s ago, over the limit of {max_age_s:g} s; {_ADVICE}"
        )


def check_fresh(what: str, stamps: Now | None, now: Now, max_age_s: float) -> None:
    """Raise unless something is recent both by its stamp (`ros_s`) and by when it arrived (`steady_s`)."""
    if stamps is None:
        raise GateError(Fault.STALE_DATA, f"{what} has not arrived")
    if (silence_s := now.steady_s - stamps.steady_s) > max_age_s:
        raise GateError(
            Fault.STALE_DATA, f"{what} last arrived {silence_s:.2f} s ago, over the limit of {max_age_s:g} s"
        )
    check_stamp(what, stamps.ros_s, now, max_age_s)


class ClockWatch:
    """Notices a ROS clock that is absent, frozen or set back."""

    def __init__(self) -> None:
        self._changed = Now(0.0, 0.0)

    def check(self, now: Now) -> None:
        before = self._changed
        if now.ros_s != before.ros_s:
            self._changed = now
        if now.ros_s < before.ros_s:
            raise GateError(Fault.CLOCK, f"the clock jumped back by {before.ros_s - now.ros_s:.2f} s; {_ADVICE}")
        if now.ros_s == 0:
            raise GateError(Fault.CLOCK, "use_sim_time is set, but nothing has arrived on /clock")
        if now.steady_s - self._changed.steady_s > MAX_CLOCK_PAUSE_S:
            raise GateError(Fault.CLOCK, "use_sim_time is set, and /clock has stopped")


@dataclass(frozen=True)
class Odometry:
    frame: str
    pose: pin.SE3
    velocity: Velocity
    stamps: Now


class Senses:
    """Joint states merged by name, and odometry. Any thread may read it."""

    def __init__(self, robot: Robot, kinematics: Kinematics) -> None:
        self._robot = robot
        self._kinematics = kinematics
        self._required = (*kinematics.measured_names, *([robot.gripper.joint] if robot.gripper else []))
        self._stamps: dict[str, Now] = {}
        self._odometry: Odometry | None = None
        self._posture: Posture | None = None
        self.joints: dict[str, float] = {}
        self.refresh: Callable[[], None] = lambda: None
        """Takes in any measurements that are waiting. It is called before each check of freshness."""

    def update_joints(self, names: Sequence[str], positions: Iterable[float], stamps: Now) -> None:
        """Positions that are not finite are left out, so that their joints go stale."""
        update = {name: value for name, value in zip(names, positions, strict=False) if math.isfinite(value)}
        if len(merged := self.joints | update) <= MAX_JOINTS:
            self.joints = merged
            self._stamps.update(dict.fromkeys(update, stamps))

    def update_odometry(self, odometry: Odometry) -> None:
        velocity = odometry.velocity
        if math.isfinite(odometry.pose.homogeneous.sum() + velocity.forward_m_s + velocity.turn_rad_s):
            self._odometry = odometry

    def check_joints(self, now: Now) -> float:
        """Raise unless every joint is fresh; otherwise the age of the oldest, by its stamp."""
        self.refresh()
        for name in self._required:
            what = f"joint {name!r} on {self._robot.joint_states}"
            check_fresh(what, self._stamps.get(name), now, self._robot.watchdog.joint_states_s)
        return max(0.0, now.ros_s - min(self._stamps[name].ros_s for name in self._required))

    def posture(self) -> Posture:
        """As last measured. Call `check_joints` first."""
        joints, posture = self.joints, self._posture
        if posture is None or posture.others is not joints:
            posture = self._posture = self._kinematics.posture(self._kinematics.commanded(joints), joints)
        return posture

    def odometry(self, now: Now) -> Odometry:
        """The latest odometry; raises unless it is fresh."""
        self.refresh()
        odometry, base = self._odometry, self._robot.base
        if base is None:
            raise GateError(Fault.INVALID_COMMAND, "the robot file describes no base")
        stamps = odometry.stamps if odometry else None
        check_fresh(f"odometry on {base.odometry}", stamps, now, self._robot.watchdog.odometry_s)
        assert odometry is not None
        return odometry
