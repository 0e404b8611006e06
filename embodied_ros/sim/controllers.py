"""The simulated robot's controllers, which follow ros2_control's rules. Both simulators use them."""

from collections.abc import Mapping, Sequence

import numpy as np

from embodied_ros.description.robot import Robot
from embodied_ros.description.urdf import mimics
from embodied_ros.errors import ConfigError, EmbodiedError
from embodied_ros.motion.commands import Velocity
from embodied_ros.motion.kinematics import Array, Kinematics
from embodied_ros.motion.trajectory import Trajectory

VELOCITY_TIMEOUT_S = 0.5
_ACCELERATION_M_S2 = 3.0
_TURN_ACCELERATION_RAD_S2 = 8.0


class TrajectoryController:
    """Like joint_trajectory_controller: a new trajectory replaces the last, which otherwise runs to its end."""

    def __init__(self, names: Sequence[str], positions: Array) -> None:
        self.names = list(names)
        self.trajectory = Trajectory.at_rest(0.0, positions)

    def accept(self, names: Sequence[str], trajectory: Trajectory, time_s: float) -> None:
        """Raises, and keeps the last trajectory, where the real controller rejects one."""
        if sorted(names) != sorted(self.names):
            raise EmbodiedError(f"a trajectory must name exactly {self.names}, not {list(names)}")
        if not len(trajectory.times_s) or (np.diff(trajectory.times_s) <= 0).any():
            raise EmbodiedError("a trajectory needs points, with increasing times")
        if trajectory.velocities[-1].any():
            raise EmbodiedError("a trajectory must end at rest")
        if not (np.isfinite(trajectory.positions).all() and np.isfinite(trajectory.velocities).all()):
            raise EmbodiedError("a trajectory holds a value that is not finite")
        if not (ahead := trajectory.times_s > time_s).any():
            raise EmbodiedError("a trajectory ends in the past")
        order = [list(names).index(name) for name in self.names]
        position, velocity = self.trajectory.sample(time_s)
        self.trajectory = Trajectory(
            np.append(time_s, trajectory.times_s[ahead]),
            np.vstack([position, trajectory.positions[ahead][:, order]]),
            np.vstack([velocity, trajectory.velocities[ahead][:, order]]),
        )


class DriveController:
    """Like diff_drive_controller: the base keeps its last velocity until that times out."""

    def __init__(self) -> None:
        self._wanted = self.velocity = Velocity()
        self._expires_s = 0.0

    def accept(self, velocity: Velocity, time_s: float) -> None:
        if np.isfinite([velocity.forward_m_s, velocity.turn_rad_s]).all():
            self._wanted, self._expires_s = velocity, time_s + VELOCITY_TIMEOUT_S

    def advance(self, time_s: float, period_s: float) -> Velocity:
        wanted, now = self._wanted if time_s < self._expires_s else Velocity(), self.velocity
        forward, turn = _ACCELERATION_M_S2 * period_s, _TURN_ACCELERATION_RAD_S2 * period_s
        self.velocity = Velocity(
            min(max(wanted.forward_m_s, now.forward_m_s - forward), now.forward_m_s + forward),
            min(max(wanted.turn_rad_s, now.turn_rad_s - turn), now.turn_rad_s + turn),
        )
        return self.velocity


class Controllers:
    """The arm starts stowed and the gripper open."""

    def __init__(self, robot: Robot, kinematics: Kinematics) -> None:
        if robot.gripper is None or robot.base is None or robot.base.wheels is None or robot.mount:
            raise ConfigError("a simulated robot needs a gripper, base.wheels, and a URDF that holds its base")
        joints = {joint.get("name") for joint in kinematics.xml.findall("joint")}
        for name in {robot.gripper.joint, robot.base.wheels.left, robot.base.wheels.right} - joints:
            raise ConfigError(f"a simulated robot needs the joint {name!r} in its URDF")
        self.wheels = robot.base.wheels
        self.arm = TrajectoryController(kinematics.names, kinematics.vector(robot.arm.stow, "arm.stow"))
        self.gripper = TrajectoryController([robot.gripper.joint], np.array([robot.gripper.open]))
        self.drive = DriveController()
        self.mimics = mimics(kinematics.xml)
        self.fingers = {robot.gripper.joint} | {n for n, m in self.mimics.items() if m.driver == robot.gripper.joint}
        self._kinematics = kinematics

    def joint_targets(self, time_s: float) -> tuple[Mapping[str, float], Mapping[str, float]]:
        """The wanted position and velocity of each URDF joint of the arm and the gripper."""
        positions, velocities = map(self._kinematics.by_joint, self.arm.trajectory.sample(time_s))
        (finger,) = self.gripper.names
        (positions[finger],), (velocities[finger],) = self.gripper.trajectory.sample(time_s)
        for name, mimic in self.mimics.items():
            if mimic.driver in positions:
                positions[name] = mimic.multiplier * positions[mimic.driver] + mimic.offset
                velocities[name] = mimic.multiplier * velocities[mimic.driver]
        return positions, velocities

    def wheel_speeds(self, time_s: float, period_s: float) -> Mapping[str, float]:
        """In radians a second. Call it once for each control period."""
        velocity, wheels = self.drive.advance(time_s, period_s), self.wheels
        swing = velocity.turn_rad_s * wheels.separation_m / 2
        return {
            wheels.left: (velocity.forward_m_s - swing) / wheels.radius_m,
            wheels.right: (velocity.forward_m_s + swing) / wheels.radius_m,
        }
