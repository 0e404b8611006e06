"""The gripper's part of the gate: one goal for each change, and what came of it."""

import numpy as np

from embodied_ros.description.robot import Gripper
from embodied_ros.motion.commands import Fault, GateError, Grip
from embodied_ros.motion.trajectory import Trajectory

DEADBAND = 0.05
"""Changes of closure that are smaller than this send nothing, and a gripper this near its goal has reached it."""
STALL_S = 0.25
START_S = 1.0
"""A gripper that has not begun to move is given this long before it counts as stalled."""
_MOVED = 0.01


def gripper_trajectory(position: float, time_s: float) -> Trajectory:
    """For a gripper behind a trajectory controller."""
    return Trajectory.at_rest(time_s + 0.19, np.array([position]))


class GripperGuard:
    """Works in closure: 0 is open, 1 is closed on nothing.

    With an action interface the controller says when a goal has ended. Otherwise the joint states show it.
    """

    def __init__(self, gripper: Gripper) -> None:
        self._gripper = gripper
        self._answers = gripper.interface in ("gripper_command", "parallel_gripper_command")
        self._goal: float | None = None
        self._unsent = self._pending = self._answered = False
        self._sent_s = self._still_until_s = self._still_at = 0.0

    def command(self, closure: float) -> None:
        if self._goal is None or abs(closure - self._goal) > DEADBAND:
            self._goal, self._unsent = closure, True

    def answered(self) -> None:
        """The controller has ended the last goal, as reached or as stalled."""
        self._answered = True

    def withdraw(self) -> None:
        """Drop a goal that has not been sent. One that has stays, so that a stop keeps the grip."""
        if self._unsent:
            self.forget()

    def forget(self) -> None:
        self._goal, self._unsent, self._pending = None, False, False

    def tick(self, position: float, time_s: float, dry_run: bool) -> float | None:
        """The joint position to send, once for each goal."""
        if self._goal is None:
            return None
        closure = self._gripper.closure(position)
        if self._unsent:
            self._unsent, self._pending, self._answered = False, not dry_run, False
            self._sent_s, self._still_until_s, self._still_at = time_s, time_s + START_S, closure
            return self._gripper.open + self._goal * (self._gripper.closed - self._gripper.open)
        if not self._pending:
            return None
        if abs(closure - self._still_at) > _MOVED:
            self._still_until_s, self._still_at = time_s + STALL_S, closure
        ended = abs(closure - self._goal) <= DEADBAND or time_s >= self._still_until_s
        if ended and (self._answered or not self._answers):
            self._pending = False
            if closure > self._goal + DEADBAND:
                self.forget()
                raise GateError(Fault.GRIPPER_FAULT, f"the gripper stalled while opening, {closure:.0%} closed")
            if closure <= DEADBAND and self._goal > 2 * DEADBAND:
                self.forget()
                raise GateError(Fault.GRIPPER_FAULT, f"the gripper did not move; is {self._gripper.name} served?")
        elif time_s > self._sent_s + self._gripper.timeout_s:
            self.forget()
            message = f"{self._gripper.name} did not finish within {self._gripper.timeout_s:g} s"
            raise GateError(Fault.GRIPPER_FAULT, message)
        return None

    def state(self, position: float) -> Grip:
        closure = self._gripper.closure(position)
        if self._unsent or self._pending:
            return Grip.MOVING
        if closure >= 1 - DEADBAND:
            return Grip.CLOSED
        if closure <= DEADBAND:
            return Grip.OPEN
        return Grip.CONTACT if self._goal is not None and closure < self._goal - DEADBAND else Grip.UNKNOWN
