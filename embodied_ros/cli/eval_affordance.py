"""`embodied-ros eval affordance`."""

import argparse
from functools import cache, partial
from typing import Any

import numpy as np

from embodied_ros.cli.options import add_files, add_workers, count, seed
from embodied_ros.cli.workers import load_stage, over_seeds, shared_policy
from embodied_ros.policy.affordance import Affordance
from embodied_ros.policy.settings import probability
from embodied_ros.sim.evaluation import SITUATIONS, foretell
from embodied_ros.value.measures import ranks

_shared_affordance = cache(Affordance)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="affordance", help="a checkpoint's folder; default: the shipped one")
    parser.add_argument("--policy", default="rt1", help="whose success is foretold; default: %(default)s")
    parser.add_argument("--episodes", type=count, default=90)
    parser.add_argument("--seed", type=seed, default=0, help="of the first trial")
    add_files(parser, "robot", "world")
    add_workers(parser)


def run(args: argparse.Namespace) -> dict[str, Any]:
    seeds = range(args.seed, args.seed + args.episodes)
    with over_seeds(partial(_trial, args), seeds, args.workers, "trials") as trials:
        situations, values, successes = map(np.array, zip(*trials, strict=True))
    by_situation = {}
    for situation in SITUATIONS:
        if (chosen := situations == situation).any():
            by_situation[situation] = row = {
                "trials": int(chosen.sum()),
                "succeeded": int(successes[chosen].sum()),
                "ruled_out": sum(probability(each) == 0 for each in values[chosen]),
                "mean_value": round(float(values[chosen].mean()), 3),
            }
            print(situation, row)
    print(f"AUROC {(area := auroc(values, successes))}")
    return {"auroc": area, "situations": by_situation}


def auroc(scores: np.ndarray, truths: np.ndarray) -> float | None:
    """The chance that a success scores above a failure; None unless there are both."""
    good, bad = int(truths.sum()), int((~truths).sum())
    return float((ranks(scores)[truths].sum() - good * (good + 1) / 2) / (good * bad)) if good and bad else None


def _trial(args: argparse.Namespace, trial: int) -> tuple[str, float, bool]:
    return foretell(
        load_stage(args.robot, args.world), _shared_affordance(args.model).values, shared_policy(args.policy), trial
    )
