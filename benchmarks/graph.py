"""The running graph's pace, idle load and memory, and how soon the base is at rest after each kind of fault.

Usage: PYTHONPATH=test python benchmarks/graph.py [--model NAME]
"""

import argparse
import itertools
import signal
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil
from nav_msgs.msg import Odometry

from embodied_ros.msg import EndEffectorDelta
from embodied_ros.nodes.messages import seconds
from embodied_ros.policy.control import LOOK_AHEAD_S
from support.graph import START_S, Graph, ros_graph

NODES = ("navigate_skill", "arm_skills", "vla_controller", "gvl_detector", "world_model", "saycan_planner")
IDLE_S = 20


def peak_gb(process: psutil.Process) -> float:
    with Path(f"/proc/{process.pid}/status").open() as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024 / 1e9


def stopping_s(graph: Graph, odometry: Any, place: str, fault: Callable[[Any], Any]) -> float:
    graph.wait_for_robot(*NODES)
    goal = graph.instruct(f"go to the {place}")
    graph.wait(lambda: odometry[-1].twist.twist.linear.x > 0.55, START_S)
    started_s = time.monotonic()
    fault(goal)
    graph.wait(lambda: odometry[-1].twist.twist.linear.x < 0.02)
    return time.monotonic() - started_s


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

        def kill(label: str) -> Callable[[Any], None]:
            return lambda _: graph.process(label).send_signal(signal.SIGKILL)

        faults = {"cancel": lambda goal: goal.cancel(), "stop": lambda _: graph.trigger("stop")}
        faults |= {f"kill {label}": kill(label) for label in ("navigate_skill", "saycan_planner", "motion_gate")}
        launch.specs[0].required = False  # The gate's end would otherwise end the simulator too.
        for name, fault in faults.items():
            print(f"{name}: from 0.55 m/s to rest in {stopping_s(graph, odometry, 'far counter', fault):.2f} s")
            if name != "kill motion_gate":
                graph.trigger("reset")
                graph.trigger("arm")
                time.sleep(4)
                graph.wait_for_robot(*NODES)
                graph.skill("go_to", "user").result()


if __name__ == "__main__":
    main()
