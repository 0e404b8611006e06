"""`embodied-ros value`."""

import argparse
import hashlib
from collections import Counter
from pathlib import Path
from typing import Any, get_args

import numpy as np

from embodied_ros.cli.options import add_settings, count, read_settings
from embodied_ros.episodes import layout
from embodied_ros.episodes.dataset import Dataset
from embodied_ros.errors import ConfigError
from embodied_ros.pictures import read_picture
from embodied_ros.value.clips import FRAMES, episode_clip, read_clip
from embodied_ros.value.estimators import Values, read_examples
from embodied_ros.value.judging import IN_ORDER, PERIODIC_FRAMES, Judgement, Rule, Task
from embodied_ros.value.labels import copy_episodes, label_episodes, read_labels
from embodied_ros.value.settings import ValueSettings

MAX_FRAMES = 200
_METHOD = ("task", "goal", "example", "rule", "frames", "model", "vlm", "image_px", "description_tokens", "features")
"""The options that labels depend on."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources", type=Path, nargs="+", metavar="SOURCE", help="a video, a folder of pictures, or datasets"
    )
    parser.add_argument("--task", default="", help="in words; default for a dataset: each episode's own")
    parser.add_argument("--goal", type=Path, metavar="PICTURE", help="the task done, for a VLM")
    parser.add_argument(
        "--example", type=Path, nargs="+", action="extend", default=[], metavar="VIDEO", help="up to 5 successes"
    )
    parser.add_argument("--rule", choices=get_args(Rule), default="completion", help="default: %(default)s")
    parser.add_argument("--frames", type=count, help=f"how many to judge; default: {FRAMES}")
    parser.add_argument("--plot", type=Path, metavar="PNG", help="draw a video's progress")
    parser.add_argument(
        "--labels", type=Path, default=Path("values"), metavar="FOLDER", help="for datasets' values; default: values"
    )
    parser.add_argument("--into", type=Path, metavar="FOLDER", help="copy the dataset's good episodes into a new one")
    parser.add_argument("--min-voc", type=float, default=IN_ORDER, help="of a good episode; default: %(default)s")
    add_settings(parser, ValueSettings)


def run(args: argparse.Namespace) -> dict[str, Any]:
    if (frames := args.frames or (PERIODIC_FRAMES if args.rule == "periodic" else FRAMES)) > MAX_FRAMES:
        raise ConfigError(f"--frames is over the limit of {MAX_FRAMES}")
    values = Values(read_settings(args, ValueSettings))
    task = Task(args.task, read_picture(args.goal) if args.goal else None, read_examples(args.example, args.task))
    if all((source / layout.INFO).is_file() for source in args.sources):
        return _datasets(args, values, task, frames)
    if len(args.sources) > 1 or args.into:
        raise ConfigError("several sources, and --into, are for datasets only")
    judgement = values.judge(task, clip := read_clip(args.sources[0], frames), args.rule)
    print(f"{judgement.verdict.value}: {judgement.reason}")
    if judgement.values:
        print(f"VOC {judgement.voc:.2f}; values {' '.join(f'{value:.0f}' for value in judgement.values)}")
    if args.plot:
        from embodied_ros.value.plot import plot_progress  # Matplotlib takes half a second to import.

        plot_progress(args.plot, args.task or args.sources[0].name, clip, judgement)
    return {
        "values": judgement.values,
        "voc": judgement.voc,
        "verdict": judgement.verdict.value,
        "reason": judgement.reason,
    }


def _datasets(args: argparse.Namespace, values: Values, task: Task, frames: int) -> dict[str, Any]:
    """Under torchrun each process labels its share, and the first one reports."""
    from accelerate import PartialState  # These import torch, which a server's client does without.

    from embodied_ros.training.checkpoint import Checkpoint

    datasets = {source.resolve().name: Dataset(source) for source in args.sources}
    if len(datasets) < len(args.sources) or (args.into and len(datasets) > 1) or args.plot:
        raise ConfigError("datasets need folders of different names, --into takes one dataset, and --plot one video")
    group = PartialState(cpu=True)
    asked = {key: str(value) for key, value in vars(args).items() if key in _METHOD}
    if not (args.vlm or args.example or args.model == "none"):
        asked["model"] = Checkpoint.open(args.model, "value").card.sha256
    method = hashlib.sha256(repr(sorted(asked.items())).encode()).hexdigest()[:12]
    for name, dataset in datasets.items():

        def judge(index: int, dataset: Dataset = dataset) -> Judgement:
            own = Task(task.text or dataset.episodes[index]["tasks"][0], task.goal, task.examples)
            return values.judge(own, episode_clip(dataset, index, frames), args.rule)

        share = range(group.process_index, len(dataset.episodes), group.num_processes)
        label_episodes(dataset, args.labels / name, share, method, judge)
    group.wait_for_everyone()
    group.destroy_process_group()
    if not group.is_main_process:
        return {}

    labels = {name: read_labels(dataset, args.labels / name) for name, dataset in datasets.items()}
    ranking = [
        {
            "dataset": name,
            "voc": float(np.mean([label.voc for label in own] or 0)),
            **Counter(label.verdict for label in own),
        }
        for name, own in labels.items()
    ]
    ranking.sort(key=lambda row: row["voc"], reverse=True)
    for row in ranking:
        print(", ".join(f"{key} {value:.2f}" if key == "voc" else f"{key} {value}" for key, value in row.items()))
    if not args.into:
        return {"datasets": ranking}
    ((name, dataset),) = datasets.items()
    kept = [
        i
        for i, label in enumerate(labels[name])
        if label.values and label.voc >= args.min_voc and label.verdict != "failure"
    ]
    if not kept:
        raise ConfigError(
            f"no episode has a VOC of {args.min_voc:g} and is not a failure; the first: {labels[name][0].reason}"
        )
    copy_episodes(dataset, kept, args.into)
    print(f"{args.into} holds {len(kept)} of the {len(dataset.episodes)} episodes")
    return {"datasets": ranking, "kept": kept}
