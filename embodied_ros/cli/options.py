"""Options that several commands share."""

import argparse
import re

from embodied_ros.files import bundled


def _namespace(text: str) -> str:
    if not re.fullmatch(r"(/[A-Za-z_]\w*)*/?", "/" + text.strip("/"), re.ASCII):
        raise argparse.ArgumentTypeError(f"{text!r} is not a ROS namespace")
    return "/" + text.strip("/")


def add_namespace(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--namespace", type=_namespace, default="", help="the robot's")


def add_files(parser: argparse.ArgumentParser, *kinds: str) -> None:
    """--robot, --world or --skills, with the bundled kitchen's as defaults."""
    names = {"robot": "kitchen_robot.yaml", "world": "kitchen.yaml", "skills": "skills.yaml"}
    for kind in kinds:
        parser.add_argument(
            f"--{kind}", default=str(bundled(names[kind])), metavar="FILE", help=f"default: the bundled {names[kind]}"
        )
