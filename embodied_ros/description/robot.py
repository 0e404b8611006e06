"""The robot file. With a URDF, it is all that the nodes know about a robot."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from embodied_ros.config import Name, Positive, Section, Vector3, load_yaml
from embodied_ros.description.world import Size
from embodied_ros.errors import ConfigError, unknown

Axis = Literal["x", "y", "z", "-x", "-y", "-z"]


class Mount(Section):
    """A fixed pose."""

    xyz_m: Vector3 = (0.0, 0.0, 0.0)
    """Position."""
    rpy_rad: Vector3 = (0.0, 0.0, 0.0)
    """Roll, pitch and yaw, as in a URDF."""


class JointLimits(Section):
    """Replaces one joint's limits, in radians or metres, and seconds."""

    lower: float | None = None
    """Default: the URDF's."""
    upper: float | None = None
    """Default: the URDF's."""
    speed: Positive | None = None
    """Default: the lower of the URDF's and the arm's."""
    acceleration: Positive | None = None
    """Default: the arm's."""


class Limits(Section):
    """What the gate allows. A joint is also held to the speed that it can shed in 0.14 s."""

    tip_speed_m_s: Positive = 0.15
    """Of the tip, whatever the kind of command."""
    tip_turn_rad_s: Positive = 0.75
    """Of the tip, whatever the kind of command."""
    joint_speed_rad_s: Positive = 0.5
    """For revolute and continuous joints."""
    joint_acceleration_rad_s2: Positive = 4.0
    """For revolute and continuous joints."""
    joint_speed_m_s: Positive = 0.12
    """For prismatic joints."""
    joint_acceleration_m_s2: Positive = 1.0
    """For prismatic joints."""
    step_m: Positive = 0.1
    """A longer delta is refused, and the target may lead the measured tip by one and a half of these."""
    step_rad: Positive = 0.5
    """The same for rotations."""
    tracking_rad: Positive = 0.15
    """A revolute joint this far from its command counts as blocked."""
    tracking_m: Positive = 0.04
    """A prismatic joint this far from its command counts as blocked."""
    joints: dict[Name, JointLimits] = {}
    """By joint."""


class Workspace(Section):
    """A box in the base frame. The tip may only move towards it while outside."""

    min_m: Vector3
    """Lowest x, y and z."""
    max_m: Vector3
    """Highest x, y and z."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if any(low >= high for low, high in zip(self.min_m, self.max_m, strict=True)):
            raise ValueError("min_m must be below max_m on every axis")
        return self


class BodyBox(Section):
    """A part of the robot that its URDF lacks."""

    centre_m: Vector3
    """In the base frame."""
    size_m: Size
    """Along the base frame's axes."""


class Collision(Section):
    """How the arm is kept from the robot's own body."""

    margin_m: Positive = 0.015
    """The least distance between two links."""
    capsule_radius_m: Positive | None = None
    """A link whose collision mesh is missing is taken as capsules of this radius between its joints."""
    boxes: dict[Name, BodyBox] = {}
    """By name."""
    ignore: tuple[tuple[Name, Name], ...] = ()
    """Pairs of links that may touch. Neighbours, and links that touch in the stow pose, already may."""


class Servo(Section):
    """MoveIt Servo turns deltas into joint motion, in place of the built-in IK."""

    node: Name = "servo_node"
    """Its name."""
    output: Name = "servo_trajectory"
    """Its `command_out_topic`, which must lead to the gate and not to the controller."""


class MoveIt(Section):
    """moveit_py plans the moves of the `moveit_skills` server."""

    group: Name
    """The planning group."""
    parameters: Name
    """A ROS parameter file with the robot's MoveIt configuration, relative to this file."""


class Arm(Section):
    """The arm, from the base frame to its tip."""

    tip: Name
    """The link between the fingertips."""
    joints: tuple[Name, ...] | None = None
    """The joints to command. Default: all that move between the base frame and the tip."""
    coupled: dict[Name, dict[Name, float]] = {}
    """Joints that one command drives together: the commanded name, then each URDF joint's share of it."""
    stow: dict[Name, float]
    """The joint positions for driving. The tip must be above the furniture."""
    poses: dict[Name, dict[Name, float]] = {}
    """Named joint positions, as `teach pose` saves them."""
    workspace: Workspace
    """Where the tip may go."""
    limits: Limits = Limits()
    """Speeds, accelerations and step sizes."""
    collision: Collision = Collision()
    """Self-collision."""
    interface: Literal["trajectory_topic", "follow_joint_trajectory"] = "trajectory_topic"
    """How the trajectory controller is commanded."""
    name: Name = "arm_controller/joint_trajectory"
    """That topic or action."""
    servo: Servo | None = None
    """Use MoveIt Servo."""
    moveit: MoveIt | None = None
    """Use moveit_py."""

    @property
    def named_poses(self) -> dict[str, dict[str, float]]:
        return self.poses | {"stow": self.stow}


class Gripper(Section):
    """A gripper with one commanded joint."""

    joint: Name
    """As named in the joint states. It need not be in the URDF."""
    open: float
    """The joint's position when open."""
    closed: float
    """The joint's position when closed on nothing."""
    width_m: Positive
    """Between the open fingers."""
    depth_m: Positive = 0.03
    """How far below an object's top the tip may go."""
    approach_axis: Axis = "z"
    """The tip link's axis that points out of the palm."""
    closing_axis: Axis = "y"
    """The tip link's axis along which the fingers move."""
    max_effort: Positive = 20.0
    """Sent with the gripper actions."""
    timeout_s: Positive = 4.0
    """To open or close."""
    interface: Literal["trajectory_topic", "follow_joint_trajectory", "gripper_command", "parallel_gripper_command"] = (
        "trajectory_topic"
    )
    """How its controller is commanded."""
    name: Name = "gripper_controller/joint_trajectory"
    """That topic or action."""

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if self.open == self.closed:
            raise ValueError("open and closed must differ")
        if self.approach_axis[-1] == self.closing_axis[-1]:
            raise ValueError("approach_axis and closing_axis must differ")
        return self

    def closure(self, position: Any) -> Any:
        """0 when open and 1 when closed, for one position of the joint or an array of them."""
        return (position - self.open) / (self.closed - self.open)


