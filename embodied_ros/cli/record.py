"""`embodied-ros record`."""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from embodied_ros.cli.options import add_files, add_workers, count, image_size, seed, share
from embodied_ros.cli.workers import load_stage, over_seeds, shared_policy
from embodied_ros.episodes import layout
from embodied_ros.episodes.layout import Episode, Recording
from embodied_ros.episodes.writer import DatasetWriter
from embodied_ros.errors import ConfigError
from embodied_ros.policy.contract import ACTION_NAMES
from embodied_ros.policy.embodiment import Embodiment
from embodied_ros.policy.observation import STATE_NAMES
from embodied_ros.sim import play
from embodied_ros.sim.demonstration import Filming, demonstrate
from embodied_ros.sim.expert import CONTRACT
from embodied_ros.sim.trials import TRAINING_SEEDS, practice_trial

PLAY_STEPS = 15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", type=Path, help="the dataset's folder; an interrupted recording goes on")
    parser.add_argument("--episodes", type=count, default=100, help="how many it is to hold; default: %(default)s")
    parser.add_argument("--seed", type=seed, default=0, help="of the first scene")
    parser.add_argument("--size", type=image_size, default=(128, 96), metavar="WxH", help="default: 128x96")
    parser.add_argument("--flawed", type=share, default=0.12, help="the share spoilt on purpose; default: %(default)s")
    parser.add_argument("--policy", metavar="CHECKPOINT", help="let this policy act, while the expert only advises")
    parser.add_argument("--stow", action="store_true", help="film until the arm is stowed, as `train value` needs")
    parser.add_argument("--play", action="store_true", help="film steps along the axes instead, for `train world`")
    add_files(parser, "robot", "world")
    add_workers(parser)


def run(args: argparse.Namespace) -> dict[str, Any]:
    stage = load_stage(args.robot, args.world)
    contract = play.CONTRACT if args.play else CONTRACT
    recording = Recording(contract=contract, robot=Embodiment.of(stage.robot, stage.kinematics))
    names = {layout.STATE: STATE_NAMES, layout.ACTION: ACTION_NAMES}
    with DatasetWriter(args.out, round(1 / contract.period_s), recording, names) as writer:
        stored = writer.episodes
        first = max([args.seed, *(row.get("seed", -1) + 1 for row in stored)])
        seeds = range(first, first + max(0, args.episodes - len(stored)))
        with over_seeds(partial(_play if args.play else _scene, args), seeds, args.workers, "scenes") as scenes:
            for episodes in scenes:
                for episode in episodes[: args.episodes - len(stored)]:
                    writer.add(episode)
                if len(stored) == args.episodes:
                    break
    successes, frames = sum(bool(row["success"]) for row in stored), sum(row["length"] for row in stored)
    print(f"{args.out} holds {len(stored)} episodes ({successes} successes) and {frames} frames")
    return {"dataset": str(args.out.absolute()), "episodes": len(stored), "successes": successes, "frames": frames}


def _play(args: argparse.Namespace, scene: int) -> list[Episode]:
    with practice_trial(load_stage(args.robot, args.world), TRAINING_SEEDS + scene) as trial:
        episode = play.play(trial, np.random.default_rng([scene, 7]), args.size, PLAY_STEPS, grasp=scene % 3 == 0)
    return [replace(episode, notes={"seed": scene})]


def _scene(args: argparse.Namespace, scene: int) -> list[Episode]:
    pupil = shared_policy(args.policy) if args.policy else None
    if pupil and pupil.contract != CONTRACT:
        raise ConfigError(f"{args.policy}: its action contract is not the expert's")
    return demonstrate(load_stage(args.robot, args.world), scene, Filming(args.size, args.flawed, args.stow), pupil)
