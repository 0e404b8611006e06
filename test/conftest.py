import os
from unittest import mock

import pytest
from hypothesis import settings

from embodied_ros.config import load_yaml
from embodied_ros.description.robot import load_robot
from embodied_ros.description.world import World
from embodied_ros.motion.kinematics import Kinematics
from support import ROBOT, WORLD

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _own_ros_home(tmp_path_factory):
    os.environ["ROS_HOME"] = str(tmp_path_factory.mktemp("ros_home"))


@pytest.fixture(autouse=True, scope="session")
def _own_frame_cache(tmp_path_factory):
    with mock.patch("embodied_ros.episodes.frames.cache_home", return_value=tmp_path_factory.mktemp("cache")):
        yield


@pytest.fixture(scope="session")
def stage(robot, kinematics, world):
    from embodied_ros.sim.trials import Stage

    return Stage(robot, kinematics, world)


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """A small dataset from `embodied-ros record`."""
    from support.graph import command_line

    folder = tmp_path_factory.mktemp("recorded") / "kitchen"
    result = command_line("record", folder, "--episodes", 8, "--flawed", 0.4, "--stow").json
    assert 0 < result["successes"] < result["episodes"] == 8
    return folder


@pytest.fixture
def graph():
    from support.graph import ros_graph

    with ros_graph() as graph:
        yield graph


@pytest.fixture(scope="session")
def robot():
    return load_robot(ROBOT)


@pytest.fixture(scope="session")
def kinematics(robot):
    return Kinematics.of(robot)


@pytest.fixture(scope="session")
def world():
    return load_yaml(WORLD, World)
