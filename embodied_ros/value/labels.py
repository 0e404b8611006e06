"""Values and verdicts for each episode of a dataset, in a folder of their own. Labelling resumes, and can be shared."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from tqdm import tqdm

from embodied_ros.config import Section, read_json, validate
from embodied_ros.episodes import layout
from embodied_ros.episodes.dataset import Dataset
from embodied_ros.episodes.writer import DatasetWriter
from embodied_ros.errors import ConfigError
from embodied_ros.files import write_atomically
from embodied_ros.motion.kinematics import Array
from embodied_ros.value.judging import Judgement

MAX_WEIGHT = 20.0


class Label(Section):
    format_version: Literal[1] = 1
    source: str
    """Changes with the episode's row and with the way of labelling."""
    verdict: Literal["success", "failure", "unknown"]
    reason: str
    voc: float
    values: tuple[float, ...]
    """Of evenly spaced frames."""


def read_label(folder: Path, episode: int) -> Label | None:
    if not (path := _path(folder, episode)).exists():
        return None
    return validate(read_json(path), Label, str(path))


def read_labels(dataset: Dataset, folder: Path) -> list[Label]:
    labels = [read_label(folder, episode) for episode in range(len(dataset.episodes))]
    for episode, label in enumerate(labels):
        if label is None or not label.source.startswith(f"{dataset.fingerprint(episode)} "):
            raise ConfigError(
                f"{folder} has no values for episode {episode} of {dataset.root}; run `embodied-ros value`"
            )
    return [label for label in labels if label]


def label_episodes(
    dataset: Dataset, folder: Path, episodes: range, method: str, judge: Callable[[int], Judgement]
) -> None:
    """An episode that already has its values by this `method` is skipped."""
    for episode in tqdm(episodes, dataset.root.name, unit=" episodes", disable=None, leave=False):
        source, stored = f"{dataset.fingerprint(episode)} {method}", read_label(folder, episode)
        # No values means that the estimator failed, as a server may, so the episode is tried again.
        if stored is None or stored.source != source or not stored.values:
            found = judge(episode)
            values = tuple(round(value, 2) for value in found.values)
            label = Label(source=source, verdict=found.verdict.value, reason=found.reason, voc=found.voc, values=values)
            write_atomically(_path(folder, episode), label.model_dump_json())


def advantage_weights(label: Label, frames: int, temperature: float) -> Array:
    """For each frame, exp(temperature x the rise in value to the next), with values from 0 to 1."""
    if not label.values:
        return np.ones(frames)
    values = np.interp(np.linspace(0, 1, frames), np.linspace(0, 1, len(label.values)), label.values) / 100
    return np.exp(np.minimum(temperature * np.diff(values, append=values[-1]), np.log(MAX_WEIGHT)))


def copy_episodes(dataset: Dataset, episodes: Sequence[int], folder: Path) -> None:
    """Into a new dataset. An interrupted copy goes on."""
    if folder.resolve() == dataset.root.resolve():
        raise ConfigError(f"{folder}: the new dataset needs a folder of its own")
    names = {key: dataset.names(key) for key in dataset.features}
    with DatasetWriter(folder, dataset.fps, dataset.recording, names) as writer:
        if [row.get("copy_of") for row in writer.episodes] != [
            dataset.fingerprint(each) for each in episodes[: len(writer.episodes)]
        ]:
            raise ConfigError(f"{folder} already holds other episodes; choose a new folder")
        for index in episodes[len(writer.episodes) :]:
            episode: layout.Episode = dataset.episode(index)
            episode.notes["copy_of"] = dataset.fingerprint(index)
            writer.add(episode)


def _path(folder: Path, episode: int) -> Path:
    return folder / f"episode-{episode:06}.json"
