"""`embodied-ros train world`."""

import argparse
import os
from functools import partial
from pathlib import Path
from typing import Any

from embodied_ros.cli.options import image_size, positive, seed
from embodied_ros.cli.training import UNLESS_FROM, add_schedule, inherited, run_training
from embodied_ros.cli.world_options import add_labelled
from embodied_ros.config import validate
from embodied_ros.episodes.dataset import Dataset
from embodied_ros.errors import ConfigError, unknown
from embodied_ros.training.checkpoint import Checkpoint, save_checkpoint
from embodied_ros.training.progress import require_usable
from embodied_ros.world_model.genie import Genie, WorldModel
from embodied_ros.world_model.labelling import fit_action_map, recording_of
from embodied_ros.world_model.lesson import PARTS, WorldLesson
from embodied_ros.world_model.settings import PRESETS, WorldSettings
from embodied_ros.world_model.videos import Corpus, find_sources, shared_cameras

_FPS = 4.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("videos", nargs="+", type=Path, help="videos, folders of them, or datasets")
    parser.add_argument("--preset", choices=PRESETS, help=f"small is for CPUs, and the default{UNLESS_FROM}")
    parser.add_argument("--size", type=image_size, metavar="WxH", help=f"of each camera; default: 64x64{UNLESS_FROM}")
    parser.add_argument("--fps", type=positive, help=f"default: the slowest dataset's, or {_FPS:g}{UNLESS_FROM}")
    parser.add_argument("--cameras", nargs="+", default=(), metavar="NAME", help="of the datasets; default: all")
    parser.add_argument("--tokenizer-steps", type=seed, default=4000, help="0 keeps it as it is; default: %(default)s")
    parser.add_argument("--action-steps", type=seed, default=4000, help="the same, for the latent action model")
    add_labelled(parser)
    add_schedule(parser, steps=4000, batch=2, rate=3e-3)


def run(args: argparse.Namespace) -> dict[str, Any]:
    """Each part is a run of its own, which starts from the one before."""
    require_usable(args.out)
    start = Checkpoint.open(args.start, "world") if args.start else None
    if labelled := Dataset(args.labelled) if args.labelled else None:
        recording_of(labelled)
    sources = find_sources(args.videos)
    for dataset in {source.dataset for source in sources}:
        for name in set(args.cameras) - set(dataset.cameras) if dataset else ():
            raise ConfigError(unknown("camera", name, dataset.cameras if dataset else ()))
    cameras = shared_cameras(sources, args.cameras or (start.settings(WorldSettings).cameras if start else ()))
    fps = min((source.dataset.fps for source in sources if source.dataset), default=_FPS)
    defaults = PRESETS["small"] | {"image_size_px": (64, 64), "fps": fps}
    chosen = inherited(start, defaults, image_size_px=args.size, fps=args.fps, **PRESETS.get(args.preset, {}))
    chosen |= {"cameras": cameras} | ({} if args.action_steps else inherited(start, {"action_map": None}))
    settings = validate(chosen, WorldSettings, "the options")
    if not (args.tokenizer_steps and args.action_steps):
        if start is None:
            raise ConfigError("a part can get 0 steps only with --from")
        start.load_into(Genie(settings))
    corpus = Corpus(sources, cameras, settings.image_size_px, settings.fps)
    for part, steps in zip(PARTS, (args.tokenizer_steps, args.action_steps, args.steps), strict=True):
        if steps:
            out = args.out if part == PARTS[-1] else args.out / part
            stage = argparse.Namespace(**vars(args) | {"steps": steps, "out": out})
            result = run_training(stage, partial(WorldLesson, part, settings, corpus, start))
            start = Checkpoint.open(out, "world")
    if labelled:
        model = WorldModel(args.out, args.device)
        settings = settings.model_copy(update={"action_map": fit_action_map(model, labelled, args.labelled_steps)})
        if os.environ.get("RANK", "0") == "0":
            save_checkpoint(args.out, "world", settings, model.checkpoint.tensors(), model.checkpoint.card.runs)
    return result
