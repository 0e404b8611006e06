"""`embodied-ros demo`."""

import argparse
from typing import Any

from embodied_ros.cli.progress import add_instruction_arguments, conclude, console, new_run, show
from embodied_ros.cli.simulated import add_graph, simulated
from embodied_ros.config import load_yaml
from embodied_ros.description.robot import load_robot
from embodied_ros.description.world import World
from embodied_ros.planning.outcomes import PlanError
from embodied_ros.planning.prompt import checked_instruction
from embodied_ros.sim.scene import OVERVIEW_CAMERA, locate

INSTRUCTION = "I spilled my coke, can you bring me something to clean it up?"
LAUNCH_FILES = {"mujoco": "sim", "gazebo": "gazebo"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="?", default=INSTRUCTION, help=f"default: {INSTRUCTION!r}")
    parser.add_argument("--seed", type=int, default=0, help="varies the kitchen")
    parser.add_argument("--sim", choices=LAUNCH_FILES, default="mujoco")
    add_graph(parser)
    add_instruction_arguments(parser)


def run(args: argparse.Namespace) -> dict[str, Any]:
    attempt = new_run(args)
    try:
        checked_instruction(attempt.instruction)
    except PlanError as error:
        attempt.error_code, attempt.error_msg = error.code, error.message
        return conclude(attempt, args.report) | {"objects": {}}
    robot, world = load_robot(args.robot), load_yaml(args.world, World)
    cameras = [camera.topic for camera in (OVERVIEW_CAMERA, *robot.cameras.values())]
    with simulated(args, LAUNCH_FILES[args.sim], cameras, seed=str(args.seed)) as graph:
        console.print(f"“{attempt.instruction}”", style="bold")
        with console.status("working"):
            graph.client.carry_out(attempt, show, graph.watch)
        attempt.objects = locate(world, graph.client.object_positions())
    for name, place in attempt.objects.items():
        if place != world.objects[name].at:
            console.print(f"The simulator has the {name} at: {place}")
    return conclude(attempt, args.report) | {"objects": attempt.objects}
