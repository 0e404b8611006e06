"""The robot's description and measurements, from ROS."""

import threading
import time

from nav_msgs.msg import Odometry as OdometryMessage
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_msgs.msg import Header, String

from embodied_ros.description.robot import Robot
from embodied_ros.description.urdf import Urdf
from embodied_ros.errors import ConfigError
from embodied_ros.motion.commands import Now
from embodied_ros.motion.kinematics import Kinematics
from embodied_ros.motion.senses import Odometry, Senses
from embodied_ros.nodes.inbox import Inbox
from embodied_ros.nodes.messages import from_pose, from_twist, seconds
from embodied_ros.nodes.runtime import LATCHED, LATEST, BaseNode

DESCRIPTION_WAIT_S = 15.0
SHARED_TOPIC = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
"""For a topic on which several drivers each publish their part."""


def read_kinematics(node: BaseNode, robot: Robot, wait_s: float = DESCRIPTION_WAIT_S) -> Kinematics:
    """From the robot file's URDF, or else from `robot_description`. Call it outside callbacks."""
    if robot.urdf:
        return Kinematics.of(robot)
    received: list[String] = []
    subscription = node.create_subscription(String, "robot_description", received.append, LATCHED)
    topic = subscription.topic_name
    node.spin_until(lambda: received, wait_s)
    node.destroy_subscription(subscription)
    if not received:
        raise ConfigError(f"the robot file names no urdf, and none came on {topic} within {wait_s:g} s")
    return Kinematics.of(robot, Urdf(received[0].data, topic))


def arrival(header: Header) -> Now:
    return Now(seconds(header.stamp), time.monotonic())


def feed(node: BaseNode, robot: Robot, senses: Senses) -> None:
    """Bring `senses` up to date whenever it is read, in whichever thread."""
    joint_states = Inbox(node, JointState, robot.joint_states, SHARED_TOPIC)
    odometry = Inbox(node, OdometryMessage, robot.base.odometry, LATEST) if robot.base else ()
    lock = threading.Lock()

    def refresh() -> None:
        with lock:
            for message in joint_states:
                senses.update_joints(message.name, message.position, arrival(message.header))
            for message in odometry:
                pose = from_pose(message.pose.pose.position, message.pose.pose.orientation)
                velocity = from_twist(message.twist.twist)
                senses.update_odometry(Odometry(message.header.frame_id, pose, velocity, arrival(message.header)))

    senses.refresh = refresh
