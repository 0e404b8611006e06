"""How soon a warm `make demo` moves, beside loading the planner's model and taking one decision alone.

Usage: python benchmarks/first_motion.py [--runs 3]
"""

import argparse
import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ALONE = """
from embodied_ros.config import load_yaml
from embodied_ros.description.world import World
from embodied_ros.planning.planner import Planner
from embodied_ros.planning.settings import PlannerSettings
from embodied_ros.planning.skills import load_skills
from embodied_ros.planning.state import WorldState
import os
planner = Planner(PlannerSettings(), load_skills("config/skills.yaml"))
state = WorldState.from_world(load_yaml("config/kitchen.yaml", World))
instruction = "I spilled my coke, can you bring me something to clean it up?"
planner.run(instruction, state, None, on_event=lambda _: os._exit(0))
"""
ROOT = Path(__file__).parents[1]


def alone_s() -> float:
    started_s = time.monotonic()
    subprocess.run([sys.executable, "-c", ALONE], cwd=ROOT, check=True)
    return time.monotonic() - started_s


def demo_s() -> float:
    """Until the gate's record shows that it has sent the base a velocity."""
    with tempfile.TemporaryDirectory() as logs:
        started_s, quiet = time.monotonic(), {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        make = subprocess.Popen(
            ["make", "demo"], cwd=ROOT, env=os.environ | {"ROS_LOG_DIR": logs}, process_group=0, **quiet
        )
        while not any(record.stat().st_size for record in Path(logs).glob("*/motion_gate.jsonl")):
            assert make.poll() is None
            time.sleep(0.02)
        took_s = time.monotonic() - started_s
        os.killpg(make.pid, signal.SIGINT)
        make.wait()
    return took_s


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    pairs = [(alone_s(), demo_s()) for _ in range(parser.parse_args().runs)]
    alone, demo = map(statistics.median, zip(*pairs, strict=True))
    print(json.dumps({"alone_s": alone, "demo_s": demo, "ratio": demo / alone, "runs": pairs}))
