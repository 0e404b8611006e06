"""`embodied-ros eval world`."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from embodied_ros.cli.options import add_files, add_workers, count, seed
from embodied_ros.cli.workers import load_stage, over_seeds
from embodied_ros.cli.world_options import add_world_model
from embodied_ros.errors import ConfigError
from embodied_ros.sim.play import KINDS, evaluation_films
from embodied_ros.world_model.genie import WorldModel
from embodied_ros.world_model.measures import HORIZON, purity, rollout_scores, usage
from embodied_ros.world_model.videos import Corpus, find_sources, shared_cameras


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--clips", type=count, default=90, help="default: %(default)s")
    parser.add_argument("--seed", type=seed, default=0, help="of the first scene")
    parser.add_argument("--videos", nargs="+", type=Path, help="take the clips from these, not from the simulator")
    add_world_model(parser)
    add_files(parser, "robot", "world")
    add_workers(parser)


def run(args: argparse.Namespace) -> dict[str, Any]:
    model, random = WorldModel(args.model, args.device), np.random.default_rng(args.seed)
    settings, result = model.settings, dict[str, Any]()
    if args.videos:
        sources = find_sources(args.videos)
        corpus = Corpus(sources, shared_cameras(sources, settings.cameras), settings.image_size_px, settings.fps)
        if corpus.longest <= HORIZON:
            raise ConfigError(f"no video has {HORIZON + 1} frames at {settings.fps:g} a second")
        clips = np.stack([corpus.frames[corpus.stretch(HORIZON + 1, random)] for _ in range(args.clips)])
        scores, codes = rollout_scores(model, clips, random)
    else:
        seeds = range(args.seed, args.seed + args.clips)
        work = partial(_films, args.robot, args.world, settings.image_size_px)
        with over_seeds(work, seeds, args.workers, "scenes") as films:
            tours, directions, clips = map(np.stack, zip(*films, strict=True))
        width_px = settings.image_size_px[0]
        scores, _ = rollout_scores(model, clips[:, :, :, : width_px * len(settings.cameras)], random)
        codes = np.concatenate([model.infer(tour[None]) for tour in tours])
        kinds = np.array([KINDS[each % len(KINDS)] for each in seeds])
        result["purity"] = round(purity(codes, directions), 4)
        result["parts"] = {kind: _means(scores, kinds == kind) for kind in KINDS if kind in kinds}
        result["parts"]["first camera alone"] = _means(rollout_scores(model, clips[:, :, :, :width_px], random)[0])
    for name, means in (result.get("parts", {}) | {"all": _means(scores)}).items():
        print(f"{name}: " + ", ".join(f"{key.replace('_', ' ')} {value:.1f}" for key, value in means.items()))
    result["code_usage"] = usage(codes, settings.codes)
    print(", ".join(f"{key.replace('_', ' ')} {result[key]}" for key in ("purity", "code_usage") if key in result))
    return _means(scores) | result


def _means(scores: dict[str, Any], chosen: Any = slice(None)) -> dict[str, float]:
    return {name: round(float(each[chosen].mean()), 2) for name, each in scores.items()}


def _films(robot: str, world: str, size_px: tuple[int, int], scene: int) -> Any:
    return evaluation_films(load_stage(robot, world), scene, size_px, HORIZON)
