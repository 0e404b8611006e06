"""`embodied-ros doctor`."""

import argparse
import dataclasses
import sys
from typing import Any

from rich.console import Console
from rich.prompt import Confirm
from rich.text import Text

from embodied_ros.cli.options import add_files, add_namespace
from embodied_ros.config import load_yaml
from embodied_ros.description.robot import Robot, load_robot
from embodied_ros.description.urdf import Urdf
from embodied_ros.description.world import World
from embodied_ros.errors import EmbodiedError
from embodied_ros.files import bundled
from embodied_ros.motion.kinematics import Kinematics
from embodied_ros.planning.skills import load_skills
from embodied_ros.preflight.arm import check_guard, check_kinematics
from embodied_ros.preflight.checks import Check, Checklist

_STYLES = {"ok": "green", "warning": "yellow", "failed": "bold red"}
_console = Console(stderr=True, soft_wrap=True)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--urdf", metavar="FILE", help="check this URDF, with --tip or --robot, and no running robot")
    parser.add_argument("--tip", metavar="LINK", help="the arm's last link")
    parser.add_argument("--base", metavar="LINK", help="with --tip, where the arm starts; default: the URDF's root")
    parser.add_argument("--robot", metavar="FILE", help="default: the bundled kitchen_robot.yaml")
    add_files(parser, "world", "skills")
    parser.add_argument("--base-timeout", type=float, metavar="SECONDS", help="if its controller does not tell")
    parser.add_argument("--jog", action="store_true", help="once armed, move each axis a little to confirm its sign")
    add_namespace(parser)


def run(args: argparse.Namespace) -> dict[str, Any]:
    if (args.tip or args.base) and not args.urdf:
        raise EmbodiedError("--tip and --base go with --urdf")
    if args.urdf and (args.jog or not (args.tip or args.robot)):
        raise EmbodiedError("--urdf needs --tip or --robot, and cannot --jog")
    checks = Checklist(_show)
    try:
        (_check_files if args.urdf else _check_running)(checks, args)
    except EmbodiedError as error:
        checks.add(Check("description", "failed", str(error)))
    return {"ok": checks.ok, "checks": [dataclasses.asdict(check) | {"ok": check.ok} for check in checks.checks]}


def _check_files(checks: Checklist, args: argparse.Namespace) -> None:
    urdf = Urdf.read(args.urdf)
    if not args.robot:
        check_kinematics(checks, Kinematics(urdf, args.tip, args.base))
        return
    robot = load_robot(args.robot)
    if args.tip:
        robot = robot.model_copy(update={"arm": robot.arm.model_copy(update={"tip": args.tip})})
    _check_arm(checks, robot, Kinematics.of(robot, urdf))


def _check_arm(checks: Checklist, robot: Robot, kinematics: Kinematics) -> None:
    check_kinematics(checks, kinematics)
    check_guard(checks, robot, kinematics)


def _check_running(checks: Checklist, args: argparse.Namespace) -> None:
    from embodied_ros.nodes.doctor import Doctor  # Checking files needs no ROS.
    from embodied_ros.nodes.runtime import running

    robot = load_robot(args.robot or bundled("kitchen_robot.yaml"))
    world, skills = load_yaml(args.world, World), load_skills(args.skills)
    with running(lambda: Doctor(args.namespace, robot, world, checks)) as doctor:
        body = doctor.connect(robot, world.frame)
        _check_arm(checks, robot, body.kinematics)
        doctor.examine(body, skills.servers, args.base_timeout)
        if args.jog and checks.ok:
            doctor.jog(body, _confirm)
        elif args.jog:
            checks.add(Check("jog", "failed", "nothing is moved until the other checks pass"))


def _confirm(expectation: str) -> bool | None:
    return Confirm.ask(f"Did you see that {expectation}, and back?", console=_console) if sys.stdin.isatty() else None


def _show(check: Check) -> None:
    _console.print(
        Text.assemble((f"{check.status:<8}", _STYLES[check.status]), (f"{check.name}: ", "bold"), check.message)
    )
