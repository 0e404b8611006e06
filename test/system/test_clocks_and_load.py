"""The gate and a skill against a scripted robot, whose clock and message rates the test controls."""

import itertools
import threading
import time

import numpy as np
import pytest
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, JointState
from trajectory_msgs.msg import JointTrajectory

from embodied_ros.action import ExecuteSkill
from embodied_ros.msg import GateStatus
from embodied_ros.nodes.images import to_image
from embodied_ros.nodes.messages import seconds, to_header, to_time
from embodied_ros.srv import AcquireLease
from support import ROBOT, WORLD
from support.graph import ros_graph
from support.sender import Sender


class ScriptedRobot:
    """A 1 kHz clock, a 30 Hz camera, and an ideal arm whose joint states come shuffled, in two messages."""

    def __init__(self, graph, robot):
        self.clock_runs, self.clock_offset_s, self.stamp_offset_s = False, 0.0, 0.0
        self.joints = robot.arm.stow | {robot.gripper.joint: robot.gripper.open}
        self.commands = graph.record(JointTrajectory, "arm_controller/joint_trajectory")
        self.finished = threading.Event()
        self._publishers = [
            graph.publisher(*each) for each in ((Clock, "/clock"), (JointState, "joint_states"), (Odometry, "odom"))
        ]
        self._camera = graph.in_executor(lambda: graph.node.create_publisher(Image, "head_camera/image_raw", 1))
        self.thread = threading.Thread(target=self._run, daemon=True)
        self.thread.start()

    def _run(self):
        clock, joint_states, odometry = self._publishers
        image, started_s = to_image(np.zeros((480, 640, 3), np.uint8), to_header(0)), time.monotonic()
        for tick in itertools.takewhile(lambda _: not self.finished.is_set(), itertools.count()):
            time.sleep(max(0.0, started_s + tick / 1000 - time.monotonic()))
            time_s = 100 + time.monotonic() - started_s + self.clock_offset_s
            if self.clock_runs:
                clock.publish(Clock(clock=to_time(time_s)))
            if tick % 33 == 0:
                self._camera.publish(image)
            if tick % 10 == 0:
                if self.commands:
                    self.joints |= dict(
                        zip(self.commands[-1].joint_names, self.commands[-1].points[0].positions, strict=True)
                    )
                header, names = to_header(time_s + self.stamp_offset_s, "odom"), sorted(self.joints, reverse=True)
                for part in (names[::2], names[1::2]):
                    joint_states.publish(
                        JointState(header=header, name=part, position=[self.joints[name] for name in part])
                    )
                odometry.publish(Odometry(header=header))


@pytest.fixture(scope="module")
def live(robot):
    with ros_graph() as graph:
        graph.start_node("motion_gate", robot=ROBOT, armed=True)
        graph.start_node("navigate_skill", robot=ROBOT, world=WORLD)
        graph.robot = ScriptedRobot(graph, robot)
        yield graph
        graph.robot.finished.set()
        graph.robot.thread.join()


def refusal(graph):
    result = graph.skill("go_to", "table").result()
    assert result.error_code == ExecuteSkill.Result.STOPPED
    return result.error_msg


def test_no_clock_refuses_the_goal(live):
    """Field report 16."""
    live.call(AcquireLease, "acquire_lease")
    message = live.wait(lambda: "use_sim_time" in (message := refusal(live)) and message)
    assert "nothing has arrived on /clock" in message


@pytest.mark.parametrize("offset_s", [1.7e9, -50])
def test_stamps_from_another_clock_refuse_the_goal(live, offset_s):
    """Field report 16."""
    live.robot.clock_runs, live.robot.stamp_offset_s = True, offset_s
    time.sleep(0.3)
    message = refusal(live)
    live.robot.stamp_offset_s = 0.0
    assert "use_sim_time" in message
    assert ("in the future" if offset_s > 0 else "ago") in message


def test_a_clock_that_jumps_back_aborts_the_goal(live):
    """Field report 16."""
    live.wait_for_robot("navigate_skill")
    statuses = live.record(GateStatus, "gate_status")
    goal = live.skill("go_to", "table")
    live.wait(lambda: statuses and statuses[-1].base_moving)
    live.robot.clock_offset_s -= 20
    result = goal.result()
    assert result.error_code == ExecuteSkill.Result.STOPPED
    assert "use_sim_time" in result.error_msg


def test_fast_topics_leave_no_gap_in_the_commands(live, kinematics):
    """Field report 25, with joint states in another order and spread over two messages."""
    live.wait_for_robot()
    sender, commands = Sender(live), live.robot.commands
    start = kinematics.posture(kinematics.commanded(live.robot.joints)).tip.translation
    with sender.lease():
        sender.delta((0.06, -0.05, 0.04), duration=3.0)
        assert sender.settle().lease == sender.id
    end = kinematics.posture(kinematics.commanded(live.robot.joints)).tip.translation
    assert end - start == pytest.approx([0.06, -0.05, 0.04], abs=1e-3)
    assert len(commands) > 60
    assert np.diff([seconds(command.header.stamp) for command in commands]).max() < 0.1
