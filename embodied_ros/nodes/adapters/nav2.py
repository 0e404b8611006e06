"""Driving with Nav2, whose velocities reach the base through the gate."""

import time

from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionClient

from embodied_ros.motion.planar import Pose2
from embodied_ros.nodes.actions import RemoteGoal
from embodied_ros.nodes.messages import to_header, to_pose
from embodied_ros.nodes.runtime import BaseNode, optional_import
from embodied_ros.skills.body import Body, SkillCode, SkillError

SILENCE_S = 5.0
"""Nav2 sends feedback on every tick of its behaviour tree, recoveries included."""


class Nav2:
    def __init__(self, node: BaseNode, name: str, frame: str) -> None:
        self._action = optional_import("nav2_msgs.action", "base.driver: nav2").NavigateToPose
        self._client = ActionClient(node, self._action, name)
        self._node, self._name, self._frame = node, name, frame
        self._heard_s = 0.0

    def check(self) -> None:
        if not self._client.server_is_ready():
            raise SkillError(SkillCode.STOPPED, f"Nav2 does not serve {self._node.resolve_topic_name(self._name)}")

    def drive(self, body: Body, pose: Pose2) -> None:
        self.check()
        target = PoseStamped(header=to_header(body.time_s(), self._frame), pose=to_pose(pose.in_space()))
        self._hear()
        goal = RemoteGoal(self._node, self._client, self._action.Goal(pose=target), self._hear)
        try:
            while not goal.ended.is_set():
                if time.monotonic() - self._heard_s > SILENCE_S:
                    raise SkillError(SkillCode.STOPPED, f"Nav2 has been silent for {SILENCE_S:g} s")
                body.base_pose()  # Raises once the robot no longer knows where it is.
                body.step()
        finally:
            goal.cancel()
        if not goal.accepted:
            raise SkillError(SkillCode.STOPPED, "Nav2 rejected the goal; are its lifecycle nodes active?")
        if not goal.succeeded:  # An abort may carry the code for no error.
            raise SkillError(
                SkillCode.FAILED, f"Nav2 gave up, with code {goal.result.error_code} {goal.result.error_msg}"
            )

    def _hear(self, _: object = None) -> None:
        self._heard_s = time.monotonic()
