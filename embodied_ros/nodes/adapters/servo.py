"""MoveIt Servo as the gate's solver for deltas.

The gate sends Servo twists and takes only the joint velocities from its output, so a position that Servo remembers
from before a planned move can never make the arm jump. The gate's own limits apply on top.
"""

import time
from concurrent.futures import Future
from typing import Any

import numpy as np
import pinocchio as pin
from geometry_msgs.msg import Twist, TwistStamped
from std_srvs.srv import SetBool
from trajectory_msgs.msg import JointTrajectory

from embodied_ros.description.robot import Limits, Servo
from embodied_ros.motion.commands import Fault, GateError
from embodied_ros.motion.kinematics import Array, Kinematics, Posture, rotation_between
from embodied_ros.nodes.messages import to_header, to_vector
from embodied_ros.nodes.runtime import LATEST, BaseNode, optional_import

_PURSUIT_S = 0.2
"""Longer than the built-in solver's, because Servo's answer comes a few ticks later."""
_FRESH_S = 0.1
_SILENCE_S = 1.0
_OLD_STATUS_S = 0.15
"""Servo repeats its last status, a halt included, until it has worked on a new twist."""
_HALTS = {
    -1: (Fault.CONTROLLER, "found the command invalid"),
    2: (Fault.SINGULARITY, "halted near a singularity"),
    5: (Fault.COLLISION, "halted for a collision"),
    6: (Fault.JOINT_LIMIT, "halted at a joint limit"),
}
"""By the codes of moveit_msgs/ServoStatus. The others only report slowing down."""


class ServoSolver:
    def __init__(self, node: BaseNode, servo: Servo, kinematics: Kinematics, limits: Limits) -> None:
        self._switch_type = optional_import("moveit_msgs.srv", "arm.servo").ServoCommandType
        status_type = optional_import("moveit_msgs.msg", "arm.servo").ServoStatus
        self._node, self._kinematics, self._limits = node, kinematics, limits
        self._name = node.resolve_topic_name(servo.node)
        self._switch = node.create_client(self._switch_type, f"{servo.node}/switch_command_type")
        self._pause = node.create_client(SetBool, f"{servo.node}/pause_servo")
        self._twists = node.create_publisher(TwistStamped, f"{servo.node}/delta_twist_cmds", 1)
        node.create_subscription(status_type, f"{servo.node}/status", self._on_status, LATEST)
        self._outputs = node.create_subscription(JointTrajectory, servo.output, self._on_output, LATEST)
        self._requests: list[Future] = []
        self._asked_s = self._waiting_since_s = self._output_s = self._began_s = 0.0
        self._paused = False
        self._output: JointTrajectory | None = None
        self._status: Any = None

    def check(self) -> None:
        for client in (self._switch, self._pause):
            if not client.service_is_ready():
                raise GateError(Fault.CONTROLLER, f"MoveIt Servo does not serve {client.srv_name}")
        # A Servo that still commands the controller would move the arm past every limit, and even in a dry run.
        if not self._node.count_publishers(topic := self._outputs.topic_name):
            raise GateError(Fault.CONTROLLER, f"MoveIt Servo does not publish on {topic}; set its command_out_topic")

    def velocity(self, posture: Posture, target: pin.SE3) -> Array | None:
        now_s = time.monotonic()
        if now_s - self._asked_s > _SILENCE_S / 4 or not self._requests:
            self._waiting_since_s, self._output, self._status = now_s, None, None
            self._began_s = now_s
        self._asked_s = now_s
        if self._engaged():
            self._send_twist(posture.tip, target)
            if self._status is not None and self._status.code in _HALTS:
                if now_s - self._began_s < _OLD_STATUS_S:
                    return None
                fault, what = _HALTS[self._status.code]
                raise GateError(fault, f"MoveIt Servo {what}: {self._status.message}")
            if self._output is not None and now_s - self._output_s < _FRESH_S:
                self._waiting_since_s = now_s
                return self._joint_velocity(self._output)
        else:
            self._began_s, self._output, self._status = now_s, None, None
        if now_s - self._waiting_since_s > _SILENCE_S:
            message = f"{self._name} does not answer; check its command_out_topic, command_out_type and use_sim_time"
            raise GateError(Fault.CONTROLLER, message)
        return None

    def rest(self) -> None:
        if self._requests or (not self._paused and self._pause.service_is_ready()):
            for request in self._requests:
                request.cancel()
            self._requests, self._paused = [], True
            self._node.call(self._pause, SetBool.Request(data=True))

    def _engaged(self) -> bool:
        """Whether Servo has confirmed that it runs and takes twists."""
        if not self._requests:
            self.check()
            twist = self._switch_type.Request(command_type=self._switch_type.Request.TWIST)
            self._requests = [
                self._node.call(self._switch, twist),
                self._node.call(self._pause, SetBool.Request(data=False)),
            ]
        if not all(request.done() for request in self._requests):
            return False
        if not all(request.result().success for request in self._requests):
            raise GateError(Fault.CONTROLLER, f"{self._name} refused to take twists")
        return True

    def _send_twist(self, tip: pin.SE3, target: pin.SE3) -> None:
        linear = (target.translation - tip.translation) / _PURSUIT_S
        angular = rotation_between(tip, target) / _PURSUIT_S
        excess = max(
            1.0,
            np.linalg.norm(linear) / self._limits.tip_speed_m_s,
            np.linalg.norm(angular) / self._limits.tip_turn_rad_s,
        )
        twist = Twist(linear=to_vector(linear / excess), angular=to_vector(angular / excess))
        header = to_header(self._node.now().ros_s, self._kinematics.base_frame)
        self._twists.publish(TwistStamped(header=header, twist=twist))

    def _joint_velocity(self, output: JointTrajectory) -> Array:
        velocities = dict(zip(output.joint_names, output.points[-1].velocities, strict=False))
        if missing := [name for name in self._kinematics.measured_names if name not in velocities]:
            message = f"Servo's output has no velocity for {missing[0]}; check publish_joint_velocities and its group"
            raise GateError(Fault.CONTROLLER, message)
        return self._kinematics.commanded(velocities)

    def _on_status(self, message: Any) -> None:
        self._status = message

    def _on_output(self, message: JointTrajectory) -> None:
        if message.points:
            self._output, self._output_s = message, time.monotonic()
