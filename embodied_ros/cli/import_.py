"""`embodied-ros import`."""

import argparse
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from embodied_ros.cli.options import add_namespace, count, image_size
from embodied_ros.cli.summary import describe
from embodied_ros.description.robot import Robot, load_robot
from embodied_ros.episodes import layout
from embodied_ros.episodes.bag_import import Wiring, attempts
from embodied_ros.episodes.bags import IMAGES, JOINT_STATE, Bag, BrokenBag
from embodied_ros.episodes.dataset import Dataset
from embodied_ros.episodes.dataset_import import Units, copied, taken
from embodied_ros.episodes.layout import Episode
from embodied_ros.episodes.summary import lacking, listed
from embodied_ros.episodes.take import Rig
from embodied_ros.episodes.writer import DatasetWriter
from embodied_ros.errors import ConfigError
from embodied_ros.motion.kinematics import Kinematics

SHEET = "contact_sheet.jpg"
OUTCOMES = {"success": True, "failure": False}


def _camera(text: str) -> tuple[str, str]:
    name, _, source = text.partition("=")
    if not (name.replace("_", "").replace("-", "").isalnum() and source):
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form head=/camera/image_raw")
    return name, source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", type=Path, metavar="SOURCE", help="bags, or one LeRobot dataset")
    parser.add_argument(
        "--out", type=Path, required=True, help="the dataset's folder; what it already holds is skipped"
    )
    parser.add_argument("--robot", metavar="FILE", help="derive this robot's actions from its joint states")
    parser.add_argument("--task", default="", help="what each bag shows; default: the texts on its `task` topic")
    parser.add_argument("--outcome", choices=OUTCOMES, help="mark every episode so")
    parser.add_argument(
        "--camera",
        type=_camera,
        action="append",
        default=[],
        metavar="NAME=TOPIC",
        help="take this camera from that topic, or from a dataset's camera of that name; default: the robot's, or all",
    )
    parser.add_argument("--fps", type=count, default=5, help="of paired frames; default: %(default)s")
    parser.add_argument("--size", type=image_size, metavar="WxH", help="default: 128x96; a plain copy keeps its own")
    parser.add_argument("--degrees", action="store_true", help="a dataset's joints are in degrees")
    parser.add_argument("--gripper", type=float, nargs=2, metavar=("OPEN", "CLOSED"), help="as a dataset gives it")
    parser.add_argument("--partial", action="store_true", help="take what is whole, if files or topics are missing")
    add_namespace(parser)


def run(args: argparse.Namespace) -> dict[str, Any]:
    for source in args.sources:
        if args.out.resolve().is_relative_to(source.resolve()):
            raise ConfigError(f"{args.out} is inside {source}, which is never changed; choose another folder")
    if args.fps > layout.MAX_FPS or (args.gripper and args.gripper[0] == args.gripper[1]):
        raise ConfigError(f"--fps must be at most {layout.MAX_FPS}, and the two values of --gripper must differ")
    robot = load_robot(args.robot) if args.robot else None
    datasets = [source for source in args.sources if (source / layout.INFO).exists()]
    if datasets and len(args.sources) > 1:
        raise ConfigError("give bags, or one dataset")
    problems = _dataset(args, Dataset(datasets[0]), robot) if datasets else _bags(args, robot)
    if not (args.out / layout.INFO).exists():
        raise ConfigError("; ".join(list(dict.fromkeys(problems))[:5]) or "the sources hold no episode")
    dataset = Dataset(args.out)
    result = describe(dataset, args.out / SHEET if dataset.cameras else None)
    for problem in problems:
        print(f"left out: {problem}")
    return result | {"ok": args.partial or not problems, "left_out": problems}


def _rig(args: argparse.Namespace, cameras: Iterable[str], robot: Robot | None) -> Rig:
    return Rig(list(cameras), args.fps, args.size or (128, 96), robot, Kinematics.of(robot) if robot else None)


