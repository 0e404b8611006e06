"""MoveIt Servo, moveit_py and the older gripper action, against stand-ins."""

import json
import signal
import time

import numpy as np
import pytest
from peer_graph import events, fault, peer_graph, succeed
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from embodied_ros.motion.commands import Fault
from embodied_ros.msg import ObjectPoses
from embodied_ros.nodes.messages import from_vector
from support import ROBOT
from support.files import variant
from support.sender import Sender

PLANNED = {"server": "moveit_skills"}


@pytest.fixture(scope="module")
def live(tmp_path_factory, robot):
    folder = tmp_path_factory.mktemp("moveit")
    states = {"aside": robot.arm.stow | {"shoulder_pan": 0.5}, "impossible": robot.arm.stow | {"elbow_flex": 3.0}}
    parameters = {"/**": {"ros__parameters": {"robot": str(ROBOT), "groups": {"arm": states}}}}
    (folder / "moveit.yaml").write_text(json.dumps(parameters))
    world = variant("kitchen.yaml", folder / "world.yaml", robot_at="table")
    arm = {"servo": {"node": "servo_node"}, "moveit": {"group": "arm", "parameters": "moveit.yaml"}}
    gripper = {"interface": "gripper_command", "name": "old_gripper/gripper_cmd"}
    file = variant("kitchen_robot.yaml", folder / "robot.yaml", arm=arm, gripper=gripper)
    with peer_graph(world, "Controllers", "Servo") as graph:
        graph.start_node("mujoco_sim", robot=ROBOT, world=world)
        graph.start_node("motion_gate", robot=file, armed=True)
        for name in ("arm_skills", "moveit_skills"):
            graph.start_node(name, robot=file, world=world)
        graph.wait_for_robot("arm_skills", "moveit_skills")
        graph.sender = Sender(graph)
        yield graph


def joints(graph):
    state = graph.next(JointState, "joint_states")
    return dict(zip(state.name, state.position, strict=True))


def nudge(graph, up_m=0.02):
    with graph.sender.lease():
        graph.sender.delta((0, 0, up_m))
        return graph.sender.settle()


def test_twist_is_selected_before_each_goal(live, kinematics):
    """Field report 17."""
    for up_m in (0.02, -0.02):
        mark, start = len(live.events), kinematics.posture(kinematics.commanded(joints(live))).tip
        assert nudge(live, up_m).lease == live.sender.id
        end = kinematics.posture(kinematics.commanded(joints(live))).tip
        assert end.translation - start.translation == pytest.approx([0, 0, up_m], abs=2e-3)
        assert "servo type 1" in events(live, mark)
    assert "servo refused a twist" not in events(live)


@pytest.mark.parametrize(("code", "wanted"), [(2, Fault.SINGULARITY), (5, Fault.COLLISION), (6, Fault.JOINT_LIMIT)])
def test_a_halt_comes_back_as_a_code_and_does_not_spoil_the_next_goal(live, code, wanted):
    with fault(live, "servo_node", str(code)):
        status = nudge(live)
    assert (status.ended_lease, status.error_code) == (live.sender.id, wanted)
    assert nudge(live, -0.005).lease == live.sender.id


def test_servo_then_a_plan_then_servo_does_not_jump(live, kinematics):
    """Field report 18."""
    nudge(live)
    live.wait(lambda: events(live)[-1] == "servo paused")
    mark = len(live.events)
    succeed(live, "move_arm", "aside", **PLANNED)
    assert "servo running" not in events(live, mark)
    measured = joints(live)
    assert measured["shoulder_pan"] == pytest.approx(0.5, abs=0.02)
    with live.recording(JointTrajectory, "arm_controller/joint_trajectory") as sent:
        time.sleep(0.5)
        nudge(live)
    assert list(sent[0].points[0].positions) == pytest.approx(kinematics.commanded(measured), abs=0.02)
    assert joints(live)["shoulder_pan"] == pytest.approx(0.5, abs=0.02)


def test_reach_goes_above_the_object_and_a_pose_of_the_robot_file_stows(live, kinematics):
    succeed(live, "move_arm", "stow", **PLANNED)
    assert live.gate_status().stowed
    succeed(live, "reach", "coke can", **PLANNED)
    (can,) = (it.pose.position for it in live.next(ObjectPoses, "object_poses").objects if it.name == "coke can")
    x, y, z = kinematics.posture(kinematics.commanded(joints(live))).tip.translation
    above = np.array([-1.3 - x, 0.2 - y, z]) - from_vector(can)  # The robot is parked at the table, facing -x.
    assert above[:2] == pytest.approx([0, 0], abs=0.02)
    assert above[2] > 0.08


@pytest.mark.parametrize(("target", "code", "words"), [("impossible", 200, "no plan"), ("asid", 201, "'aside'")])
def test_a_goal_without_a_plan_fails(live, target, code, words):
    result = live.skill("move_arm", target, **PLANNED).result()
    assert result.error_code == code
    assert words in result.error_msg


def test_picking_with_servo(live):
    result = succeed(live, "pick", "coke can")
    assert result.hand == result.HAND_FULL
    assert "gripper aborted as stalled" in events(live)
    assert live.places()["coke can"] != "table"


def test_a_missing_servo_fails_the_goal(live):
    """Field report 17."""
    live.process("Servo").send_signal(signal.SIGINT)
    live.process("Servo").wait(10)
    status = nudge(live)
    assert (status.ended_lease, status.error_code) == (live.sender.id, Fault.CONTROLLER)
    assert "servo_node" in status.error_msg


def test_a_gripper_behind_a_trajectory_action_holds_although_it_misses_its_goal(live, tmp_path):
    gripper = {"interface": "follow_joint_trajectory", "name": "fingers/follow_joint_trajectory"}
    robot = variant("kitchen_robot.yaml", tmp_path / "robot.yaml", gripper=gripper)
    live.start_node("motion_gate", robot=robot, armed=True)
    live.wait_for_robot("arm_skills")
    if live.places()["coke can"] == "hand":
        succeed(live, "place", "coke can")
    succeed(live, "pick", "7up can")
    assert live.places()["7up can"] == "hand"
    assert "fingers missed their goal" in events(live)
