"""What is generated for Gazebo, and how Gazebo is found. None of this needs Gazebo."""

import json
import subprocess
import sys
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pinocchio as pin
import pytest

from embodied_ros.errors import ConfigError
from embodied_ros.files import bundled, share_directory
from embodied_ros.launching.reader import find_launch_file, read_launch_file
from embodied_ros.motion.trajectory import Trajectory
from embodied_ros.sim.controllers import Controllers
from embodied_ros.sim.gazebo_install import PREFIX_VARIABLE, find_gazebo
from embodied_ros.sim.gazebo_servos import CONTROL_PERIOD_S, Servos
from embodied_ros.sim.gazebo_topics import all_routes, object_model, read_routes
from embodied_ros.sim.scene import arrange
from embodied_ros.sim.sdf import robot_urdf, world_sdf

ROS_GZ_KEYS = {"ros_topic_name", "gz_topic_name", "ros_type_name", "gz_type_name", "direction", "lazy"}
"""Those of ours that ros_gz_bridge/src/bridge_config.cpp reads."""


@pytest.fixture
def servos(robot, kinematics):
    return Servos(Controllers(robot, kinematics))


def tip(urdf, positions):
    model = pin.buildModelFromXML(urdf)
    data, q = model.createData(), pin.neutral(model)
    for name, position in positions.items():
        if (joint := model.joints[model.getJointId(name)]).nq == 1:
            q[joint.idx_q] = position
    pin.framesForwardKinematics(model, data, q)
    return data.oMf[model.getFrameId("right_finger")].homogeneous


def test_gazebos_joint_positions_mean_the_same_posture_in_the_urdf(robot, kinematics, servos):
    moved = ET.tostring(robot_urdf(robot, kinematics.urdf, servos, 10), encoding="unicode")
    original = ET.tostring(kinematics.urdf.parse(), encoding="unicode")
    measured = dict(zip(servos.start, np.random.default_rng(0).uniform(-0.3, 0, len(servos.start)), strict=True))
    assert tip(moved, measured) == pytest.approx(tip(original, servos.positions(measured)), abs=1e-6)
    assert tip(moved, {}) == pytest.approx(tip(original, servos.start), abs=1e-6)
    elbow = ET.fromstring(moved).find("joint[@name='elbow_flex']/limit")
    assert [float(elbow.get(end)) + robot.arm.stow["elbow_flex"] for end in ("lower", "upper")] == pytest.approx(
        [0.15, 2.65]
    )


def test_the_world_holds_the_seeds_objects_and_fetches_nothing(robot, world):
    scene = arrange(world, 3)
    sdf = world_sdf(scene, list(world.objects), robot, Path("/robot.urdf"), False, 10)
    props = {prop.name: prop for prop in scene.props if prop.mass_kg}
    for index, (name, item) in enumerate(world.objects.items()):
        model = sdf.find(f"world/model[@name='{object_model(index)}']")
        x, y, z, _, _, yaw = map(float, model.findtext("pose").split())
        assert (x, y, yaw, z) == pytest.approx((*props[name].pose, props[name].z_m))
        assert float(model.findtext("link/inertial/mass")) == item.mass_kg
    assert [uri.text for uri in sdf.iter("uri")] == ["/robot.urdf"]


@pytest.mark.parametrize(("version", "tag"), [(8, "camera/optical_frame_id"), (10, "frame_id")])
def test_cameras_keep_their_frame_and_vertical_view(robot, kinematics, servos, version, tag):
    sensor = robot_urdf(robot, kinematics.urdf, servos, version).find("gazebo[@reference='head_camera']/sensor")
    assert sensor.findtext(tag) == "head_camera"
    across_rad = float(sensor.findtext("camera/horizontal_fov"))
    assert np.degrees(2 * np.arctan(np.tan(across_rad / 2) * 240 / 320)) == pytest.approx(40)


def test_a_camera_on_no_link_is_named(robot, kinematics, servos):
    lost = robot.model_copy(update={"cameras": {"eye": robot.cameras["head"].model_copy(update={"frame": "nose"})}})
    with pytest.raises(ConfigError, match=r"cameras\.eye: the URDF has no link 'nose'"):
        robot_urdf(lost, kinematics.urdf, servos, 10)


