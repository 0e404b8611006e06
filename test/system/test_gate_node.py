"""motion_gate and the simulator as real processes, commanded as a user's node would."""

import json
import signal
import time

import numpy as np
import pytest
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from embodied_ros.msg import GateStatus
from embodied_ros.nodes.messages import seconds
from embodied_ros.srv import AcquireLease
from support import ROBOT
from support.graph import ros_graph
from support.sender import Sender


@pytest.fixture(scope="module")
def record_file(tmp_path_factory):
    return tmp_path_factory.mktemp("gate") / "record.jsonl"


@pytest.fixture(scope="module")
def live(record_file):
    with ros_graph() as graph:
        graph.start_robot(skills=(), record_file=record_file)
        graph.sender = Sender(graph)
        graph.arm = graph.record(JointTrajectory, "arm_controller/joint_trajectory")
        graph.fingers = graph.record(JointTrajectory, "gripper_controller/joint_trajectory")
        graph.twists = graph.record(Twist, "cmd_vel")
        graph.joints = graph.record(JointState, "joint_states")
        graph.odometry = graph.record(Odometry, "odom")
        graph.wait(lambda: graph.joints and graph.odometry)
        yield graph


def tip(graph, kinematics):
    state = graph.joints[-1]
    return kinematics.posture(kinematics.commanded(dict(zip(state.name, state.position, strict=True)))).tip.translation


def turning(graph):
    return abs(graph.odometry[-1].twist.twist.angular.z) > 0.05


def test_deltas_move_the_simulated_tip_and_are_recorded(live, kinematics, record_file):
    start = tip(live, kinematics)
    with live.sender.lease():
        live.sender.delta((0.04, 0.02, -0.03))
        assert live.sender.settle().lease == live.sender.id
        assert tip(live, kinematics) - start == pytest.approx([0.04, 0.02, -0.03], abs=1e-3)
        live.sender.delta((-0.04, -0.02, 0.03))
        live.sender.settle()
    for trajectory in live.arm:
        assert not any(trajectory.points[-1].velocities)
        assert seconds(trajectory.points[-1].time_from_start) <= 0.2
    lines = [json.loads(line) for line in record_file.read_text().splitlines()]
    assert lines[0]["translation_m"] == [0.04, 0.02, -0.03]
    assert lines[1]["kind"] == "Output"


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"translation": (float("nan"), 0, 0)}, "nan m"),
        ({"translation": (0.94, 0, 0)}, "units"),
        ({"frame": ""}, "unknown frame"),
        ({"duration": 0}, "duration"),
        ({"anchor": 7}, "anchor"),
        ({"gripper": 2.0}, "gripper"),
    ],
)
def test_a_bad_delta_ends_the_lease_and_moves_nothing(live, kinematics, fields, words):
    start = tip(live, kinematics)
    with live.sender.lease():
        live.sender.delta(**{"translation": (0.05, 0, 0)} | fields)
        status = live.wait(live.sender.fault)
    assert status.error_code == GateStatus.INVALID_COMMAND
    assert words in status.error_msg
    assert tip(live, kinematics) == pytest.approx(start, abs=1e-3)


def test_one_owner_at_a_time(live):
    with live.sender.lease():
        rival = live.call(AcquireLease, "acquire_lease", owner="rival")
        assert (rival.error_code, rival.lease) == (GateStatus.BUSY, 0)
        since_s = time.monotonic()
        live.sender.delta((0.05, 0, 0), lease=live.sender.id ^ 1)
        time.sleep(0.3)
        assert not live.arm.since(since_s)


def test_a_silent_sender_loses_the_robot(live):
    with live.sender.lease(lambda: live.sender.drive(turn=0.5)) as silent:
        live.wait(lambda: turning(live))
        silent.set()
        assert live.wait(live.sender.fault).error_code == GateStatus.LEASE_LAPSED
    live.wait(lambda: not turning(live))
    assert live.twists[-1] == Twist()


