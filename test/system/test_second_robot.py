"""docs/real-robot.md, followed on another robot: drifting odometry, markers, and no true poses."""

import os
import pty
import shutil
import signal
import subprocess
import sys
import time

import pytest
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState, Joy
from trajectory_msgs.msg import JointTrajectory

from embodied_ros.action import ExecuteInstruction
from embodied_ros.config import load_yaml
from embodied_ros.description.robot import load_robot
from embodied_ros.description.world import World
from embodied_ros.files import bundled
from embodied_ros.msg import GateStatus, ObjectPoses
from support import TINY_MODEL
from support.graph import command_line, ros_graph

TRUTH = "true_poses"


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    folder = shutil.copytree(bundled("practice"), tmp_path_factory.mktemp("practice") / "my robot")
    with ros_graph() as graph:
        graph.folder, graph.robot, graph.world = folder, folder / "scara.yaml", folder / "workshop.yaml"
        graph.files = ("--robot", graph.robot, "--world", graph.world)
        files = {"robot": graph.robot, "world": graph.world}
        graph.launch("sim", graph="false", odometry_drift=0.01, truth_topic=TRUTH, seed=3, **files)
        graph.launch(
            "robot", use_sim_time="true", markers="true", model=TINY_MODEL, state_file=folder / "state.json", **files
        )
        graph.wait_for_robot("navigate_skill", "arm_skills", "marker_poses", "saycan_planner")
        yield graph


def failures(finished):
    return {check["name"]: check["message"] for check in finished.json["checks"] if not check["ok"]}


def lift(graph):
    state = graph.next(JointState, "joint_states")
    return state.position[state.name.index("lift")]


def test_it_starts_in_a_dry_run(live):
    assert live.gate_status().mode == GateStatus.DISARMED
    sent = [
        live.record(TwistStamped, "diff_drive_controller/cmd_vel"),
        live.record(JointTrajectory, "scara_controller/joint_trajectory"),
        live.record(JointTrajectory, "jaws_controller/joint_trajectory"),
    ]
    shown = live.record(TwistStamped, "dry_run/cmd_vel")
    result = live.instruct("bring me the screw box").result()
    assert result.error_code == ExecuteInstruction.Result.STOPPED
    assert "dry run" in result.error_msg
    assert any(message.twist.angular.z for message in shown)
    assert sent == [[], [], []]
    for messages in sent:
        live.in_executor(lambda messages=messages: live.node.destroy_subscription(messages.subscription))


def test_doctor_says_what_to_change(live):
    wrong = live.folder / "wrong.yaml"
    text = live.robot.read_text().replace("twist_stamped", "twist").replace("eye/image_raw", "eye/image")
    wrong.write_text(text.replace("joint: jaw_a_slide", "joint: claw"))
    rival = live.publisher(JointTrajectory, "scara_controller/joint_trajectory")
    finished = command_line("doctor", "--robot", wrong, "--world", live.world, "--jog")
    live.in_executor(lambda: live.node.destroy_publisher(rival))
    found = failures(finished)
    assert finished.returncode == 1
    assert "TwistStamped" in found["base controller"]
    assert "/eye/image has no publisher" in found["camera head"]
    assert "claw" in found["joint states"]
    assert "test_probe" in found["arm controller"]
    assert "nothing is moved" in found["jog"]


def test_doctor_passes_and_jogs_once_armed(live):
    assert command_line("gate", "arm").json["ok"]
    finished = command_line("doctor", *live.files, "--jog")
    assert failures(finished) == {}
    statuses = {check["name"]: check["status"] for check in finished.json["checks"]}
    for name in ("jog x", "jog z", "jog yaw", "jog gripper", "jog drive", "jog turn", "base time-out", "model latency"):
        assert statuses[name] == "ok"
    assert statuses["jog roll"] == "warning"


def test_it_fetches_a_marked_object(live):
    assert [each.node_name for each in live.node.get_publishers_info_by_topic("/object_poses")] == ["marker_poses"]
    finished = command_line("do", "bring me the screw box", "--report", live.folder / "run.html")
    assert finished.json["error_code"] == 0, finished.stderr
    assert live.places(live.world, TRUTH) == {"screw box": "user", "tape measure": "bench"}
    seen = live.next(ObjectPoses, "object_poses")
    assert [item.name for item in seen.objects] == ["screw box"]


def test_keys_move_the_arm_and_teach_saves_the_pose(live):
    keyboard, terminal = pty.openpty()
    command = [sys.executable, "-m", "embodied_ros.cli.main", "teleop", "--robot", live.robot]
    with subprocess.Popen(command, stdin=terminal, stderr=subprocess.PIPE, text=True) as teleop:
        try:
            assert any("quit" in line for line in teleop.stderr)
            start = lift(live)
            while lift(live) > start - 0.05:
                os.write(keyboard, b"o")
            live.wait(lambda: not live.gate_status().lease)
            taught = command_line("teach", "pose", "low", "--robot", live.robot).json["pose"]
            assert taught["lift"] == pytest.approx(lift(live), abs=0.002)
            os.write(keyboard, b"h")
            live.wait(lambda: live.gate_status().stowed and not live.gate_status().lease)
        finally:
            os.write(keyboard, b"q")
        assert teleop.wait(10) == 0
    assert load_robot(live.robot).arm.poses == {"low": taught}
    assert live.robot.read_text().startswith("# The robot that")


def test_a_gamepad_drives_only_with_its_button_held_and_teach_saves_the_place(live):
    teleop = live.start(
        "teleop", sys.executable, "-m", "embodied_ros.cli.main", "teleop", "--robot", live.robot, "--joy", "joy"
    )
    joy, odometry = live.publisher(Joy, "joy"), live.record(Odometry, "diff_drive_controller/odom")

    def hold(seconds, *buttons):
        for _ in range(int(seconds * 20)):
            joy.publish(Joy(axes=[0.0, -1.0], buttons=[int(i in buttons) for i in range(6)]))
            time.sleep(0.05)
        return odometry[-1].twist.twist.linear.x

    assert abs(hold(0.6)) < 0.01
    live.wait(lambda: hold(0.2, 4) < -0.1)
    live.wait(lambda: abs(odometry[-1].twist.twist.linear.x) < 0.005)  # The gamepad has fallen silent.
    hold(0.1, 1)
    live.wait(lambda: live.gate_status().mode == GateStatus.STOPPED)
    teleop.send_signal(signal.SIGINT)
    assert teleop.wait(10) == 0

    assert command_line("teach", "place", "charging dock", *live.files).returncode == 0
    places = load_yaml(live.world, World).places
    assert places["charging dock"].pose[0] == pytest.approx(odometry[-1].pose.pose.position.x, abs=0.01)
    assert places["charging dock"].pose[0] > 0.02
    assert places["user"].surface.height_m == 0.6
