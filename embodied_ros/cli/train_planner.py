"""`embodied-ros train planner`."""

import argparse
from typing import Any

from embodied_ros.cli.training import add_schedule, run_training
from embodied_ros.planning.settings import PlannerSettings
from embodied_ros.planning.tuning.lesson import PlannerLesson


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="hub id or folder; OUT/adapter.safetensors is then the planner's `adapter`")
    add_schedule(parser, steps=200, batch=1, rate=1e-3, save_every=20)


def run(args: argparse.Namespace) -> dict[str, Any]:
    settings = PlannerSettings(model=args.model, device=args.device, dtype="float32" if args.float32 else "auto")
    return run_training(args, lambda: PlannerLesson(settings, args.start))
