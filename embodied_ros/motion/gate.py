"""The last check before the controllers: who may move the robot, and whether it may move now."""

import secrets
from dataclasses import dataclass

from embodied_ros.description.robot import Robot
from embodied_ros.motion.arm_guard import ArmGuard
from embodied_ros.motion.base_guard import REST, BaseGuard
from embodied_ros.motion.commands import (
    Command,
    Delta,
    Fault,
    GateError,
    Grip,
    JointPath,
    Mode,
    Now,
    Output,
    Status,
    Velocity,
)
from embodied_ros.motion.gripper_guard import GripperGuard
from embodied_ros.motion.kinematics import Kinematics
from embodied_ros.motion.references import DeltaSolver
from embodied_ros.motion.senses import ClockWatch, Senses, check_stamp
from embodied_ros.motion.trajectory import Trajectory

TICK_S = 0.02
LEASE_S = 0.4
MAX_COMMAND_AGE_S = 0.4


@dataclass
class _Lease:
    id: int
    owner: str
    heard_s: float
    commands: int = 0


class Gate:
    """Call `tick` every TICK_S, and send what it returns. For use by one thread.

    A fault ends the lease and brakes. Only `stop` latches.
    """

    def __init__(self, robot: Robot, kinematics: Kinematics, solver: DeltaSolver | None = None) -> None:
        self.senses = Senses(robot, kinematics)
        self.arm = ArmGuard(robot.arm, kinematics, solver)
        self.gripper = GripperGuard(robot.gripper) if robot.gripper else None
        self.mode = Mode.DISARMED
        self._robot = robot
        self._kinematics = kinematics
        self._base = BaseGuard(robot.base) if robot.base else None
        self._clock = ClockWatch()
        self._lease: _Lease | None = None
        self._ended = (0, Fault.NONE, "")
        self._braking: Trajectory | None = None
        self._live = False
        """Whether the motion in hand began while armed. Its braking is sent, whatever the mode is by then."""

    def set_armed(self, armed: bool, now: Now) -> None:
        if self.mode is Mode.STOPPED:
            raise GateError(Fault.STOP_REQUESTED, "the gate is stopped; call reset first")
        if armed != (self.mode is Mode.ARMED):
            self.mode = Mode.ARMED if armed else Mode.DISARMED
            self.abort(GateError(Fault.MODE_CHANGED, f"the gate was {self.mode.name.lower()}"), now)

    def stop(self, now: Now) -> None:
        self.mode = Mode.STOPPED
        self.abort(GateError(Fault.STOP_REQUESTED, "stop was called"), now)

    def reset(self) -> None:
        """Leave a stop. The gate is then disarmed."""
        if self.mode is Mode.STOPPED:
            self.mode = Mode.DISARMED

    def check_senses(self, now: Now) -> float:
        """Raise unless the clock runs and every measurement is fresh; otherwise the joint states' age."""
        self._clock.check(now)
        age_s = self.senses.check_joints(now)
        if self._base:
            self.senses.odometry(now)
        return age_s

    def acquire(self, owner: str, now: Now) -> int:
        if self.mode is Mode.STOPPED:
            raise GateError(Fault.STOP_REQUESTED, "the gate is stopped; call reset")
        if self._lease:
            raise GateError(Fault.BUSY, f"{self._lease.owner} holds the lease")
        self.check_senses(now)
        if self._live != (self.mode is Mode.ARMED):
            self._forget()
            self._live = self.mode is Mode.ARMED
        self._lease = _Lease(1 + secrets.randbelow(2**32 - 1), owner[:100], now.steady_s)
        return self._lease.id

    def holds(self, lease: int) -> bool:
        return self._lease is not None and self._lease.id == lease

    def heartbeat(self, lease: int, now: Now) -> None:
        if self._lease and self.holds(lease):
            self._lease.heard_s = now.steady_s

    def release(self, lease: int, now: Now) -> None:
        if self.holds(lease):
            self.abort(GateError(Fault.NONE, ""), now)

    def abort(self, error: GateError, now: Now) -> None:
        """End the lease, and bring the arm and the base to rest."""
        if self._lease:
            self._ended, self._lease = (self._lease.id, error.fault, str(error)), None
        self._braking = self.arm.brake(now.ros_s) or self._braking
        if self._base:
            self._base.halt()
        if self.gripper:
            self.gripper.withdraw()
        if not self._live:
            self._forget()

    def command(self, lease: int, command: Command, stamp_s: float, now: Now) -> None:
        """Take a command from the lease's holder. Anyone else's is ignored."""
        if not (self._lease and self.holds(lease)):
            return
        try:
            self.check_senses(now)
            check_stamp("a command", stamp_s, now, MAX_COMMAND_AGE_S)
            if isinstance(command, Velocity):
                self._drive(command, now)
            else:
                self._move_arm(command, now)
            self._lease.commands += 1
        except GateError as error:
            self.abort(error, now)

    def tick(self, now: Now) -> Output:
        arm = gripper = None
        self.senses.refresh()
        try:
            self._clock.check(now)
            if self._lease:
                arm = self._tick_lease(self._lease, now)
            if self.gripper and (position := self._gripper_position()) is not None:
                gripper = self.gripper.tick(position, now.ros_s, dry_run=not self._live)
        except GateError as error:
            self.abort(error, now)
            arm = None
            if error.fault is Fault.CLOCK:  # The last trajectory's times mean nothing now. It ends by itself.
                self.arm.forget()
                self._braking = None
        arm, self._braking = arm or self._braking, None
        return Output(arm, gripper, self._base.tick(now) if self._base else None, dry_run=not self._live)

    def status(self, now: Now) -> Status:
        lease, position = self._lease, self._gripper_position()
        return Status(
            self.mode,
            lease.id if lease else 0,
            lease.owner if lease else "",
            lease.commands if lease else 0,
            self.arm.moving(now.ros_s),
            self._base_moving(now),
            self._stowed(),
            self.gripper.state(position) if self.gripper and position is not None else Grip.UNKNOWN,
            *self._ended,
        )

    def _tick_lease(self, lease: _Lease, now: Now) -> Trajectory | None:
        if now.steady_s - lease.heard_s > LEASE_S:
            raise GateError(Fault.LEASE_LAPSED, f"no heartbeat came from {lease.owner} for {LEASE_S:g} s")
        age_s = self.check_senses(now)
        if self._base and self._base.driving:
            self._require_stowed(now)
        if not self.arm.moving(now.ros_s):
            return None
        measured = self.senses.posture()
        if self._live:
            try:
                self.arm.check_measured(measured, age_s, now.ros_s)
            except GateError as error:
                self.abort(error, now)
                return self.arm.give_way(measured, now.ros_s)
        return self.arm.tick(measured, now.ros_s)

    def _drive(self, velocity: Velocity, now: Now) -> None:
        if self._base is None:
            raise GateError(Fault.INVALID_COMMAND, "the robot file describes no base")
        if velocity != REST:
            self._require_stowed(now)
        self._base.command(velocity, now)

    def _move_arm(self, command: Delta | JointPath, now: Now) -> None:
        if self._base_moving(now):
            raise GateError(Fault.INTERLOCK, "the arm does not move while the base does")
        if isinstance(command, JointPath):
            self.arm.follow_path(command, self.senses.posture(), now.ros_s)
            return
        self.arm.follow_delta(command, self.senses.posture(), now.ros_s)
        if command.gripper is not None:
            if self.gripper is None:
                raise GateError(Fault.INVALID_COMMAND, "the robot file describes no gripper")
            if not 0 <= command.gripper <= 1:
                raise GateError(Fault.INVALID_COMMAND, f"gripper must be from 0 to 1, or KEEP, not {command.gripper:g}")
            self.gripper.command(command.gripper)

    def _require_stowed(self, now: Now) -> None:
        if self.arm.moving(now.ros_s) or not self._stowed():
            raise GateError(Fault.INTERLOCK, "the base drives only with the arm at rest in its stow pose")

    def _stowed(self) -> bool:
        joints = self.senses.joints
        known = all(name in joints for name in self._kinematics.measured_names)
        return known and self.arm.stowed(self._kinematics.commanded(joints))

    def _base_moving(self, now: Now) -> bool:
        if self._base is None:
            return False
        try:
            return self._base.moving(self.senses.odometry(now).velocity)
        except GateError:
            return self._base.driving

    def _gripper_position(self) -> float | None:
        return self.senses.joints.get(self._robot.gripper.joint) if self._robot.gripper else None

    def _forget(self) -> None:
        """Drop what a dry run imagined, or what it must not start from."""
        self.arm.forget()
        self._braking = None
        if self._robot.base:
            self._base = BaseGuard(self._robot.base)
        if self.gripper:
            self.gripper.forget()
