"""A skill's `View` of a robot that is reached through ROS."""

import contextlib
import threading
import time
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pinocchio as pin
from rclpy.qos import DurabilityPolicy, QoSProfile

from embodied_ros.description.robot import Robot
from embodied_ros.errors import EmbodiedError
from embodied_ros.motion.commands import Fault, GateError, Now, Status
from embodied_ros.motion.kinematics import Kinematics, Posture
from embodied_ros.motion.planar import Pose2
from embodied_ros.motion.senses import ClockWatch, Senses, check_fresh
from embodied_ros.motion.transforms import TransformTree
from embodied_ros.msg import GateStatus, ObjectPoses
from embodied_ros.nodes.inbox import Inbox
from embodied_ros.nodes.messages import from_gate_status, from_pose
from embodied_ros.nodes.robot_feed import SHARED_TOPIC, arrival, feed
from embodied_ros.nodes.runtime import LATCHED, LATEST, BaseNode, optional_import

GATE_SILENCE_S = 1.0


class RobotView:
    """Any thread may read it."""

    def __init__(self, node: BaseNode, robot: Robot, kinematics: Kinematics, world_frame: str = "") -> None:
        self.node = node
        self.robot = robot
        self.kinematics = kinematics
        self.senses = Senses(robot, kinematics)
        self.gate_changed = threading.Condition()
        self._world_frame = world_frame
        self._clock = ClockWatch()
        self._status: tuple[Status, float] | None = None
        self._sightings: Iterable[ObjectPoses] = ()
        self._sighting: tuple[ObjectPoses, Now] | None = None
        self._transforms: TransformTree | None = None
        feed(node, robot, self.senses)
        node.create_subscription(GateStatus, "gate_status", self._on_status, LATCHED)

    def watch_objects(self) -> None:
        self._sightings = Inbox(self.node, ObjectPoses, "object_poses", LATEST)

        def look_ahead() -> None:
            """TF is listened to from the first need on, which must come before a skill's."""
            with contextlib.suppress(EmbodiedError):
                if self.robot.base and self._world_frame:
                    self.base_pose()
                self.objects()
                timer.cancel()

        timer = self.node.every(0.25, look_ahead)

    def time_s(self) -> float:
        return self._now().ros_s

    def status(self) -> Status:
        if self._status is None or time.monotonic() - self._status[1] > GATE_SILENCE_S:
            raise GateError(Fault.STALE_DATA, f"motion_gate is silent on {self.node.resolve_topic_name('gate_status')}")
        return self._status[0]

    def posture(self) -> Posture:
        self.senses.check_joints(self._now())
        return self.senses.posture()

    def base_pose(self) -> Pose2:
        return Pose2.of(self.frame_pose(self._world_frame).inverse())

    def objects(self, since_s: float = 0.0) -> dict[str, pin.SE3] | None:
        for latest in self._sightings:
            self._sighting = latest, arrival(latest.header)
        message, stamps = self._sighting or (None, None)
        check_fresh("a detector's object_poses", stamps, self._now(), self.robot.watchdog.object_poses_s)
        assert message is not None and stamps is not None
        if stamps.ros_s < since_s:
            return None
        frame = self.frame_pose(message.header.frame_id)
        poses = {item.name: frame * from_pose(item.pose.position, item.pose.orientation) for item in message.objects}
        return {name: pose for name, pose in poses.items() if np.isfinite(pose.homogeneous).all()}

    def frame_pose(self, frame: str) -> pin.SE3:
        """Where `frame` is in the base frame: from the URDF, the odometry, or else TF."""
        if frame in self.kinematics.links:
            return self.posture().pose(frame)
        if self.robot.base and (odometry := self.senses.odometry(self._now())).frame == frame:
            return odometry.pose.inverse()
        if self._transforms is None:
            self._transforms = self._listen_to_tf(frame)
        return self._transforms.pose(frame, self.robot.base_frame, self._now())

    def _now(self) -> Now:
        with self.gate_changed:  # Two threads reading the clock out of order would look like a jump back.
            now = self.node.now()
            self._clock.check(now)
        return now

    def _listen_to_tf(self, frame: str) -> TransformTree:
        """Only on need, because a busy /tf costs a Python node dearly."""
        kind = optional_import("tf2_msgs.msg", f"the frame {frame!r}, which is not the odometry's,").TFMessage
        tree = TransformTree(self.robot.watchdog.transform_s)

        def store(static: bool, message: Any) -> None:
            for edge in message.transforms:
                pose = from_pose(edge.transform.translation, edge.transform.rotation)
                tree.update(edge.header.frame_id, edge.child_frame_id, pose, None if static else arrival(edge.header))

        def subscribe() -> None:
            kept = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            self.node.create_subscription(kind, "tf", partial(store, False), SHARED_TOPIC)
            self.node.create_subscription(kind, "tf_static", partial(store, True), kept)

        self.node.soon(subscribe)
        return tree

    def _on_status(self, message: GateStatus) -> None:
        with self.gate_changed:
            self._status = from_gate_status(message), time.monotonic()
            self.gate_changed.notify_all()