def test_stop_latches_and_keeps_the_grip_until_reset_and_arm(live):
    with live.sender.lease():
        live.sender.delta(gripper=1.0)
        assert live.sender.settle().gripper == GateStatus.GRIPPER_CLOSED
    since_s = time.monotonic()
    with live.sender.lease(lambda: live.sender.drive(turn=0.5)):
        live.wait(lambda: turning(live))
        assert live.trigger("stop").success
        assert live.wait(live.sender.fault).error_code == GateStatus.STOP_REQUESTED
        live.wait(lambda: not turning(live))
    assert not live.trigger("arm").success
    assert live.call(AcquireLease, "acquire_lease").error_code == GateStatus.STOP_REQUESTED
    assert "disarmed" in live.trigger("reset").message
    assert live.trigger("arm").success
    assert not live.fingers.since(since_s)


def test_nothing_is_sent_while_disarmed_and_arming_does_not_replay_it(live, kinematics):
    time.sleep(0.6)
    assert live.trigger("disarm").success
    since_s, start = time.monotonic(), tip(live, kinematics)
    with live.recording(JointTrajectory, "dry_run/arm") as shown_arm, live.recording(Twist, "dry_run/cmd_vel") as shown:
        with live.sender.lease():
            live.sender.delta((0.05, 0, 0), gripper=0.0)
            live.sender.settle()
        with live.sender.lease(lambda: live.sender.drive(0.3)):
            live.wait(lambda: any(twist.linear.x for twist in shown))
            assert live.trigger("arm").success
            assert live.wait(live.sender.fault).error_code == GateStatus.MODE_CHANGED
    with live.sender.lease():
        time.sleep(0.3)
    assert shown_arm
    assert not live.arm.since(since_s) + live.fingers.since(since_s) + live.twists.since(since_s)
    assert tip(live, kinematics) == pytest.approx(start, abs=1e-3)


def test_frozen_sensors_stop_the_base(live):
    simulator = live.process("mujoco_sim")
    with live.sender.lease(lambda: live.sender.drive(turn=0.5)):
        live.wait(lambda: turning(live))
        simulator.send_signal(signal.SIGSTOP)
        try:
            status = live.wait(live.sender.fault)
            live.wait(lambda: live.twists[-1] == Twist())
        finally:
            simulator.send_signal(signal.SIGCONT)
    assert status.error_code == GateStatus.STALE_DATA
    assert "joint_states" in status.error_msg or "odom" in status.error_msg
    live.wait(lambda: not turning(live))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_mid_motion_sends_zero_and_exits_cleanly(live, number):
    """Field report 24."""
    with live.sender.lease(lambda: live.sender.drive(turn=0.5)):
        live.wait(lambda: turning(live))
        live.process("motion_gate").send_signal(number)
        assert live.process("motion_gate").wait(10) == 0
    assert live.twists[-1] == Twist()
    live.start_node("motion_gate", robot=ROBOT, armed=True)
    live.wait_for_robot()


def test_a_killed_gate_leaves_the_arm_at_rest_where_its_last_trajectory_ends(live, kinematics):
    start = tip(live, kinematics)
    with live.sender.lease() as silent:
        live.sender.delta((0.1, 0, 0), duration=1.5)
        live.wait(lambda: tip(live, kinematics)[0] > start[0] + 0.02)
        live.process("motion_gate").kill()
        silent.set()
        end_s = seconds(live.joints[-1].header.stamp) + 0.4
        live.wait(lambda: seconds(live.joints[-1].header.stamp) > end_s)

    assert np.abs(live.joints[-1].velocity).max() < 0.02
    assert tip(live, kinematics) == pytest.approx(
        kinematics.posture(np.array(live.arm[-1].points[-1].positions)).tip.translation, abs=1e-3
    )
    assert tip(live, kinematics)[0] < start[0] + 0.07
