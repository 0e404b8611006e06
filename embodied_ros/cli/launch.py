"""`embodied-ros launch`."""

import argparse
import contextlib
import signal
import time
from typing import Any

from embodied_ros.launching.processes import Launch


def assignment(text: str) -> tuple[str, str]:
    name, separator, value = text.partition(":=")
    if not (name and separator):
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form name:=value")
    return name, value


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="a path, or sim, gazebo or robot")
    parser.add_argument("arguments", nargs="*", type=assignment, metavar="name:=value")


def run(args: argparse.Namespace) -> dict[str, Any]:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background jobs start with it ignored.
    with Launch(args.file, dict(args.arguments)) as launch, contextlib.suppress(KeyboardInterrupt):
        while launch.poll():
            time.sleep(0.1)
    return {"log_directory": str(launch.log_directory)}
