"""`embodied-ros train rt2`."""

import argparse
from pathlib import Path
from typing import Any

import torch

from embodied_ros.cli.options import share
from embodied_ros.cli.training import add_imitation, add_schedule, imitation, inherited, run_training
from embodied_ros.config import validate
from embodied_ros.errors import ConfigError
from embodied_ros.hardware import choose_device, frozen_dtype
from embodied_ros.policy.questions import read_questions
from embodied_ros.policy.rt2 import Rt2
from embodied_ros.policy.rt2_lesson import Rt2Lesson
from embodied_ros.policy.settings import VLM, Rt2Settings
from embodied_ros.training.checkpoint import Checkpoint

DEFAULTS = {"vlm": VLM, "vision_layers": 1, "language_layers": 2, "connector": "resampler", "lora_rank": 64}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_imitation(parser)
    parser.add_argument("--vlm", help=f"hub id or folder; default: {VLM}")
    parser.add_argument("--vision-layers", type=int, help="keep the first so many, or 0 for all; default: 1")
    parser.add_argument("--language-layers", type=int, help="the same; default: 2")
    parser.add_argument("--connector", choices=["resampler", "pretrained"], help="default: resampler")
    parser.add_argument("--lora-rank", type=int, help="0 fine-tunes in full; default: 64")
    parser.add_argument("--questions", type=Path, metavar="FILE", help="JSON lines of image, question and answer")
    parser.add_argument("--robot-share", type=share, default=0.6, help="of that mix; default: %(default)s")
    add_schedule(parser, steps=6000, batch=32, rate=2e-3)


def run(args: argparse.Namespace) -> dict[str, Any]:
    def build() -> Rt2Lesson:
        start = Checkpoint.open(args.start, "rt2") if args.start else None
        chosen = inherited(start, DEFAULTS, **{key: getattr(args, key) for key in DEFAULTS})
        if args.questions and chosen["connector"] != "pretrained":
            raise ConfigError(
                "--questions needs --connector pretrained; the resampler passes on only what a task needs"
            )
        questions = read_questions(args.questions) if args.questions else []
        if chosen["connector"] == "pretrained" and not (args.size or start):
            args.size = (256, 256)
        examples, phrases, common = imitation(args, start)
        plans = any(task in phrases.indirect for task in examples.tasks)
        settings = validate(common | chosen | {"plans": plans}, Rt2Settings, "the options")
        model = Rt2(settings, torch.float32 if args.float32 else frozen_dtype(choose_device(args.device)))
        return Rt2Lesson(model, examples, phrases, start, questions, args.robot_share)

    return run_training(args, build)
