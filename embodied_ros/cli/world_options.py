"""What the world model's commands share."""

import argparse
from pathlib import Path

import numpy as np

from embodied_ros.cli.options import add_files, count, seed
from embodied_ros.errors import ConfigError
from embodied_ros.pictures import PICTURES, Rgb, read_picture
from embodied_ros.world_model.genie import WorldModel
from embodied_ros.world_model.videos import find_sources, shared_cameras


def add_world_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="world", help="a checkpoint's folder; default: the shipped one")
    parser.add_argument("--device", default="auto")


def add_labelled(parser: argparse.ArgumentParser, required: bool = False) -> None:
    parser.add_argument(
        "--labelled",
        type=Path,
        required=required,
        metavar="DATASET",
        help="whose actions tell what the latent ones mean",
    )
    parser.add_argument("--labelled-steps", type=count, default=200, help="how many are used; default: %(default)s")


def add_start(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        nargs="*",
        type=Path,
        help="a video, a dataset, or an image for each of the first cameras; default: a simulated grasp",
    )
    parser.add_argument("--episode", type=seed, default=0, help="of a dataset, or of a folder of videos")
    parser.add_argument("--seed", type=seed, default=0, help="of the simulated scene, and of sampling")
    add_files(parser, "robot", "world")


def read_start(args: argparse.Namespace, model: WorldModel, steps: int) -> list[list[Rgb]]:
    """Up to `steps` + 1 true frames, each with an image for each camera."""
    settings = model.settings
    if not args.source:
        from embodied_ros.cli.workers import load_stage
        from embodied_ros.sim.play import play
        from embodied_ros.sim.trials import evaluation_trial

        with evaluation_trial(load_stage(args.robot, args.world), args.seed)[0] as trial:
            films = play(trial, np.random.default_rng(args.seed), settings.image_size_px, steps, steps > 0).images
        return [list(views) for views in zip(*list(films.values())[: len(settings.cameras)], strict=True)]
    if all(path.suffix.lower() in PICTURES for path in args.source):
        return [[read_picture(path.expanduser()) for path in args.source]]
    if args.episode >= len(sources := find_sources(args.source)):
        raise ConfigError(f"there is no episode {args.episode}; they are 0 to {len(sources) - 1}")
    cameras = shared_cameras([source := sources[args.episode]], settings.cameras)
    return [
        np.hsplit(frame, len(cameras))
        for frame in source.clip(cameras, settings.image_size_px, settings.fps, steps + 1)
    ]
