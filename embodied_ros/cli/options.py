"""Options that several commands share."""

import argparse
import os
import re
from collections.abc import Iterable

from embodied_ros.config import Section, SectionT, validate
from embodied_ros.files import bundled


def _namespace(text: str) -> str:
    if not re.fullmatch(r"(/[A-Za-z_]\w*)*/?", "/" + text.strip("/"), re.ASCII):
        raise argparse.ArgumentTypeError(f"{text!r} is not a ROS namespace")
    return "/" + text.strip("/")


def count(text: str) -> int:
    if not 0 < int(text) <= 10**9:
        raise argparse.ArgumentTypeError(f"must be from 1 to 1000000000, not {text}")
    return int(text)


def seed(text: str) -> int:
    if not 0 <= int(text) < 2**62:
        raise argparse.ArgumentTypeError(f"must be 0 or more, and below 2^62, not {text}")
    return int(text)


def positive(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise argparse.ArgumentTypeError(f"must be above 0, not {text}")
    return float(text)


def share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"must be from 0 to 1, not {text}")
    return float(text)


def image_size(text: str) -> tuple[int, int]:
    width, _, height = text.lower().partition("x")
    size = int(width), int(height or width)
    if not all(32 <= side <= 2048 and side % 16 == 0 for side in size):
        raise argparse.ArgumentTypeError(f"each side must be a multiple of 16 from 32 to 2048, not {text}")
    return size


def add_settings(parser: argparse.ArgumentParser, section: type[Section], names: Iterable[str] = ()) -> None:
    """An option for each of these fields, or for all."""
    group = parser.add_argument_group("settings", section.__doc__)
    for name in names or section.model_fields:
        field = section.model_fields[name]
        described = f"{field.description}{f' Default: {field.default}' if field.default else ''}"
        flag = "--" + name.replace("_", "-")
        group.add_argument(flag, type=type(field.default), default=field.default, help=described)


def read_settings(args: argparse.Namespace, section: type[SectionT]) -> SectionT:
    """From the options that are named as its fields."""
    return validate(
        {name: value for name, value in vars(args).items() if name in section.model_fields}, section, "the options"
    )


def add_workers(parser: argparse.ArgumentParser) -> None:
    cores = min(8, len(os.sched_getaffinity(0)))
    parser.add_argument("--workers", type=count, default=cores, help="processes; default: one for each core, up to 8")


def add_namespace(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--namespace", type=_namespace, default="", help="the robot's")


def add_files(parser: argparse.ArgumentParser, *kinds: str) -> None:
    """--robot, --world or --skills, with the bundled kitchen's as defaults."""
    names = {"robot": "kitchen_robot.yaml", "world": "kitchen.yaml", "skills": "skills.yaml"}
    for kind in kinds:
        parser.add_argument(
            f"--{kind}", default=str(bundled(names[kind])), metavar="FILE", help=f"default: the bundled {names[kind]}"
        )