class _Store:
    """Adds what the dataset does not hold yet."""

    def __init__(self, writer: DatasetWriter) -> None:
        sources = [row.get(layout.SOURCE) or "" for row in writer.episodes]
        self._writer, self._stored = writer, set(sources)
        takes = [re.sub(r"\.\d+$", "", source) for source in sources]
        self.finished = {
            take for take, source in zip(takes, sources, strict=True) if take != takes[-1] or take == source
        }
        """Sources that need not be read again. The last take may have been cut off between its episodes."""

    def add(self, episodes: Iterable[Episode]) -> None:
        for episode in episodes:
            if (source := episode.notes[layout.SOURCE]) not in self._stored:
                self._writer.add(episode)
                self._stored.add(source)


def _bags(args: argparse.Namespace, robot: Robot | None) -> list[str]:
    bags, problems = [], list[str]()
    for path in args.sources:
        try:
            bag = Bag.open(path)
            bags.append((bag, _wired(args, bag, robot, problems)))
        except ConfigError as error:
            problems.append(str(error))
    if not bags:
        return problems
    first = bags[0][1]
    rig = _rig(args, first.cameras, robot if first.joints else None)
    with rig.writer(args.out) as writer:
        store = _Store(writer)
        for bag, wiring in tqdm(bags, unit=" bags", disable=None, leave=False):
            try:
                for number, attempt in enumerate(attempts(bag, wiring, rig, args.task.strip(), args.out)):
                    source = f"{bag.path.resolve().name} {bag.fingerprint} {number}"
                    try:
                        episodes = attempt.take.episodes(
                            attempt.task, OUTCOMES.get(args.outcome), source, attempt.whole
                        )
                    except ConfigError as error:
                        problems.append(f"{bag.path}, {attempt.task!r}: {error}; --camera chooses among the cameras")
                    else:
                        store.add(episodes)
            except BrokenBag as error:
                problems.append(f"{error}. What came before that is imported")
    return problems


def _wired(args: argparse.Namespace, bag: Bag, robot: Robot | None, problems: list[str]) -> Wiring:
    wiring = Wiring.of(bag, robot, dict(args.camera), args.namespace)
    lack = f"{bag.path} has no {', '.join(wiring.missing) or 'image topic'}"
    if not wiring.cameras or (wiring.missing and not args.partial):
        held = [
            f"{topic} ({kind.rpartition('/')[2]})"
            for topic, kind in bag.topics.items()
            if kind in (*IMAGES, JOINT_STATE)
        ]
        raise ConfigError(
            f"{lack}. It has {listed(held, 20)}. Name the topics with --namespace or --camera NAME=TOPIC, "
            "and add --partial to take what is there"
        )
    problems += [lack] * bool(wiring.missing)
    return wiring


def _dataset(args: argparse.Namespace, dataset: Dataset, robot: Robot | None) -> list[str]:
    missing, _ = lacking(dataset)
    absent, whole = dataset.leave_out_absent_cameras(), lacking(dataset)[1]
    problems = [f"{dataset.root} lacks {listed(missing)}"] * bool(missing)
    if missing and not (args.partial and whole):
        offer = f"--partial takes episodes {listed(whole, 20)}" + f" without {', '.join(absent)}" * bool(absent)
        raise ConfigError(f"{problems[0]}. `summary --json` lists all. {offer if whole else 'No episode is whole'}")
    cameras = dict(args.camera) or {name: name for name in (robot.cameras if robot else ())}
    rig, units = _rig(args, cameras, robot), Units(args.degrees, args.gripper)
    names = {key: dataset.names(key) for key in dataset.features}
    with rig.writer(args.out) if robot else DatasetWriter(args.out, dataset.fps, dataset.recording, names) as writer:
        store = _Store(writer)
        for index in tqdm(whole, unit=" episodes", disable=None, leave=False):
            row, source = dataset.episodes[index], f"{dataset.root.resolve().name} {dataset.fingerprint(index)}"
            if source in store.finished:
                continue
            success = OUTCOMES.get(args.outcome, row.get("success"))
            try:
                if robot:
                    take = taken(dataset, index, rig, cameras, units, args.out)
                    episodes = take.episodes(args.task.strip() or row["tasks"][0], success, source)
                else:
                    episode = copied(dataset, index, args.size, args.out, source)
                    episodes = [replace(episode, task=args.task.strip() or episode.task, success=success)]
            except ConfigError as error:
                if not args.partial:
                    raise
                problems.append(str(error))
            else:
                store.add(episodes)
    return problems
