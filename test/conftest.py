import os
import subprocess
import sys
from pathlib import Path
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

REAL_TIME = ("system", "peers", "gazebo")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_sessionfinish(session):
    """A machine that halts for 0.3 s trips the watchdogs, as it must. So up to two real-time files get a second run."""
    yield
    reports = session.config.pluginmanager.get_plugin("terminalreporter").stats
    files = sorted({Path(each.fspath) for kind in ("failed", "error") for each in reports.get(kind, ())})
    again = session.config.getoption("second_run") and session.exitstatus == pytest.ExitCode.TESTS_FAILED
    if again and 0 < len(files) <= 2 and all(file.parent.name in REAL_TIME for file in files):
        print("\nSECOND RUN of", *files, flush=True)
        session.exitstatus = subprocess.run(
            [sys.executable, "-m", "pytest", *files], cwd=session.config.rootpath
        ).returncode


def pytest_addoption(parser):
    parser.addoption("--second-run", action="store_true", help="run a real-time file again if it fails")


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
