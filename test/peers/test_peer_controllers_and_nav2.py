"""FollowJointTrajectory, the parallel gripper's action, TwistStamped, Nav2 and TF, against stand-ins."""

import importlib.util
import subprocess
import sys

import pytest
from nav_msgs.msg import Odometry
from peer_graph import events, fault, peer_graph, succeed

from embodied_ros.msg import GateStatus
from embodied_ros.srv import AcquireLease
from support.files import variant
from support.sender import Sender

ARM = {"interface": "follow_joint_trajectory", "name": "arm_controller/follow_joint_trajectory"}
GRIPPER = {"interface": "parallel_gripper_command", "name": "parallel_gripper/gripper_cmd"}
BASE = {"interface": "twist_stamped", "driver": "nav2"}


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    folder = tmp_path_factory.mktemp("peers")
    world = variant("kitchen.yaml", folder / "world.yaml", frame="map")
    simulated = variant("kitchen_robot.yaml", folder / "simulated.yaml", base=BASE)
    robot = variant("kitchen_robot.yaml", folder / "robot.yaml", arm=ARM, gripper=GRIPPER, base=BASE)
    with peer_graph(world, "Controllers", "Nav2") as graph:
        graph.start_node("mujoco_sim", "tf:=sim_tf", robot=simulated, world=world, odometry_drift=0.1)
        graph.start_node("motion_gate", robot=robot, armed=True)
        for name in ("navigate_skill", "arm_skills"):
            graph.start_node(name, robot=robot, world=world)
        graph.wait_for_robot("navigate_skill", "arm_skills")
        yield graph


def turn_rate(graph):
    return abs(graph.next(Odometry, "odom").twist.twist.angular.z)


def test_a_fetch_with_drifting_odometry(live):
    """Field reports 19 (a stall under ABORTED is contact) and 20 (TwistStamped)."""
    wanted = live.places() | {"coke can": "user"}
    succeed(live, "go_to", "table")
    result = succeed(live, "pick", "coke can")
    assert result.hand == result.HAND_FULL
    assert "gripper aborted as stalled" in events(live)
    succeed(live, "go_to", "user")
    succeed(live, "place", "coke can")
    assert live.places() == wanted


def test_cancel_reaches_nav2(live):
    mark = len(live.events)
    with fault(live, "nav2", "spinning"):  # With zero stamps.
        goal = live.skill("go_to", "table")
        live.wait(lambda: turn_rate(live) > 0.1)
        goal.cancel()
        result = goal.result()
        live.wait(lambda: "navigation cancelled" in events(live, mark))
    assert result.error_code == result.CANCELED
    live.wait(lambda: turn_rate(live) < 0.05)


def test_an_abort_without_a_code_is_a_failure(live):
    with fault(live, "nav2", "no path"):
        result = live.skill("go_to", "table").result()
    assert result.error_code == result.FAILED
    assert "Nav2 gave up" in result.error_msg


def test_a_stale_transform_stops_driving(live):
    with fault(live, "nav2", "spinning"):
        goal = live.skill("go_to", "table")
        live.wait(lambda: turn_rate(live) > 0.1)
        with fault(live, "nav2", "lost"):
            result = goal.result()
            live.wait(lambda: turn_rate(live) < 0.05)
    assert result.error_code == result.STOPPED
    assert "from 'map' to 'odom'" in result.error_msg


@pytest.mark.parametrize(("name", "words"), [("jammed", "stalled while opening"), ("mute", "did not finish")])
def test_a_gripper_that_does_not_open_or_answer_fails(live, name, words):
    """Field report 19."""
    sender = Sender(live)
    with sender.lease():
        sender.delta(gripper=1.0)
        assert sender.settle().gripper == GateStatus.GRIPPER_CLOSED
        with fault(live, "controllers", name):
            sender.delta(gripper=0.0)
            status = live.wait(sender.fault)
    assert status.error_code == GateStatus.GRIPPER_FAULT
    assert words in status.error_msg


def test_a_base_that_takes_the_other_twist_is_reported(live):
    """Field report 20."""
    live.start("other", sys.executable, "-c", _SUBSCRIBER)
    answer = live.wait(lambda: (answer := live.trigger("arm")) and not answer.success and answer)
    assert "takes geometry_msgs/msg/Twist on /cmd_vel" in answer.message
    assert "base.interface" in live.call(AcquireLease, "acquire_lease").error_msg


_SUBSCRIBER = """
import rclpy
from geometry_msgs.msg import Twist
rclpy.init()
node = rclpy.create_node("base")
node.create_subscription(Twist, "cmd_vel", print, 1)
rclpy.spin(node)
"""


@pytest.mark.skipif(bool(importlib.util.find_spec("control_msgs")), reason="control_msgs is installed")
def test_a_missing_message_package_is_named_at_start(live, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH")
    robot = variant("kitchen_robot.yaml", tmp_path / "robot.yaml", arm=ARM)
    words = ["-m", "embodied_ros.nodes.motion_gate", "--ros-args", "-p", f"robot:={robot}", "-r", "__ns:=/other"]
    finished = subprocess.run([sys.executable, *words], capture_output=True, text=True, timeout=60)
    assert finished.returncode == 2
    assert "needs the ROS package control_msgs" in finished.stderr
