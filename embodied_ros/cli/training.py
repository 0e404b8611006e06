"""What the `train` commands share."""

import argparse
import shlex
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, get_args

import numpy as np

from embodied_ros.cli.options import count, image_size, positive, seed
from embodied_ros.config import load_yaml
from embodied_ros.episodes.dataset import Dataset
from embodied_ros.files import bundled
from embodied_ros.motion.kinematics import Array
from embodied_ros.policy.examples import Examples
from embodied_ros.policy.phrases import Phrases
from embodied_ros.policy.tokens import Scheme, Statistics
from embodied_ros.training.checkpoint import Checkpoint
from embodied_ros.training.loop import Job, Schedule, train
from embodied_ros.value.labels import advantage_weights, read_labels

UNLESS_FROM = "; with --from, the checkpoint's"


def add_schedule(parser: argparse.ArgumentParser, steps: int, batch: int, rate: float, save_every: int = 250) -> None:
    parser.add_argument("--out", type=Path, required=True, help="the checkpoint's folder; an interrupted run resumes")
    parser.add_argument("--from", dest="start", metavar="CHECKPOINT", help="fine-tune this")
    parser.add_argument("--steps", type=count, default=steps, help="default: %(default)s")
    parser.add_argument("--batch", type=count, default=batch, help="over all processes; default: %(default)s")
    parser.add_argument("--rate", type=positive, default=rate, help="the peak learning rate; default: %(default)s")
    parser.add_argument("--seed", type=seed, default=0)
    parser.add_argument("--save-every", type=count, default=save_every, metavar="STEPS", help="default: %(default)s")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--float32", action="store_true", help="even where the hardware has bfloat16")


def add_episodes(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("datasets", nargs="+", metavar="DATASET")
    parser.add_argument("--size", type=image_size, metavar="WxH", help=f"of the images; default: 128x96{UNLESS_FROM}")
    parser.add_argument(
        "--phrases", default=bundled("phrases.yaml"), metavar="FILE", help="other wordings of the tasks"
    )


def add_imitation(parser: argparse.ArgumentParser) -> None:
    add_episodes(parser)
    parser.add_argument("--horizon", type=count, help=f"steps in a chunk; default: 4{UNLESS_FROM}")
    parser.add_argument("--bins", choices=get_args(Scheme), help=f"the bin scheme; default: rt1{UNLESS_FROM}")
    parser.add_argument("--no-relabel", action="store_true", help="imitate what was done, not the expert's advice")
    parser.add_argument("--failures-too", action="store_true", help="even in episodes that are marked as failures")
    parser.add_argument("--awr", type=Path, metavar="LABELS", help="weight steps by their gain in `value`'s labels")
    parser.add_argument("--temperature", type=positive, default=20.0, help="of those weights; default: %(default)s")


def inherited(start: Checkpoint | None, defaults: dict[str, Any], **given: Any) -> dict[str, Any]:
    """Each setting as given, or else as in the checkpoint, or else by default."""
    before = start.card.model if start else {}
    return {
        key: before.get(key, default) if given.get(key) is None else given[key] for key, default in defaults.items()
    }


def imitation(args: argparse.Namespace, start: Checkpoint | None) -> tuple[Examples, Phrases, dict[str, Any]]:
    """The data, and the settings that both policies have."""
    defaults = {"image_size_px": (128, 96), "horizon": 4, "bin_scheme": "rt1"}
    chosen = inherited(start, defaults, image_size_px=args.size, horizon=args.horizon, bin_scheme=args.bins)
    phrases = load_yaml(args.phrases, Phrases)
    weights = partial(_advantages, args.awr, args.temperature) if args.awr else None
    relabel = not (args.no_relabel or args.awr)  # The weights are of what was done.
    examples = Examples(
        args.datasets, tuple(chosen["image_size_px"]), chosen["horizon"], relabel, args.failures_too, weights
    )
    examples.summary += "" if relabel else f"; as done{', failures too' * args.failures_too}"
    examples.summary += f"; weighted by advantage at {args.temperature:g}" if args.awr else ""
    statistics = Statistics.of(np.array(list(examples.sample_actions())), chosen["bin_scheme"])
    chosen |= examples.recording.model_dump(mode="json", include={"robot", "contract"}) | {
        "uses_state": examples.uses_state
    }
    before = start.card.model if start else {}
    # For the same robot and contract the bins keep their meaning, so that nothing learned is lost.
    if len(before.get("statistics", ())) == 1 and all(
        before[key] == chosen[key] for key in ("robot", "contract", "bin_scheme")
    ):
        return examples, phrases, chosen | {"statistics": before["statistics"]}
    return examples, phrases, chosen | {"statistics": {"training": statistics.model_dump()}}


def _advantages(labels: Path, temperature: float, dataset: Dataset) -> Array:
    pairs = zip(read_labels(dataset, labels / dataset.root.resolve().name), dataset.episodes, strict=True)
    return np.concatenate([advantage_weights(label, row["length"], temperature) for label, row in pairs])


def run_training(args: argparse.Namespace, build: Callable[[], Job]) -> dict[str, Any]:
    schedule = Schedule(args.steps, args.batch, args.rate, args.seed, args.save_every, args.device, args.float32)
    run = train(build, schedule, args.out, shlex.join(["embodied-ros", *sys.argv[1:]]))
    print(f"{args.out}: {run.steps} steps, validation losses {run.validation}")
    return {"checkpoint": str(args.out.absolute()), "steps": run.steps, "validation": run.validation}
