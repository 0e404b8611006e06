"""Times each command and action at a usual size and at ten times it, and each node's start.

Usage: PYTHONPATH=test python benchmarks/sweep.py
"""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from embodied_ros.action import ImagineRollout, JudgeProgress
from embodied_ros.msg import PlanStep
from embodied_ros.nodes.messages import seconds, to_time
from embodied_ros.srv import EstimateAffordance
from support import ROBOT, TINY_MODEL
from support.graph import Graph, command_line, ros_graph

CASES = Path(__file__).parent / "planning" / "development.jsonl"
VIDEO = "videos/observation.images.head/chunk-000/file-000.mp4"
COMMANDS = {  # The usual size is N.
    "record data{n} --episodes {n}": 4,
    "summary data{n} --sheet sheet.jpg": 4,
    "import data{n} --out copy{n}": 4,
    "value data{n}": 4,
    f"value data4/{VIDEO} --example data4/{VIDEO} --frames {{n}}": 10,
    "label data{n} --task reach --labelled data4 --labelled-steps 40 --out labelled{n}": 4,
    "train rt1 data4 --steps {n} --out rt1-{n}": 4,
    "train rt2 data4 --steps {n} --out rt2-{n}": 2,
    "train affordance data4 --steps {n} --out affordance{n}": 2,
    "train value data40 --steps {n} --out value{n}": 2,
    "train world data4 --tokenizer-steps {n} --action-steps {n} --steps {n} --out world{n}": 4,
    "imagine --steps {n}": 4,
    "eval policy --episodes {n}": 2,
    "eval affordance --episodes {n}": 3,
    "eval value --episodes {n}": 2,
    "eval world --clips {n}": 2,
    f"eval plan cases{{n}}.jsonl --model {TINY_MODEL}": 1,
}


def row(name: str, size: int, work: Callable[[int], object]) -> None:
    times_s = []
    for each in (size, 10 * size):
        started_s = time.monotonic()
        work(each)
        times_s.append(time.monotonic() - started_s)
    print(f"| `{name}` | {size} | {times_s[0]:.2f} | {times_s[1]:.2f} |", flush=True)


def command(pattern: str, size: int) -> None:
    finished = command_line(*pattern.format(n=size).split())
    assert finished.returncode == 0, finished.stderr


def actions(graph: Graph) -> None:
    started_s, launch = time.monotonic(), graph.launch("sim")
    graph.wait_for_robot(*{node.spec.label for node in launch.nodes} - {"mujoco_sim"})
    print(f"the whole graph is ready after {time.monotonic() - started_s:.1f} s")
    picks = [PlanStep(skill="pick", target=name) for name in graph.places()]

    def ended(goal: object) -> None:
        assert not (result := goal.result(600)).error_code, result.error_msg

    def judge(span_s: int) -> None:
        end_s = seconds(graph.gate_status().header.stamp)
        ended(graph.send(JudgeProgress, "judge_progress", task="pick up the tea", start=to_time(end_s - span_s)))

    def plan(objects: int) -> None:
        ended(graph.instruct("bring me " + ", ".join(f"the {each.target}" for each in picks[:objects]), plan_only=True))

    row(
        "imagine_rollout",
        4,
        lambda steps: ended(graph.send(ImagineRollout, "imagine_rollout", latent_actions=[1] * steps)),
    )
    service = "vla_controller/estimate_affordance"
    row(service, 15, lambda count: graph.call(EstimateAffordance, service, skills=picks * (count // 15)))
    row("execute_instruction, planning only", 1, plan)
    row("judge_progress", 2, judge)
    for words in (["gate", "disarm"], ["doctor", "--robot", ROBOT]):
        started_s = time.monotonic()
        command_line(*words)
        print(f"{words[0]}: {time.monotonic() - started_s:.1f} s")


if __name__ == "__main__":
    lines = CASES.read_text().splitlines()
    with tempfile.TemporaryDirectory() as folder, ros_graph() as graph:
        os.chdir(folder)
        for count in (1, 10):
            Path(f"cases{count}.jsonl").write_text("\n".join(lines[:count]))
        for pattern, size in COMMANDS.items():
            row(pattern, size, lambda size, pattern=pattern: command(pattern, size))
        actions(graph)
