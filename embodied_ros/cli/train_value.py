"""`embodied-ros train value`."""

import argparse
from typing import Any

import torch

from embodied_ros.cli.training import add_episodes, add_schedule, inherited, run_training
from embodied_ros.config import load_yaml, validate
from embodied_ros.errors import ConfigError
from embodied_ros.hardware import choose_device, frozen_dtype
from embodied_ros.policy.examples import Examples
from embodied_ros.policy.phrases import Phrases
from embodied_ros.policy.settings import VLM
from embodied_ros.training.checkpoint import Checkpoint
from embodied_ros.value.lesson import ValueLesson
from embodied_ros.value.settings import TunedSettings
from embodied_ros.value.tuned import ValueModel

DEFAULTS = {"image_size_px": (128, 96), "vlm": VLM, "vision_layers": 1}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_episodes(parser)
    parser.add_argument("--vlm", help=f"whose vision tower is the backbone; default: {VLM}")
    parser.add_argument("--vision-layers", type=int, help="keep the first so many, or 0 for all; default: 1")
    add_schedule(parser, steps=2000, batch=8, rate=1.5e-3)


def run(args: argparse.Namespace) -> dict[str, Any]:
    def build() -> ValueLesson:
        start = Checkpoint.open(args.start, "value", "rt2") if args.start else None
        chosen = inherited(start, DEFAULTS, image_size_px=args.size, vlm=args.vlm, vision_layers=args.vision_layers)
        phrases = Phrases(rewordings=load_yaml(args.phrases, Phrases).rewordings)
        examples = Examples(args.datasets, tuple(chosen["image_size_px"]), 1, failures=True, outcomes=True)
        if not {True, False} <= examples.marks:
            raise ConfigError("a value model needs episodes marked as successes and as failures, to tell them apart")
        chosen |= {"robot": examples.recording.robot.model_dump(), "phrases": phrases.model_dump()}
        settings = validate(chosen | {"tasks": examples.attempted}, TunedSettings, "the options")
        model = ValueModel(settings, torch.float32 if args.float32 else frozen_dtype(choose_device(args.device)))
        model.connector.calibrate(model.vlm, examples)
        return ValueLesson(model, settings, examples, phrases, start)

    return run_training(args, build)
