"""`embodied-ros teleop`."""

import argparse
import contextlib
import os
import sys
import termios
import threading
import tty
from collections.abc import Iterator
from typing import Any

from embodied_ros.cli.options import add_files, add_namespace
from embodied_ros.description.robot import load_robot
from embodied_ros.errors import EmbodiedError
from embodied_ros.nodes.runtime import running
from embodied_ros.nodes.teleop import Teleop
from embodied_ros.skills.teleop import IDLE, JOY_HELP, KEY_HELP, KEYS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser, "robot")
    parser.add_argument("--joy", metavar="TOPIC", help="follow this sensor_msgs/Joy topic, not the keyboard")
    parser.add_argument("--pace", type=float, default=0.4, help="the share of the speed limits to use; default: 0.4")
    parser.add_argument("--task", default="", help="of the episodes that you record")
    add_namespace(parser)


def run(args: argparse.Namespace) -> dict[str, Any]:
    if not 0 < args.pace <= 1:
        raise EmbodiedError(f"--pace must be above 0 and at most 1, not {args.pace:g}")
    if not (args.joy or sys.stdin.isatty()):
        raise EmbodiedError("the keyboard needs a terminal; otherwise give --joy TOPIC")
    robot = load_robot(args.robot)
    with (
        running(lambda: Teleop(robot, args.namespace, args.pace, args.joy, args.task)) as node,
        contextlib.nullcontext() if args.joy else _keyboard(node),
    ):
        print(JOY_HELP if args.joy else KEY_HELP, file=sys.stderr, flush=True)
        node.in_thread(node.follow)
    return {}


@contextlib.contextmanager
def _keyboard(node: Teleop) -> Iterator[None]:
    def read() -> None:
        with contextlib.suppress(OSError):
            while typed := os.read(0, 64).decode(errors="ignore").lower():
                # An arrow key sends an escape sequence, whose letters are not commands.
                for key in typed.partition("\x1b")[0]:
                    node.want(KEYS.get(key, IDLE))
        node.closing.set()

    settings = termios.tcgetattr(0)
    tty.setcbreak(0)  # It also drops whatever was typed ahead.
    threading.Thread(target=read, daemon=True).start()
    try:
        yield
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, settings)
