"""Datasets between this package and `lerobot`, both ways, and random access beside its loader.

Run it where both import. Usage: python benchmarks/lerobot_peer.py DATASET [--samples 1000]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from lerobot.datasets.lerobot_dataset import LeRobotDataset

from embodied_ros.episodes import layout
from embodied_ros.episodes.dataset import Dataset
from embodied_ros.episodes.frames import Frames

HORIZON = 4


def same(ours: Dataset, theirs: LeRobotDataset, episodes: int) -> None:
    row = worst = 0
    for index in range(episodes):
        actions = ours.columns(index, [layout.ACTION])[layout.ACTION]
        for action, *images in zip(actions, *(ours.frames(index, name) for name in ours.cameras), strict=True):
            item, row = theirs[row], row + 1
            assert (item[layout.ACTION].numpy() == action).all() and item["task"] == ours.episodes[index]["tasks"][0]
            for key, image in zip(ours.cameras.values(), images, strict=True):
                worst = max(worst, np.abs(255 * item[key].permute(1, 2, 0).numpy() - image).mean())
    print(f"  {row} frames have the same actions and tasks; the worst image differs by {worst:.2f} of 255 on average")


def rewritten(ours: Dataset, root: Path, episodes: int) -> None:
    keys = (layout.ACTION, *ours.cameras.values())
    features = {key: {name: ours.features[key][name] for name in ("dtype", "names")} for key in keys}
    features = {key: each | {"shape": tuple(ours.features[key]["shape"])} for key, each in features.items()}
    theirs = LeRobotDataset.create("local/rewritten", ours.fps, features, root)
    for episode in map(ours.episode, range(episodes)):
        for frame, action in enumerate(episode.columns[layout.ACTION]):
            images = {key: episode.images[name][frame] for name, key in ours.cameras.items()}
            theirs.add_frame(images | {layout.ACTION: action, "task": episode.task})
        theirs.save_episode()
    theirs.finalize()


def race(ours: Dataset, samples: int) -> None:
    """A sample is every camera's image, the state and a chunk of actions."""
    rows = np.random.default_rng(0).integers(0, ours.info["total_frames"] - HORIZON, samples).tolist()
    height, width, _ = ours.features[next(iter(ours.cameras.values()))]["shape"]
    started_s = time.process_time()
    frames = Frames(ours, list(ours.cameras), (width, height))
    cached_s = time.process_time()
    for row in rows:
        np.stack(frames.images(row)).astype(np.float32) / 255, np.array(frames.rows[row : row + HORIZON])
    ours_s = time.process_time() - cached_s
    print(f"ours: {1000 * ours_s / samples:.2f} ms of CPU a sample, after {cached_s - started_s:.1f} s for its cache")
    chunk = {layout.ACTION: [step / ours.fps for step in range(HORIZON)]}
    for backend in ("torchcodec", "pyav"):
        theirs = LeRobotDataset("local/ours", ours.root, delta_timestamps=chunk, video_backend=backend)
        for _ in range(2):  # The first round fills its own caches.
            started_s = time.process_time()
            for row in rows:
                theirs[row]
        theirs_s = time.process_time() - started_s
        print(f"LeRobot with {backend}: {1000 * theirs_s / samples:.2f} ms, {theirs_s / ours_s:.1f} times ours")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--samples", type=int, default=1000)
    args = parser.parse_args()
    dataset = Dataset(args.dataset)
    episodes = min(5, len(dataset.episodes))
    print("LeRobot reads ours:")
    same(dataset, LeRobotDataset("local/ours", dataset.root), episodes)
    with tempfile.TemporaryDirectory() as folder:
        rewritten(dataset, root := Path(folder, "rewritten"), episodes)
        print("We read LeRobot's:")
        same(Dataset(root), LeRobotDataset("local/rewritten", root), episodes)
    race(dataset, args.samples)
