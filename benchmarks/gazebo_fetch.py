"""How many fetch instructions `embodied-ros demo --sim gazebo` carries out, judged from Gazebo's poses.

An instruction counts if it ends without an error, its object is at the goal, and no other has left its place.
Usage: python benchmarks/gazebo_fetch.py [--episodes 20] [--seed 200] [--model ID]
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile

from embodied_ros.config import load_yaml
from embodied_ros.description.world import World
from embodied_ros.files import bundled

REQUESTS = (
    ("bring me the {}", "user"),
    ("can you get me the {}?", "user"),
    ("throw away the {}", "trash can"),
    ("fetch me the {}, please", "user"),
)


def run_demo(instruction: str, seed: int, model: str | None) -> tuple[dict, str]:
    """The demo's result, and the real-time factor that `gazebo_sim` logged."""
    with tempfile.NamedTemporaryFile(suffix=".html") as report:
        command = [sys.executable, "-m", "embodied_ros.cli.main", "demo", instruction, "--sim", "gazebo", "--json"]
        command += ["--seed", str(seed), "--report", report.name, "--verbose", *(["--model", model] if model else [])]
        finished = subprocess.run(command, capture_output=True, text=True)
    factor = re.search(r"real-time\s+factor\s+of\s+([\d.]+)", finished.stderr)
    result = json.loads(finished.stdout or "{}") or {"error_code": -1, "error_msg": finished.stderr[-300:]}
    return result, factor[1] if factor else "unknown"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=20)
    parser.add_argument("--seed", type=int, default=200)
    parser.add_argument("--model", help="the planner's, if not the default")
    args = parser.parse_args()

    objects = load_yaml(bundled("kitchen.yaml"), World).objects
    done = 0
    for seed in range(args.seed, args.seed + args.episodes):
        name, (request, goal) = list(objects)[seed % len(objects)], REQUESTS[seed % len(REQUESTS)]
        result, factor = run_demo(request.format(name), seed, args.model)
        wanted, found = {each: item.at for each, item in objects.items()} | {name: goal}, result.get("objects", {})
        wrong = {each: found.get(each) for each, place in wanted.items() if found.get(each) != place}
        success = result["error_code"] == 0 and not wrong
        done += success
        outcome = "done" if success else f"FAILED {result['error_msg']} {wrong}"
        timing = f"{result.get('seconds', 0):.0f} s, real-time factor {factor}"
        print(f"seed {seed}: {request.format(name)!r}, {timing}: {outcome}", flush=True)
    print(f"{done} of {args.episodes} carried out")


if __name__ == "__main__":
    main()
