"""`embodied-ros eval value`."""

import argparse
from collections import Counter
from functools import cache, partial
from typing import Any

import numpy as np

from embodied_ros.cli.options import add_files, add_settings, add_workers, count, read_settings, seed
from embodied_ros.cli.workers import load_stage, over_seeds
from embodied_ros.planning.outcomes import Verdict
from embodied_ros.sim.demonstration import attempt
from embodied_ros.value.clips import side_by_side
from embodied_ros.value.estimators import Values
from embodied_ros.value.judging import IN_ORDER, Judgement, Task
from embodied_ros.value.settings import DETECTOR_FRAMES, ValueSettings

_shared_values = cache(Values)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--episodes", type=count, default=60, help="every other one is a failure")
    parser.add_argument("--seed", type=seed, default=0, help="of the first attempt")
    add_files(parser, "robot", "world")
    add_workers(parser)
    add_settings(parser, ValueSettings)


def run(args: argparse.Namespace) -> dict[str, Any]:
    read_settings(args, ValueSettings)
    seeds = range(args.seed, args.seed + args.episodes)
    with over_seeds(partial(_trial, args), seeds, args.workers, "attempts") as trials:
        kinds, judgements = zip(*trials, strict=True)
    table: dict[str, Counter[str]] = {kind: Counter() for kind in sorted(kinds)}
    for kind, judgement in zip(kinds, judgements, strict=True):
        table[kind][judgement.verdict.value] += 1
    good, orders = np.array([kind.endswith("success") for kind in kinds]), np.array([each.voc for each in judgements])
    called = {verdict: np.array([each.verdict is verdict for each in judgements]) for verdict in Verdict}

    def mean(values: np.ndarray) -> float | None:
        return float(values.mean()) if len(values) else None

    result = {
        "accuracy": mean(np.where(good, called[Verdict.SUCCESS], called[Verdict.FAILURE])),
        "false_success_rate": mean(called[Verdict.SUCCESS][~good]),
        "unknown_rate": mean(called[Verdict.UNKNOWN]),
        "voc": mean(orders[good]),
        "voc_on_failures": mean(orders[~good]),
        "voc_rule_accuracy": mean((orders >= IN_ORDER) == good),
    }
    for kind, verdicts in table.items():
        print(f"{kind}: {dict(verdicts)}")
    print(", ".join(f"{name.replace('_', ' ')} {value:.3f}" for name, value in result.items() if value is not None))
    return result | {"verdicts": table}


def _trial(args: argparse.Namespace, trial: int) -> tuple[str, Judgement]:
    """Every attempt is judged from the same number of frames, so its length says nothing."""
    episode = attempt(load_stage(args.robot, args.world), trial, (320, 240))
    frames = [side_by_side(images) for images in zip(*episode.images.values(), strict=True)]
    clip = [frames[index] for index in np.linspace(0, len(frames) - 1, DETECTOR_FRAMES).round().astype(int)]
    kind = f"{episode.task.split()[0]}, {episode.notes['flaw'] or 'success'}"
    return kind, _shared_values(read_settings(args, ValueSettings)).judge(Task(episode.task), clip)
