"""Where a command wants the arm to be as time passes, and the joint velocity that leads there."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pinocchio as pin

from embodied_ros.motion.kinematics import Array, Posture, displaced, rotation_between

PURSUIT_S = 0.12
"""The arm heads for its reference at the speed that would reach it in this time."""
LIMIT_APPROACH_S = 0.25
"""A joint takes at least this long to cover what is left to its limit, which leaves it room to brake."""


class DeltaSolver(Protocol):
    """Turns a wanted tip pose into joint velocities. It may raise GateError."""

    def velocity(self, posture: Posture, target: pin.SE3) -> Array | None:
        """None while it is getting ready."""

    def rest(self) -> None:
        """No deltas are being followed, and the arm may be moved by other means."""


class PinkSolver:
    """The built-in differential IK."""

    def velocity(self, posture: Posture, target: pin.SE3) -> Array:
        kinematics, share = posture.kinematics, PURSUIT_S / LIMIT_APPROACH_S
        least = np.minimum(kinematics.lower - posture.positions, 0) * share
        most = np.maximum(kinematics.upper - posture.positions, 0) * share
        return posture.step_towards(target, least, most) / PURSUIT_S

    def rest(self) -> None:
        pass


@dataclass(frozen=True)
class TipLine:
    """A straight move of the tip."""

    start: pin.SE3
    goal: pin.SE3
    start_s: float
    end_s: float

    def at(self, time_s: float) -> pin.SE3:
        share = min(1.0, (time_s - self.start_s) / (self.end_s - self.start_s))
        translation = self.goal.translation - self.start.translation
        return displaced(self.start, share * translation, share * rotation_between(self.start, self.goal))


class Waypoints:
    """Straight lines in joint space. Its own time waits for an arm that a limit has slowed, so no corner is cut."""

    def __init__(self, positions: Array, times_s: Array, speed: Array, start_s: float) -> None:
        needed_s = (np.abs(np.diff(positions, axis=0)) / speed).max(axis=1)
        self._times_s = np.concatenate([[0.0], np.cumsum(np.maximum(np.maximum(np.diff(times_s), needed_s), 1e-6))])
        self._positions = positions
        self._speed = speed
        self._progress_s = 0.0
        self._updated_s = start_s

    @property
    def finished(self) -> bool:
        return bool(self._progress_s >= self._times_s[-1])

    def velocity(self, positions: Array, time_s: float) -> Array:
        if (np.abs(self._at(self._progress_s) - positions) < self._speed * PURSUIT_S).all():
            self._progress_s += time_s - self._updated_s
        self._updated_s = time_s
        return (self._at(self._progress_s) - positions) / PURSUIT_S

    def _at(self, progress_s: float) -> Array:
        after = min(int(np.searchsorted(self._times_s, progress_s, side="right")), len(self._times_s) - 1)
        start_s, end_s = self._times_s[after - 1 : after + 1]
        share = min(1.0, (progress_s - start_s) / (end_s - start_s))
        return self._positions[after - 1] + share * (self._positions[after] - self._positions[after - 1])