class Wheels(Section):
    """A differential drive, for the simulators."""

    left: Name
    """Joint; positive rolls forward."""
    right: Name
    """Joint; positive rolls forward."""
    radius_m: Positive
    """Of each wheel."""
    separation_m: Positive
    """Between the wheels."""


class Base(Section):
    """The mobile base. It drives forward and turns."""

    radius_m: Positive
    """Of a circle around the base frame that holds the robot."""
    speed_m_s: Positive = 0.25
    """Limit."""
    turn_rad_s: Positive = 0.6
    """Limit."""
    acceleration_m_s2: Positive = 0.5
    """Limit. A stop is sent at once."""
    turn_acceleration_rad_s2: Positive = 1.5
    """Limit."""
    interface: Literal["twist", "twist_stamped"] = "twist"
    """The type of `name`. Jazzy's and Kilted's diff_drive_controller take `twist_stamped`."""
    name: Name = "cmd_vel"
    """The controller's command topic."""
    odometry: Name = "odom"
    """A `nav_msgs/Odometry` topic."""
    driver: Literal["nav2", "builtin"] = "nav2"
    """Who finds the way. `builtin` senses no obstacles: it only avoids the furniture of the world file."""
    nav2_action: Name = "navigate_to_pose"
    """Nav2's action."""
    nav2_velocity: Name = "nav2_cmd_vel"
    """Where Nav2's last velocity output is remapped to. It must differ from `name`."""
    nav2_interface: Literal["twist", "twist_stamped"] = "twist_stamped"
    """The type of `nav2_velocity`. Nav2's default is `twist` on Jazzy and `twist_stamped` on Kilted."""
    wheels: Wheels | None = None
    """Needed to simulate the robot."""

    @model_validator(mode="after")
    def _through_the_gate(self) -> Self:
        if self.nav2_velocity.strip("/") == self.name.strip("/"):
            raise ValueError("nav2_velocity must differ from name, or Nav2 would drive past the gate")
        return self


class Camera(Section):
    """A colour camera."""

    topic: Name
    """An `Image` topic, or a `CompressedImage` one ending in `/compressed`, with `camera_info` beside it."""
    frame: Name
    """Its optical frame: z forward, x right, y down."""
    size_px: tuple[Annotated[int, Field(gt=0, le=4096)], Annotated[int, Field(gt=0, le=4096)]] = (320, 240)
    """Width and height in simulation."""
    fov_deg: Annotated[float, Field(gt=0, lt=180)] = 60.0
    """Vertical field of view in simulation."""
    rate_hz: Annotated[float, Field(gt=0, le=60)] = 10.0
    """In simulation."""


class Watchdog(Section):
    """When data counts as stale. Ages are measured both on a steady clock and by stamp."""

    joint_states_s: Annotated[float, Field(gt=0, le=2)] = 0.3
    """For every joint of the arm and the gripper."""
    odometry_s: Annotated[float, Field(gt=0, le=2)] = 0.3
    """While the base is in use."""
    transform_s: Annotated[float, Field(gt=0, le=10)] = 1.0
    """For transforms that are not static."""
    object_poses_s: Annotated[float, Field(gt=0, le=10)] = 1.5
    """For the classical skills."""
    image_s: Annotated[float, Field(gt=0, le=5)] = 0.5
    """For the cameras of a learned model, by stamp."""


class Robot(Section):
    """A mobile manipulator."""

    urdf: Name | None = None
    """A file, relative to this one. Default: the `robot_description` topic."""
    base_frame: Name = "base_link"
    """The base's frame: x forward, z up, and the child frame of the odometry."""
    mount: Mount | None = None
    """Where the URDF's root sits in the base frame, if the URDF holds only the arm."""
    joint_states: Name = "joint_states"
    """A `sensor_msgs/JointState` topic. Joints may come in any order and in several messages."""
    arm: Arm
    """The arm."""
    gripper: Gripper | None = None
    """Needed to pick and place."""
    base: Base | None = None
    """Needed to drive."""
    cameras: dict[Name, Camera] = {}
    """By name."""
    watchdog: Watchdog = Watchdog()
    """Age limits."""

    def camera_topics(self, names: Iterable[str]) -> dict[str, str]:
        for name in (names := list(names)):
            if name not in self.cameras:
                raise ConfigError(unknown("camera", name, self.cameras))
        return {name: self.cameras[name].topic for name in names}


def load_robot(path: Path | str) -> Robot:
    """Read a robot file, and make the paths in it absolute."""
    robot = load_yaml(path, Robot)
    folder = Path(path).expanduser().absolute().parent
    if robot.urdf:
        robot = robot.model_copy(update={"urdf": str(folder / Path(robot.urdf).expanduser())})
    if moveit := robot.arm.moveit:
        moveit = moveit.model_copy(update={"parameters": str(folder / Path(moveit.parameters).expanduser())})
        robot = robot.model_copy(update={"arm": robot.arm.model_copy(update={"moveit": moveit})})
    return robot
