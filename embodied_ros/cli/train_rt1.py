"""`embodied-ros train rt1`."""

import argparse
from typing import Any

from embodied_ros.cli.training import add_imitation, add_schedule, imitation, inherited, run_training
from embodied_ros.config import validate
from embodied_ros.policy.imitation import Rt1Lesson
from embodied_ros.policy.rt1 import Rt1
from embodied_ros.policy.settings import TEXT_MODEL, Rt1Settings
from embodied_ros.training.checkpoint import Checkpoint


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_imitation(parser)
    parser.add_argument("--text-model", help=f"default: {TEXT_MODEL}")
    add_schedule(parser, steps=6000, batch=64, rate=3e-3)


def run(args: argparse.Namespace) -> dict[str, Any]:
    def build() -> Rt1Lesson:
        start = Checkpoint.open(args.start, "rt1") if args.start else None
        examples, phrases, chosen = imitation(args, start)
        chosen |= inherited(start, {"text_model": TEXT_MODEL}, text_model=args.text_model)
        settings = validate(chosen, Rt1Settings, "the options")
        return Rt1Lesson(Rt1(settings), settings, examples, phrases, start)

    return run_training(args, build)
