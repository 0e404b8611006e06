"""`embodied-ros teach`."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from embodied_ros.cli.options import add_namespace
from embodied_ros.config import load_yaml
from embodied_ros.description.editing import set_values
from embodied_ros.description.robot import Robot, load_robot
from embodied_ros.description.world import World
from embodied_ros.errors import ConfigError
from embodied_ros.nodes.runtime import running
from embodied_ros.nodes.tool_node import ToolNode

_AT_LIMIT = 0.005
"""A joint that is measured this little past a limit is saved as being on it."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", choices=["place", "pose"], help="the base's place, or the arm's pose")
    parser.add_argument("name", help="the pose called stow is the one for driving")
    parser.add_argument("--robot", type=Path, required=True, metavar="FILE", help="poses are saved here")
    parser.add_argument("--world", type=Path, metavar="FILE", help="places are saved here; it is made if absent")
    parser.add_argument("--frame", default="map", help="for a new world file; default: map")
    add_namespace(parser)


def run(args: argparse.Namespace) -> dict[str, Any]:
    robot, name = load_robot(args.robot), args.name.strip()
    with running(lambda: ToolNode("teach", args.namespace)) as node:
        path, value = (_place if args.kind == "place" else _pose)(node, robot, name, args)
    print(f"Saved the {args.kind} {name!r} in {path}: {value}. Launch again to use it.")
    return {"name": name, args.kind: value, "file": str(path)}


def _place(node: ToolNode, robot: Robot, name: str, args: argparse.Namespace) -> tuple[Path, Any]:
    if args.world is None:
        raise ConfigError("teach place needs --world FILE")
    new = not args.world.exists()
    body = node.connect(robot, args.frame if new else load_yaml(args.world, World).frame)
    pose = [round(value, 4) for value in node.once_it_works(body.base_pose)]
    start: dict[tuple[str, ...], Any] = {("frame",): args.frame, ("robot_at",): name} if new else {}
    set_values(args.world, World, start | {("places", name, "pose"): pose})
    return args.world, pose


def _pose(node: ToolNode, robot: Robot, name: str, args: argparse.Namespace) -> tuple[Path, Any]:
    body = node.connect(robot)
    kinematics, measured = body.kinematics, node.once_it_works(body.posture).positions.round(4)
    inside = np.clip(measured, kinematics.lower, kinematics.upper)
    pose = dict(
        zip(kinematics.names, np.where(abs(inside - measured) < _AT_LIMIT, inside, measured).tolist(), strict=True)
    )
    kinematics.vector(pose, "the arm's pose")
    set_values(args.robot, Robot, {("arm", "stow") if name == "stow" else ("arm", "poses", name): pose})
    return args.robot, pose
