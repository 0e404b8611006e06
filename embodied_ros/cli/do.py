"""`embodied-ros do`."""

import argparse
from typing import Any

from embodied_ros.cli.options import add_namespace
from embodied_ros.cli.progress import add_instruction_arguments, conclude, new_run, show
from embodied_ros.errors import EmbodiedError
from embodied_ros.nodes.instruction_client import InstructionClient
from embodied_ros.nodes.runtime import running

CAMERAS = ("overview_camera/image_raw", "head_camera/image_raw", "wrist_camera/image_raw")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", help="the instruction")
    add_instruction_arguments(parser)
    add_namespace(parser)
    parser.add_argument(
        "--camera", action="append", metavar="TOPIC", help="to film, up to three; default: the simulators'"
    )
    parser.add_argument("--wait", type=float, default=10.0, metavar="SECONDS", help="for the planner; default: 10")


def run(args: argparse.Namespace) -> dict[str, Any]:
    attempt = new_run(args)
    with running(lambda: InstructionClient(args.namespace, args.camera or CAMERAS)) as client:
        if not client.spin_until(lambda: client.planner_ready() or client.closing.is_set(), args.wait):
            action = client.resolve_topic_name("execute_instruction")
            raise EmbodiedError(
                f"no planner serves {action} after {args.wait:g} s; check --namespace and ROS_DOMAIN_ID"
            )
        if client.closing.is_set():
            raise KeyboardInterrupt
        client.carry_out(attempt, show)
    return conclude(attempt, args.report)
