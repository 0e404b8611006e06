"""Two simulated robots in one ROS domain, and `eval system`."""

import json

import pytest
from nav_msgs.msg import Odometry

from embodied_ros.action import ExecuteInstruction
from support import TINY_MODEL
from support.graph import command_line


def test_two_robots_run_side_by_side(graph):
    places = {"left": ("table", (-1.3, 0.2)), "right": ("close counter", (1.3, -0.5))}
    for name in places:  # One after the other, so that their clocks differ by seconds.
        graph.launch("sim", namespace=name, model=TINY_MODEL, policy="none", world_model="none")
        graph.wait_for_robot("saycan_planner", "navigate_skill", namespace=f"/{name}")
    goals = [
        graph.send(ExecuteInstruction, f"{name}/execute_instruction", instruction=f"go to the {place}")
        for name, (place, _) in places.items()
    ]
    assert [goal.result().error_msg for goal in goals] == ["", ""]
    for name, (_, position) in places.items():
        reached = graph.next(Odometry, f"{name}/odom").pose.pose.position
        assert (reached.x, reached.y) == pytest.approx(position, abs=0.05)
    assert command_line("gate", "stop", "--namespace", "left").json["ok"]
    checks = command_line("doctor", "--namespace", "right").json["checks"]
    assert [check for check in checks if not check["ok"]] == []


def test_eval_system_judges_from_the_simulator(tmp_path):
    """The second errand wants the object elsewhere than its words say, so its success is a false one."""
    errands = [
        {"say": "bring me the {a}", "moves": [{"any_of": ["{a}"], "to": place}]} for place in ("trash can", "user")
    ]
    (file := tmp_path / "errands.yaml").write_text(json.dumps({"errands": errands}))
    words = ("--episodes", 2, "--seed", 1, "--errands", file, "--model", TINY_MODEL, "--policy", "none")
    result = command_line("eval", "system", *words, timeout_s=280).json
    assert (result["success_rate"], result["false_success_rate"], result["causes"]) == (0.5, 0.5, {"planning": 1})
