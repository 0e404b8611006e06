"""Every node's parameters, declared once. This file imports no ROS, so the reference page is made from it."""

from typing import Annotated

from pydantic import Field

from embodied_ros.config import Positive, Section
from embodied_ros.planning.settings import PlannerSettings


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
    server_wait_s: Positive = 3.0
    """How long a skill server may take to appear, to accept a goal, to answer a request or to heed a cancel."""
