"""The gate with ideal controllers and a clock that the test turns."""

import numpy as np
import pinocchio as pin

from embodied_ros.motion.commands import Now, Velocity
from embodied_ros.motion.gate import TICK_S, Gate
from embodied_ros.motion.kinematics import Kinematics
from embodied_ros.motion.senses import Odometry
from embodied_ros.motion.trajectory import Trajectory


class Rig:
    def __init__(self, robot, kinematics=None, start=None):
        self.robot, self.kinematics = robot, kinematics or Kinematics.of(robot)
        self.gate = Gate(robot, self.kinematics)
        self.time_s = 10.0
        self.trajectory = Trajectory.at_rest(0.0, self.kinematics.vector(start or robot.arm.stow, "start"))
        self.finger = robot.gripper.open if robot.gripper else 0.0
        self.finger_range = (-np.inf, np.inf)
        self.velocity = Velocity()
        self.blocked_at = None
        self.outputs = []
        self.sense()
        self.gate.set_armed(True, self.now)
        self.lease = self.gate.acquire("test", self.now)

    @property
    def now(self):
        return Now(self.time_s, self.time_s)

    @property
    def positions(self):
        return self.trajectory.sample(self.time_s)[0] if self.blocked_at is None else self.blocked_at

    @property
    def tip(self):
        return self.kinematics.posture(self.positions).tip

    @property
    def status(self):
        return self.gate.status(self.now)

    def sense(self):
        measured = self.kinematics.difference(self.positions, 0 * self.positions)  # As drivers that wrap angles do.
        joints = self.kinematics.by_joint(measured) | (
            {self.robot.gripper.joint: self.finger} if self.robot.gripper else {}
        )
        self.gate.senses.update_joints(list(joints), joints.values(), self.now)
        self.gate.senses.update_odometry(Odometry("odom", pin.SE3.Identity(), self.velocity, self.now))

    def send(self, command):
        self.gate.command(self.lease, command, self.time_s, self.now)

    def tick(self, period_s=TICK_S):
        self.gate.heartbeat(self.lease, self.now)
        output = self.gate.tick(self.now)
        self.outputs.append(output)
        self.trajectory, self.velocity = output.arm or self.trajectory, output.base or self.velocity
        if output.gripper is not None:
            self.finger = float(np.clip(output.gripper, *self.finger_range))
        self.time_s += period_s
        self.sense()

    def run(self, seconds):
        for _ in range(round(seconds / TICK_S)):
            self.tick()

    def settle(self):
        for _ in range(3000):
            self.tick()
            if not self.status.arm_moving:
                return self.status
        raise AssertionError("the arm never came to rest")