def test_every_topic_of_the_robot_is_bridged_one_way(robot, kinematics, servos, tmp_path):
    entries = all_routes(len(servos.start), 2, [(f"/{name}/image", f"/{name}/camera_info") for name in robot.cameras])
    assert all(set(entry) <= ROS_GZ_KEYS for entry in entries)
    (path := tmp_path / "bridge.yaml").write_text(json.dumps(entries))
    routes = {route.gz_topic_name: route for route in read_routes(path)}
    urdf = robot_urdf(robot, kinematics.urdf, servos, 10)
    for plugin in urdf.findall("gazebo/plugin[joint_name]"):
        assert routes[plugin.findtext("topic")].direction == "ROS_TO_GZ"
    for topic in (*urdf.findall("gazebo/sensor/topic"), *urdf.iter("odom_topic")):
        assert routes[topic.text].direction == "GZ_TO_ROS"
    assert routes["/clock"].direction == "GZ_TO_ROS"
    assert routes["/camera_0/image"].lazy


def test_a_two_way_route_is_refused(tmp_path):
    text = bundled("gazebo_bridge.yaml").read_text().replace("GZ_TO_ROS", "BIDIRECTIONAL")
    (path := tmp_path / "bridge.yaml").write_text(text)
    with pytest.raises(ConfigError, match=r"direction.*BIDIRECTIONAL"):
        read_routes(path)


def test_servos_reach_the_end_of_a_trajectory_through_a_delay(servos):
    arm, positions = servos.controllers.arm, dict(servos.start)
    goal = arm.trajectory.positions[0] + 0.3
    arm.accept(arm.names, Trajectory.at_rest(1.0, goal), 0.0)
    in_flight = [[0.0] * len(positions)] * 3
    for step in range(150):
        in_flight.append(servos.commands(step * CONTROL_PERIOD_S, positions))
        for name, speed in zip(servos.start, in_flight.pop(0), strict=True):
            positions[name] += speed * CONTROL_PERIOD_S
    assert [positions[name] for name in arm.names] == pytest.approx(goal, abs=1e-4)


def test_the_launch_file_starts_gazebo_in_place_of_mujoco(tmp_path):
    def nodes(name, **arguments):
        return {node.label: node for node in read_launch_file(find_launch_file(name), arguments, tmp_path)}

    gazebo = nodes("gazebo", gui="true")
    assert set(gazebo) ^ set(nodes("sim")) == {"gazebo_sim", "mujoco_sim"}
    assert {"gui": True} in gazebo["gazebo_sim"].parameters


def test_a_stock_install_is_reached_through_ros_gz(tmp_path, monkeypatch):
    for program in ("bin/gz", "lib/ros_gz_bridge/parameter_bridge"):
        (tmp_path / program).parent.mkdir(parents=True)
        (tmp_path / program).touch(0o755)
    monkeypatch.delenv(PREFIX_VARIABLE, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    assert find_gazebo().ros_gz_bridge == tmp_path / "lib/ros_gz_bridge/parameter_bridge"


def test_a_missing_gazebo_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setenv(PREFIX_VARIABLE, str(tmp_path))
    with pytest.raises(ConfigError, match=rf"none is in {tmp_path}; install it with .*gazebo_install"):
        find_gazebo()


def test_the_script_installs_once_and_names_a_missing_installer(tmp_path):
    prefix, calls = tmp_path / "gazebo", tmp_path / "calls"
    (tools := tmp_path / "bin").mkdir()
    for tool in ("dirname", "mkdir", "touch"):
        (tools / tool).symlink_to(f"/bin/{tool}")

    def install():
        environment = {"PATH": str(tools), "PYTHON": sys.executable, PREFIX_VARIABLE: str(prefix)}
        script = share_directory() / "scripts/install-gazebo"
        return subprocess.run([script], env=environment, capture_output=True, text=True)

    refused = install()
    assert refused.returncode == 2
    assert "needs one of micromamba, mamba, conda" in refused.stderr

    package = f"{prefix}/lib/python3.{sys.version_info.minor}/site-packages/gz"
    (tools / "mamba").write_text(
        f'#!/bin/sh\necho "$@" >> {calls}\n'
        f"mkdir -p {prefix}/bin {prefix}/conda-meta {package}/msgs {package}/transport\n"
        f"touch {prefix}/bin/gz {prefix}/conda-meta/gz-sim-10.json\n"
    )
    (tools / "mamba").chmod(0o755)
    assert [install().returncode, install().returncode] == [0, 0]
    (call,) = calls.read_text().splitlines()
    assert call.startswith(f"create --yes --prefix {prefix} ")
