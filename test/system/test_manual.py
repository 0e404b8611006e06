"""The manual's Python examples, run as they stand."""

import re
import subprocess
import sys
from pathlib import Path

from trajectory_msgs.msg import JointTrajectory

from support import ROBOT, TINY_MODEL, WORLD

DOCS = Path(__file__).parents[2] / "docs"


def test_the_programming_examples(graph):
    asker, plain_server, moving_server = re.findall(r"```python\n(.*?)```", (DOCS / "programming.md").read_text(), re.S)
    graph.launch("sim", model=TINY_MODEL, policy="none")
    asked = subprocess.run([sys.executable, "-c", asker], capture_output=True, text=True, timeout=200)
    assert asked.stdout.splitlines()[-1].startswith("0  ['find the apple'"), asked.stderr

    graph.start("plain", sys.executable, "-c", plain_server.replace("my_skills", "plain_skills"))
    assert graph.skill("wipe", "table", server="plain_skills").result().error_code == 0

    parameters = ["-p", f"robot:={ROBOT}", "-p", f"world:={WORLD}", "-p", "use_sim_time:=true"]
    graph.start("moving", sys.executable, "-c", moving_server, "--ros-args", *parameters)
    graph.wait_for_robot("my_skills")
    sent = graph.record(JointTrajectory, "arm_controller/joint_trajectory")
    result = graph.skill("wave", server="my_skills").result()
    assert result.error_code == 0, result.error_msg
    assert max(abs(trajectory.points[-1].positions[0]) for trajectory in sent) > 0.15
