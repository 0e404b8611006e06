"""sim.launch.xml with real models, judged from the simulator. The tests build on one another."""

import signal
import sys

import pytest
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry

from embodied_ros.action import ExecuteInstruction, ExecuteSkill, JudgeProgress
from embodied_ros.msg import EndEffectorDelta, GateStatus, Progress
from embodied_ros.nodes.messages import seconds, to_time
from embodied_ros.srv import CorrectWorldState
from support import TINY_MODEL
from support.graph import START_S, ros_graph

Result = ExecuteInstruction.Result


@pytest.fixture(scope="module")
def live():
    with ros_graph() as graph:
        graph.launch("sim", model=TINY_MODEL, seed=11)
        graph.wait_for_robot(
            "navigate_skill", "arm_skills", "vla_controller", "gvl_detector", "world_model", "saycan_planner"
        )
        graph.statuses = graph.record(GateStatus, "gate_status")
        graph.twists = graph.record(Twist, "cmd_vel")
        yield graph


def believed(graph):
    return graph.call(CorrectWorldState, "correct_world_state").state


def succeeds(graph, instruction):
    result = graph.instruct(instruction).result()
    assert result.error_code == 0, result.error_msg
    return [(step.skill, step.place) for step in result.steps]


def until_moving(graph):
    graph.twists.clear()
    graph.wait(lambda: any(twist.linear.x > 0.1 for twist in graph.twists[:]), START_S)


def until_at_rest(graph):
    graph.wait(lambda: not graph.statuses[-1].lease and not graph.statuses[-1].base_moving)
    assert graph.twists[-1] == Twist()


def test_an_object_is_moved(live):
    before = live.places()
    with live.recording(EndEffectorDelta, "ee_delta") as deltas, live.recording(Progress, "progress") as progress:
        succeeds(live, "move the apple to the table")
    values = [each.value for each in progress if each.task == "pick up the apple"]
    assert values[0] < 40 < values[-1]
    assert {delta.header.frame_id for delta in deltas} == {"base_link"}
    assert {status.owner for status in live.statuses} == {"", "navigate_skill", "vla_controller"}
    assert live.places() == before | {"apple": "table"}


def test_the_detector_judges_a_span_of_its_memory(live):
    held = [status.header.stamp for status in live.statuses if status.owner == "vla_controller"]
    pause = next(index for index, stamp in enumerate(held[1:]) if seconds(stamp) - seconds(held[index]) > 2)

    def judged(task, start=held[0], end=held[pause]):
        return live.send(JudgeProgress, "judge_progress", task=task, start=start, end=end).result()

    right = judged("pick up the apple")
    assert (right.verdict, len(right.values)) == (right.SUCCESS, 16) and right.voc > 0.8
    assert judged("pick up the tea").verdict == right.FAILURE
    assert judged("fold the towel").verdict == right.UNKNOWN
    assert judged("pick up the apple", end=to_time(1e6)).error_code == right.NO_FRAMES
    assert judged("pick up the tea", start=to_time(0)).error_code == right.INVALID_GOAL


def test_it_is_fetched_from_there_and_a_cancel_leaves_it_in_the_hand(live):
    goal = live.instruct("bring me the apple")
    until_moving(live)
    goal.cancel()
    result = goal.result()
    assert result.error_code == Result.CANCELED
    assert [(step.skill, step.place) for step in result.steps][-1] == ("pick", "table")
    until_at_rest(live)
    assert live.places()["apple"] == "hand"
    assert (believed(live).holding, believed(live).robot_at) == ("apple", "")


def test_a_killed_planner_stops_the_robot_and_its_state_survives(live, tmp_path):
    """Field report 23. The launch starts the planner again."""
    words = ["do", "go to the far counter", "--camera", "none", "--report", tmp_path / "run.html"]
    client = live.start("do", sys.executable, "-m", "embodied_ros.cli.main", *words)
    until_moving(live)
    planner = live.process("saycan_planner")
    planner.kill()
    until_at_rest(live)
    assert live.wait(client.poll, START_S) in (1, 2)
    position = live.next(Odometry, "odom").pose.pose.position
    assert position.y < 1.0
    live.wait(lambda: live.process("saycan_planner") is not planner)
    live.wait_for_robot("saycan_planner")
    assert (believed(live).holding, believed(live).robot_at) == ("apple", "")


def test_the_next_goal_puts_it_down_and_a_frozen_detector_means_unverified(live):
    detector = live.process("gvl_detector")
    detector.send_signal(signal.SIGSTOP)
    try:
        result = live.instruct("put down the apple").result()
    finally:
        detector.send_signal(signal.SIGCONT)
    assert result.error_code == Result.UNVERIFIED and "gvl_detector did not answer" in result.error_msg
    assert live.places()["apple"] == result.steps[-1].place
    assert believed(live).holding == ""


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_skill_server_that_dies_ends_the_goal_and_the_motion(live, number):
    """Field reports 23 and 24."""
    goal = live.instruct("go to the far counter" if number == signal.SIGTERM else "go to the close counter")
    until_moving(live)
    server = live.process("navigate_skill")
    server.send_signal(number)
    until_at_rest(live)
    result = goal.result(15)
    assert result.error_code == (Result.STOPPED if number == signal.SIGTERM else Result.SKILL_UNAVAILABLE)
    assert "navigate_skill" in result.error_msg
    assert server.wait(10) == (0 if number == signal.SIGTERM else -number)
    live.wait(lambda: live.process("navigate_skill") is not server)
    live.wait_for_robot("navigate_skill")


@pytest.mark.parametrize(
    ("skill", "target", "fields", "code", "words"),
    [
        ("pick", "pizza", {}, ExecuteSkill.Result.INVALID_GOAL, "pizza"),
        ("juggle", "", {}, ExecuteSkill.Result.INVALID_GOAL, "juggle"),
        ("pick", "sponge", {}, ExecuteSkill.Result.FAILED, "out of reach"),
        ("place", "sponge", {}, ExecuteSkill.Result.FAILED, "holds nothing"),
        ("go_to", "trash can", {"timeout": 0.5}, ExecuteSkill.Result.TIMEOUT, "0.5 s"),
    ],
)
def test_a_skill_says_why_it_did_not_work(live, skill, target, fields, code, words):
    result = live.skill(skill, target, **fields).result()
    assert (result.error_code, result.hand) == (code, ExecuteSkill.Result.HAND_EMPTY)
    assert words in result.error_msg


@pytest.mark.parametrize(
    ("skill", "target", "code", "words"),
    [
        ("pick", "pizza", ExecuteSkill.Result.INVALID_GOAL, "pizza"),
        ("pick", "", ExecuteSkill.Result.INVALID_GOAL, "needs a target"),
        ("pick", "sponge", ExecuteSkill.Result.FAILED, "do not show the sponge"),
        ("place", "sponge", ExecuteSkill.Result.FAILED, "holds nothing"),
    ],
)
def test_the_policy_is_not_run_where_it_cannot_work(live, skill, target, code, words):
    with live.recording(EndEffectorDelta, "ee_delta") as deltas:
        result = live.skill(skill, target, server="vla_controller").result()
    assert (result.error_code, deltas) == (code, [])
    assert words in result.error_msg


def test_the_planner_follows_a_robot_that_others_drive(live):
    assert believed(live).robot_at != "table"
    assert live.skill("go_to", "table").result().error_code == 0
    live.wait(lambda: believed(live).robot_at == "table")
