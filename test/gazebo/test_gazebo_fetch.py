"""The gate and the skills on real Gazebo."""

import os

import psutil
import pytest
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, Image

from embodied_ros.errors import ConfigError
from embodied_ros.image_messages import from_image
from embodied_ros.msg import ObjectPoses
from embodied_ros.nodes.images import pinhole_info
from embodied_ros.nodes.messages import from_pose, from_vector
from embodied_ros.sim.gazebo_install import find_gazebo
from support import ROBOT, WORLD

SERVERS = ("navigate_skill", "arm_skills", "vla_controller")
LEARNED = {"policy": "rt1", "affordance": "affordance"}


@pytest.fixture(autouse=True)
def _gazebo():
    try:
        find_gazebo()
    except ConfigError as error:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(error))


def pixel_of(graph, kinematics, robot, name):
    """What the head camera shows where the object should be, with the arm stowed."""
    info, image = graph.next(CameraInfo, "head_camera/camera_info"), graph.next(Image, "head_camera/image_raw")
    camera = robot.cameras["head"]
    assert image.header.frame_id == info.header.frame_id == camera.frame
    assert info.k == pytest.approx(pinhole_info(camera.size_px, camera.fov_deg, info.header).k, abs=0.6)
    (item,) = (item.pose for item in graph.next(ObjectPoses, "object_poses").objects if item.name == name)
    base = graph.next(Odometry, "odom").pose.pose
    eye = kinematics.posture(kinematics.vector(robot.arm.stow, "stow")).pose(camera.frame)
    point = (from_pose(base.position, base.orientation) * eye).actInv(from_vector(item.position))
    column, row, depth = info.k.reshape(3, 3) @ point
    return from_image(image)[round(row / depth), round(column / depth)].astype(int)


def test_a_fetch_in_gazebo_and_nothing_left_after_a_kill(graph, robot, kinematics):
    graph.launch("gazebo", graph="false", seed=1)
    graph.start_node("motion_gate", robot=ROBOT, armed=True)
    for name in SERVERS:
        graph.start_node(name, robot=ROBOT, world=WORLD, **(LEARNED if name == "vla_controller" else {}))
    graph.wait_for_robot(*SERVERS)
    before = graph.places()

    def do(skill, target, server=None):
        result = graph.skill(skill, target, server).result()
        assert result.error_code == 0, result.error_msg

    do("go_to", "table")
    red, green, blue = pixel_of(graph, kinematics, robot, "7up can")
    assert green > 1.3 * max(red, blue)
    do("pick", "energy bar", "vla_controller")
    assert graph.places() == before | {"energy bar": "hand"}
    do("go_to", "user")
    do("place", "energy bar")
    assert graph.places() == before | {"energy bar": "user"}

    node = psutil.Process(graph.process("gazebo_sim").pid)
    children = node.children(recursive=True)
    assert len(children) >= 2
    node.kill()
    _, left = psutil.wait_procs(children, 30)
    assert not [child for child in left if child.status() != psutil.STATUS_ZOMBIE]
