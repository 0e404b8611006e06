"""Field report 27: the programs that `ros2 run` and `ros2 launch` start find the virtual environment's modules."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = Path(sys.prefix, "lib", "embodied_ros", "motion_gate")
KEPT = ("PYTHONPATH", "LD_LIBRARY_PATH", "AMENT_PREFIX_PATH", "ROS_", "FASTDDS_", "FASTRTPS_")


@pytest.mark.parametrize("where", ["in the environment", "in a workspace"])
def test_a_node_starts_with_only_the_system_python_on_the_path(graph, tmp_path, where):
    environment = {name: value for name, value in os.environ.items() if name.startswith(KEPT)} | {
        "PATH": "/usr/bin:/bin"
    }
    program = PROGRAM
    if where == "in a workspace":
        (folder := tmp_path / "install" / "lib" / "embodied_ros").mkdir(parents=True)
        program, environment["VIRTUAL_ENV"] = shutil.copy(PROGRAM, folder), sys.prefix
    finished = subprocess.run([program], env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert "missing key 'robot'" in finished.stderr  # It has imported pydantic and Pinocchio to get this far.


def test_a_node_that_hangs_exits_and_says_where(graph):
    program = """
import time
from embodied_ros.nodes.runtime import BaseNode, run_node
def build():
    node = BaseNode("hanging")
    node.every(3.0, lambda: (print("alive", flush=True), time.sleep(100)))
    return node
run_node(build, hung_s=2.0)
"""
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert (finished.returncode, finished.stdout) == (1, "alive\n")
    assert "in spin_until" in finished.stderr
