"""`embodied-ros train affordance`."""

import argparse
from typing import Any

from embodied_ros.cli.training import add_episodes, add_schedule, inherited, run_training
from embodied_ros.config import load_yaml, validate
from embodied_ros.policy.affordance import AffordanceLesson, ValueNetwork
from embodied_ros.policy.examples import Examples
from embodied_ros.policy.phrases import Phrases
from embodied_ros.policy.settings import TEXT_MODEL, AffordanceSettings
from embodied_ros.training.checkpoint import Checkpoint

DEFAULTS = {"image_size_px": (128, 96), "text_model": TEXT_MODEL, "discount": 0.98}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_episodes(parser)
    parser.add_argument("--text-model", help=f"default: {TEXT_MODEL}")
    parser.add_argument("--discount", type=float, help="for each step; a usual episode should keep two thirds")
    add_schedule(parser, steps=1500, batch=48, rate=1.5e-3)


def run(args: argparse.Namespace) -> dict[str, Any]:
    def build() -> AffordanceLesson:
        start = Checkpoint.open(args.start, "affordance", "rt1") if args.start else None
        chosen = inherited(start, DEFAULTS, image_size_px=args.size, text_model=args.text_model, discount=args.discount)
        phrases = load_yaml(args.phrases, Phrases)
        examples = Examples(args.datasets, tuple(chosen["image_size_px"]), 1, failures=True, outcomes=True)
        chosen |= {"robot": examples.recording.robot.model_dump(), "uses_state": examples.uses_state}
        settings = validate(chosen, AffordanceSettings, "the options")
        return AffordanceLesson(ValueNetwork(settings), settings, examples, phrases, start)

    return run_training(args, build)
