"""saycan_planner with a real model, calling a user's own skill servers."""

import signal
import sys
import time
from pathlib import Path

import pytest
from action_msgs.msg import GoalStatus
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_msgs.msg import String

import support
from embodied_ros.action import ExecuteInstruction
from embodied_ros.launching.children import end_children
from embodied_ros.msg import ObjectPlace
from embodied_ros.srv import CorrectWorldState
from support import TINY_MODEL, WORLD
from support.files import variant
from support.graph import command_line, ros_graph

Result = ExecuteInstruction.Result
OWN_SKILLS = {
    "wipe": {"server": "my_skills", "target": "place", "text": "wipe the {place}", "requires": {"robot_at": "{place}"}}
}
FAKE_SKILLS = Path(support.__file__).with_name("fake_skills.py")


@pytest.fixture(scope="module")
def _live(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planner")
    skills = variant("skills.yaml", folder / "skills.yaml", skills=OWN_SKILLS)
    with ros_graph() as graph:
        graph.start("fake", sys.executable, FAKE_SKILLS, "navigate_skill", "vla_controller", "my_skills")
        graph.start_node(
            "saycan_planner", world=WORLD, skills=skills, model=TINY_MODEL, state_file=folder / "state.json", threads=1
        )
        graph.events = graph.record(String, "skill_events")
        graph.wait_for_robot("saycan_planner", gate=False)
        yield graph


@pytest.fixture
def live(_live):
    behave(_live, "instant")
    assert correct(_live, robot_at="user", hand_empty=True, objects=[ObjectPlace(name="apple", place="table")]).success
    _live.events.clear()
    return _live


def behave(graph, mode):
    graph.call(
        SetParameters, "fake_skills/set_parameters", parameters=[Parameter("mode", value=mode).to_parameter_msg()]
    )


def correct(graph, **fields):
    return graph.call(CorrectWorldState, "correct_world_state", **fields)


def events(graph):
    time.sleep(0.2)
    return [event.data for event in graph.events]


def test_plan_only_gives_scores_and_changes_nothing(live):
    before = correct(live).state
    goal = live.instruct("bring me the apple", plan_only=True)
    steps = [(step.skill, step.target) for step in goal.result().steps]
    assert steps == [("find", "apple"), ("pick", "apple"), ("go_to", "user"), ("place", "apple")]
    best = goal.feedback[0].options[0]
    assert best.step.text == "find the apple"
    assert best.combined == pytest.approx(best.say * best.can)
    assert (events(live), correct(live).state) == ([], before)


def test_a_users_own_skill_needs_only_yaml(live):
    assert live.instruct("wipe the table").result().error_code == 0
    assert events(live) == ["asked go_to", "asked wipe"]


def test_a_hundred_goals_in_a_row(live):
    """Field report 21."""
    for count in range(100):
        place = ("table", "user")[count % 2]
        result = live.instruct(f"go to the {place}").result()
        assert (result.error_code, [step.target for step in result.steps]) == (0, [place]), count


def test_cancel_while_the_model_is_scoring(live):
    """Field report 22."""
    goal = live.instruct("It has been a very long day. " * 25 + "Bring me the apple.")
    goal.cancel()
    assert (goal.result().error_code, goal.status) == (Result.CANCELED, GoalStatus.STATUS_CANCELED)
    assert (goal.feedback, events(live)) == ([], [])


@pytest.mark.parametrize("mode", ["slow to accept", "endless"])
def test_cancel_reaches_the_skill(live, mode):
    """Field report 22: before the skill has accepted its goal, and while it runs."""
    behave(live, mode)
    goal = live.instruct("bring me the apple")
    live.wait(lambda: live.events)
    assert not live.instruct("go to the table").accepted
    assert "running" in correct(live, robot_at="table").message
    goal.cancel()
    assert (goal.result().error_code, goal.status) == (Result.CANCELED, GoalStatus.STATUS_CANCELED)
    assert events(live) == ["asked find", "cancelled find"]


def test_a_failing_skill_is_retried_within_limits_and_is_no_success(live):
    behave(live, "failing")
    goal = live.instruct("go to the table")
    result = goal.result()
    assert (result.error_code, goal.status, list(result.steps)) == (Result.SKILL_FAILED, GoalStatus.STATUS_ABORTED, [])
    assert events(live)[:3] == ["asked go_to"] * 3


def test_an_unknown_outcome_is_not_retried(live):
    behave(live, "unsure")
    assert live.instruct("go to the table").result().error_code == Result.UNVERIFIED
    assert events(live) == ["asked go_to"]


@pytest.mark.parametrize(
    ("instruction", "words"), [("  ", "empty"), ("apple " * 50_000, "characters")], ids=["empty", "long"]
)
def test_a_bad_instruction_is_named(live, instruction, words):
    result = live.instruct(instruction).result()
    assert (result.error_code, events(live)) == (Result.INVALID_INSTRUCTION, [])
    assert words in result.error_msg


def test_a_wrong_correction_changes_nothing(live):
    answer = correct(live, robot_at="table", holding="aple")
    assert not answer.success
    assert "'apple'" in answer.message
    assert answer.state.robot_at == "user"


def test_do_writes_a_report_in_which_text_stays_text(live, tmp_path):
    finished = command_line("do", "go to the table <script>alert(1)</script>", "--plan-only", cwd=tmp_path)
    page = Path(finished.json["report"]).read_text()
    assert "&lt;script&gt;alert(1)" in page
    assert "<script>alert" not in page


def test_a_missing_server_is_named_before_anything_moves(live):
    end_children([live.process("fake")])
    live.start("fake", sys.executable, FAKE_SKILLS, "navigate_skill", "my_skills")
    live.wait(
        lambda: (
            live.node.count_publishers("/my_skills/_action/status")
            and not live.node.count_publishers("/vla_controller/_action/status")
        )
    )
    result = live.instruct("bring me the apple").result()
    assert (result.error_code, events(live)) == (Result.SKILL_UNAVAILABLE, [])
    assert "/vla_controller" in result.error_msg
    live.start("fake", sys.executable, FAKE_SKILLS, "navigate_skill", "vla_controller", "my_skills")
    live.wait_for_robot("saycan_planner", gate=False)


def test_a_signal_cancels_the_running_skill_and_exits_cleanly(live):
    """Field report 24."""
    behave(live, "endless")
    goal = live.instruct("bring me the apple")
    live.wait(lambda: live.events)
    live.process("saycan_planner").send_signal(signal.SIGTERM)
    assert goal.result().error_code == Result.CANCELED
    assert live.process("saycan_planner").wait(20) == 0
    assert events(live) == ["asked find", "cancelled find"]
