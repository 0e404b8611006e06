"""Every node's parameters, declared once. This file imports no ROS, so the reference page is made from it."""

from typing import Annotated

from pydantic import Field

from embodied_ros.config import Positive, Section
from embodied_ros.episodes.layout import MAX_FPS
from embodied_ros.planning.settings import PlannerSettings
from embodied_ros.planning.skills import POLICY_SERVER
from embodied_ros.policy.settings import PolicyOptions, Side
from embodied_ros.value.settings import DETECTOR_FRAMES, ValueSettings


def listed(names: str) -> list[str]:
    """Of a parameter that has commas between them."""
    return [name.strip() for name in names.split(",") if name.strip()]


class RobotParameters(Section):
    robot: str
    """The robot file."""


class RoomParameters(RobotParameters):
    world: str
    """The world file."""


class GateParameters(RobotParameters):
    armed: bool = False
    """Start armed. Only the simulation launch files set this."""
    record_file: str = ""
    """A JSON-lines file for each command as it came, what was sent for it, and each fault. Kept to 2 x 50 MB."""


class SkillParameters(RoomParameters):
    timeout_s: Positive = 120.0
    """For a goal that gives none."""


class PolicyParameters(PolicyOptions, SkillParameters):
    policy: str
    """`rt1`, `rt2`, a checkpoint's folder, the `ws://` address of `embodied-ros serve`, or a policy file."""
    affordance: str = "none"
    """`affordance`, a checkpoint's folder, or `none`: then a pick is tried whatever the cameras show."""
    candidates: Annotated[int, Field(ge=1, le=64)] = 1
    """With more than one, so many chunks are imagined, and the one with the best value is run."""
    world_model: str = "world"
    """For that: `world`, or a checkpoint's folder."""
    value_model: str = "value"
    """For that: `value`, or a checkpoint's folder."""
    deadline_s: Positive = 20.0
    """The policy must have terminated by then, on the ROS clock."""
    max_age_s: Annotated[float, Field(gt=0, le=10)] = 1.5
    """From an image to the actions that answer it."""
    record_file: str = ""
    """A JSON-lines file for each chunk as the model gave it, with its images' stamp. Kept to 2 x 50 MB."""


class DetectorParameters(ValueSettings, RobotParameters):
    skills: str
    """The skills file, for each skill's examples."""
    cameras: str = ""
    """Names with commas between. Their images are judged side by side. Default: the value model's, or else all."""
    frames: Annotated[int, Field(ge=4, le=200)] = DETECTOR_FRAMES
    """How many of an attempt are judged."""
    rate_hz: Annotated[float, Field(ge=0.1, le=30)] = 5.0
    """How many are remembered each second."""
    side_px: Annotated[int, Field(ge=32, le=1280)] = 320
    """The longer side of each camera's remembered images."""
    memory_mb: Annotated[int, Field(ge=1, le=10_000)] = 64
    """For those, as JPEG. The oldest go first."""
    threads: Annotated[int, Field(ge=1, le=1024)] = 1
    """For inference on a CPU."""


class WorldModelParameters(RobotParameters):
    model: str = "world"
    """`world`, or a checkpoint's folder."""
    cameras: str = ""
    """The robot's names for the model's cameras, or for the first few, with commas between. Default: the model's."""
    image_wait_s: Positive = 3.0
    """How long a goal waits for the cameras."""
    device: str = "auto"
    """Such as `cpu` or `cuda:1`."""
    threads: Annotated[int, Field(ge=1, le=1024)] = 1
    """For inference on a CPU."""


class RecorderParameters(RobotParameters):
    dataset: str
    """The folder that episodes are added to."""
    runs: bool = False
    """Also record each step of the planner that moves the arm, marked by the detector or else by the skill."""
    fps: Annotated[int, Field(ge=1, le=MAX_FPS)] = 5
    """Of the paired frames, and so of a policy's steps."""
    width_px: Side = 128
    """Each camera's whole image is scaled to this."""
    height_px: Side = 96
    """And to this."""
    max_episode_s: Positive = 600.0
    """An episode is then stored, unmarked."""


class PageParameters(RoomParameters):
    port: Annotated[int, Field(ge=0, le=65535)] = 8080
    """On loopback. If it is taken, the next free one is used and logged."""


class MarkerParameters(RoomParameters):
    camera: str = "head"
    """A camera of the robot file."""
    rate_hz: Annotated[float, Field(gt=0, le=60)] = 10.0
    """At most this many images a second are searched."""


class SimParameters(RoomParameters):
    seed: Annotated[int, Field(ge=0)] = 0
    """Varies the objects' poses, the lighting and the colours of surfaces."""
    odometry_drift: Annotated[float, Field(ge=0, le=0.2)] = 0.0
    """The share by which odometry overstates distances and turns. It also veers by this many radians a metre."""


class GazeboParameters(SimParameters):
    gui: bool = False
    """Show Gazebo's window."""


class GazeboBridgeParameters(Section):
    config_file: str
    """A bridge file, in ros_gz_bridge's format."""
    bindings: str = ""
    """The folder that holds Gazebo's Python package, if it is not on Python's path."""


class PlannerParameters(PlannerSettings):
    world: str
    """The world file."""
    skills: str
    """The skills file."""
    state_file: str = ""
    """Where the world state outlives the planner. Default: `embodied_ros/NAMESPACE/world_state.json` in ROS_HOME."""
    policy_server: str = POLICY_SERVER
    """Skills whose server is `vla_controller` are sent here. Launch files that start no policy set `arm_skills`."""
    detector: bool = False
    """Check skills with `gvl_detector`. The launch files set it when they start one."""
    verdict_timeout_s: Positive = 120.0
    """A verdict that takes longer is unknown."""
    server_wait_s: Positive = 3.0
    """How long a skill server may take to appear, to accept a goal, to answer a request or to heed a cancel."""
