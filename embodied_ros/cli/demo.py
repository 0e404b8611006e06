"""`embodied-ros demo`."""

import argparse
import os
from typing import Any

from embodied_ros.cli.options import add_files
from embodied_ros.cli.progress import add_instruction_arguments, conclude, console, new_run, show
from embodied_ros.config import load_yaml
from embodied_ros.default_models import UNDER_SHIPPED_WEIGHTS
from embodied_ros.description.robot import load_robot
from embodied_ros.description.world import World
from embodied_ros.errors import EmbodiedError
from embodied_ros.files import bundled
from embodied_ros.hub import fetch_model
from embodied_ros.launching.isolation import private_domain
from embodied_ros.launching.processes import Launch
from embodied_ros.nodes.instruction_client import InstructionClient
from embodied_ros.nodes.runtime import running
from embodied_ros.planning.outcomes import PlanError
from embodied_ros.planning.prompt import checked_instruction
from embodied_ros.planning.settings import PlannerSettings
from embodied_ros.sim.scene import OVERVIEW_CAMERA, locate

INSTRUCTION = "I spilled my coke, can you bring me something to clean it up?"
LAUNCH_FILES = {"mujoco": "sim", "gazebo": "gazebo"}
START_S = 600.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="?", default=INSTRUCTION, help=f"default: {INSTRUCTION!r}")
    parser.add_argument("--seed", type=int, default=0, help="varies the kitchen")
    parser.add_argument("--sim", choices=LAUNCH_FILES, default="mujoco")
    parser.add_argument("--model", default=PlannerSettings().model, help="the planner's; default: %(default)s")
    parser.add_argument(
        "--policy",
        default="auto",
        help="rt1, rt2, a checkpoint, or none for the classical skills; default: rt1 in the kitchen",
    )
    parser.add_argument(
        "--detector", default="auto", help="a value model, examples or none; default: value in the kitchen"
    )
    add_files(parser, "robot", "world", "skills")
    parser.add_argument("--verbose", action="store_true", help="show all that the nodes log")
    add_instruction_arguments(parser)


def run(args: argparse.Namespace) -> dict[str, Any]:
    attempt = new_run(args)
    try:
        checked_instruction(attempt.instruction)
    except PlanError as error:
        attempt.error_code, attempt.error_msg = error.code, error.message
        return conclude(attempt, args.report) | {"objects": {}}
    robot, world = load_robot(args.robot), load_yaml(args.world, World)
    for name in (
        args.model,
        *UNDER_SHIPPED_WEIGHTS * (args.policy != "none" and args.robot == str(bundled("kitchen_robot.yaml"))),
    ):
        fetch_model(name)  # Here, so that the download's progress shows.
    cameras = [camera.topic for camera in (OVERVIEW_CAMERA, *robot.cameras.values())]
    arguments = {
        name: str(getattr(args, name)) for name in ("seed", "model", "policy", "detector", "robot", "world", "skills")
    } | {"world_model": "none"}

    def relay(line: str) -> None:
        if args.verbose or not any(
            quiet in line for quiet in ("[INFO]", "] error: ", "no skill server", "no image has come")
        ):
            console.print(line, style="dim")

    with private_domain() as environment:
        os.environ.update(environment)
        console.print(f"Starting the robot and the planner in ROS domain {environment['ROS_DOMAIN_ID']}.")
        with (
            Launch(LAUNCH_FILES[args.sim], arguments, relay) as launch,
            running(lambda: InstructionClient("", cameras)) as client,
        ):

            def watch() -> None:
                if not launch.poll() or any(node.ended for node in launch.nodes):
                    raise EmbodiedError(f"a node has ended; the logs are in {launch.log_directory.parent}")

            with console.status("loading the models"):
                client.wait_for_robot([node.spec.label for node in launch.nodes], watch, START_S)
            console.print(f"“{attempt.instruction}”", style="bold")
            with console.status("working"):
                client.carry_out(attempt, show, watch)
            attempt.objects = locate(world, client.object_positions())
    for name, place in attempt.objects.items():
        if place != world.objects[name].at:
            console.print(f"The simulator has the {name} at: {place}")
    return conclude(attempt, args.report) | {"objects": attempt.objects}
