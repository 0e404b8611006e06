"""`embodied-ros label`."""

import argparse
from pathlib import Path
from typing import Any

from embodied_ros.cli.world_options import add_labelled, add_world_model
from embodied_ros.episodes.dataset import Dataset
from embodied_ros.errors import ConfigError
from embodied_ros.world_model.genie import WorldModel
from embodied_ros.world_model.labelling import label_videos
from embodied_ros.world_model.videos import find_sources


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "videos", nargs="+", type=Path, help="videos, folders of them, or datasets; each ends when its task is done"
    )
    parser.add_argument("--task", required=True, help="what they all show")
    parser.add_argument("--out", type=Path, required=True, help="the new dataset's folder; an interrupted run goes on")
    add_labelled(parser, required=True)
    add_world_model(parser)


def run(args: argparse.Namespace) -> dict[str, Any]:
    if not args.task.strip():
        raise ConfigError("the task is empty")
    model, sources = WorldModel(args.model, args.device), find_sources(args.videos)
    action_map, frames = label_videos(
        model, sources, args.task.strip(), Dataset(args.labelled), args.labelled_steps, args.out
    )
    print(
        f"{args.out} holds {len(sources)} episodes and {frames} frames, from {action_map.labelled_steps} labelled steps"
    )
    return {"dataset": str(args.out.absolute()), "episodes": len(sources), "frames": frames} | action_map.model_dump()
