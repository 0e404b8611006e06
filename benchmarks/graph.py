"""The running graph's pace, idle load and memory.

Usage: PYTHONPATH=test python benchmarks/graph.py [--model NAME]
"""

import argparse
import itertools
import time
from pathlib import Path

import psutil
from nav_msgs.msg import Odometry

from embodied_ros.msg import EndEffectorDelta
from embodied_ros.nodes.messages import seconds
from embodied_ros.policy.control import LOOK_AHEAD_S
from support.graph import ros_graph

NODES = ("navigate_skill", "arm_skills", "vla_controller", "gvl_detector", "world_model", "saycan_planner")
IDLE_S = 20


def peak_gb(process: psutil.Process) -> float:
    with Path(f"/proc/{process.pid}/status").open() as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024 / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="")
    with ros_graph() as graph:
        launch = graph.launch("sim", model=parser.parse_args().model)
        graph.wait_for_robot(*NODES)
        processes = {node.spec.label: psutil.Process(node.process.pid) for node in launch.nodes}
        for process in processes.values():
            process.cpu_percent()
        time.sleep(IDLE_S)
        loads = {label: process.cpu_percent() / 100 for label, process in processes.items()}
        print(f"idle: {sum(loads.values()):.2f} cores", {label: round(load, 3) for label, load in loads.items()})

        odometry, deltas = graph.record(Odometry, "odom"), graph.record(EndEffectorDelta, "ee_delta")
        assert graph.instruct("I spilled my coke, can you bring me something to clean it up?").result().error_code == 0
        simulated_s = seconds(odometry[-1].header.stamp) - seconds(odometry[0].header.stamp)
        print(f"during an instruction: {simulated_s / (odometry.times[-1] - odometry.times[0]):.3f} times real time")
        own = [(each.lease, at) for each, at in zip(deltas, deltas.times, strict=True) if each.duration == LOOK_AHEAD_S]
        gaps_s = [later[1] - earlier[1] for earlier, later in itertools.pairwise(own) if earlier[0] == later[0]]
        print(f"longest of {len(gaps_s)} intervals between the policy's deltas: {max(gaps_s):.3f} s")
        print(f"the nodes' peak memory, summed: {sum(map(peak_gb, processes.values())):.1f} GB")


if __name__ == "__main__":
    main()
