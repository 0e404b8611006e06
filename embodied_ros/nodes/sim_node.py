"""The ordinary robot interface, as both simulators show it."""

import contextlib
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pinocchio as pin
from geometry_msgs.msg import Transform, TransformStamped
from nav_msgs.msg import Odometry
from rcl_interfaces.msg import ParameterDescriptor
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory

from embodied_ros.config import load_yaml
from embodied_ros.description.robot import load_robot
from embodied_ros.description.world import World
from embodied_ros.errors import ConfigError, EmbodiedError
from embodied_ros.motion.commands import Velocity
from embodied_ros.motion.kinematics import Kinematics
from embodied_ros.motion.planar import Pose2
from embodied_ros.msg import ObjectPoses
from embodied_ros.nodes import messages
from embodied_ros.nodes.adapters.controllers import TWISTS
from embodied_ros.nodes.parameters import SimParameters
from embodied_ros.nodes.runtime import LATCHED, BaseNode, optional_import
from embodied_ros.sim.controllers import VELOCITY_TIMEOUT_S, Controllers, TrajectoryController
from embodied_ros.sim.odometry import DriftingOdometry

ODOMETRY_FRAME = "odom"


class SimNode(BaseNode):
    """Takes the controllers' commands and publishes the robot's state. A subclass supplies physics and time."""

    def __init__(self, name: str, parameters: type[SimParameters] = SimParameters) -> None:
        super().__init__(name)
        self.parameters = self.read_parameters(parameters)
        self.robot = load_robot(self.parameters.robot)
        self.world = load_yaml(self.parameters.world, World)
        self.kinematics = Kinematics.of(self.robot)
        self._drift = DriftingOdometry(
            Pose2(*self.world.places[self.world.robot_at].pose), self.parameters.odometry_drift
        )

    def time_s(self) -> float:
        """The simulation's."""
        raise NotImplementedError

    def connect(self, controllers: Controllers) -> None:
        """Make the interface's topics."""
        robot = self.robot
        assert robot.gripper and robot.base
        for part, controller in ((robot.arm, controllers.arm), (robot.gripper, controllers.gripper)):
            if part.interface != "trajectory_topic":
                raise ConfigError(f"the simulators serve the interface trajectory_topic, not {part.interface}")
            self.create_subscription(JointTrajectory, part.name, partial(self._on_trajectory, controller), 1)

        def on_velocity(message: Any) -> None:
            controllers.drive.accept(messages.from_twist(getattr(message, "twist", message)), self.time_s())

        self.create_subscription(TWISTS[robot.base.interface], robot.base.name, on_velocity, 1)
        described = ParameterDescriptor(description="As diff_drive_controller's.", read_only=True)
        self.declare_parameter("cmd_vel_timeout", VELOCITY_TIMEOUT_S, described)
        self._joint_states = self.create_publisher(JointState, robot.joint_states, 10)
        self._odometry = self.create_publisher(Odometry, robot.base.odometry, 10)
        self._object_poses = self.create_publisher(ObjectPoses, "object_poses", 1)
        content = self.kinematics.urdf.content
        description = String(data=content if isinstance(content, str) else content.decode())
        self.create_publisher(String, "robot_description", LATCHED).publish(description)
        self._tf = None
        with contextlib.suppress(ConfigError):
            self._tf = self.create_publisher(optional_import("tf2_msgs.msg", "TF").TFMessage, "tf", 100)

    def publish_joints(
        self, time_s: float, names: Sequence[str], positions: Sequence[float], velocities: Sequence[float]
    ) -> None:
        message = JointState(header=messages.to_header(time_s), name=names, position=positions, velocity=velocities)
        self._joint_states.publish(message)

    def publish_base(self, time_s: float, true_pose: pin.SE3, velocity: Velocity) -> None:
        """Odometry and, where tf2_msgs is installed, TF. A world frame other than `odom` gets a perfect localiser."""
        pose = self._drift.update(true_pose)
        message = Odometry(header=messages.to_header(time_s, ODOMETRY_FRAME), child_frame_id=self.robot.base_frame)
        message.pose.pose, message.twist.twist = messages.to_pose(pose), messages.to_twist(velocity)
        self._odometry.publish(message)
        if self._tf and self._tf.get_subscription_count():
            edges = [_edge(time_s, ODOMETRY_FRAME, self.robot.base_frame, pose)]
            if self.world.frame != ODOMETRY_FRAME:
                edges.append(_edge(time_s, self.world.frame, ODOMETRY_FRAME, true_pose * pose.inverse()))
            self._tf.publish(self._tf.msg_type(transforms=edges))

    def publish_objects(self, time_s: float, true_poses: Mapping[str, pin.SE3]) -> None:
        """Ground truth, in the world's frame, in place of the user's detector."""
        self._object_poses.publish(messages.to_object_poses(true_poses, messages.to_header(time_s, self.world.frame)))

    def _on_trajectory(self, controller: TrajectoryController, message: JointTrajectory) -> None:
        try:
            controller.accept(
                message.joint_names, messages.from_joint_trajectory(message, self.time_s()), self.time_s()
            )
        except EmbodiedError as error:
            self.get_logger().warning(f"rejected a trajectory: {error}", throttle_duration_sec=1.0)


def _edge(time_s: float, parent: str, child: str, pose: pin.SE3) -> TransformStamped:
    transform = Transform(translation=messages.to_vector(pose.translation), rotation=messages.to_pose(pose).orientation)
    return TransformStamped(header=messages.to_header(time_s, parent), child_frame_id=child, transform=transform)
