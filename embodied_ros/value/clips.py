"""A video or a folder of pictures as a few evenly spaced frames, in memory that does not grow with its length."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import av
import numpy as np

from embodied_ros.episodes.dataset import Dataset
from embodied_ros.errors import ConfigError
from embodied_ros.pictures import PICTURES, Rgb, read_picture, resized, shrunk
from embodied_ros.videos import opened, require_whole, upright

FRAMES = 30
MAX_SIDE_PX = 1280
_SEEK_FROM = 3000
"""In a video of more frames than this, seeking is faster than decoding them all."""
T = TypeVar("T")


def spread(count: int, wanted: int) -> list[int]:
    """Up to `wanted` of `count` indices, with the first and the last."""
    return list(np.linspace(0, count - 1, min(count, wanted)).round().astype(int).tolist())


def chosen(items: Iterable[T], indices: Sequence[int]) -> list[T]:
    wanted = set(indices)
    return [item for index, item in enumerate(items) if index in wanted]


def side_by_side(images: Sequence[Rgb]) -> Rgb:
    """Several cameras as one frame, each at the size of the first."""
    return np.hstack([resized(image, (images[0].shape[1], images[0].shape[0])) for image in images])


def episode_clip(dataset: Dataset, index: int, count: int = FRAMES) -> list[Rgb]:
    if not dataset.cameras:
        raise ConfigError(f"{dataset.root}: the dataset has no video")
    indices = spread(dataset.episodes[index]["length"], count)
    streams = [chosen(dataset.frames(index, camera), indices) for camera in dataset.cameras]
    return [shrunk(side_by_side(images), MAX_SIDE_PX) for images in zip(*streams, strict=True)]


def read_clip(path: Path, count: int = FRAMES) -> list[Rgb]:
    """A folder's pictures are taken in the order of their names, with numbers by their value."""
    if not path.is_dir():
        return _read_video(path, count)
    files = [each for each in path.iterdir() if each.suffix.lower() in PICTURES and not each.name.startswith(".")]
    if not files:
        raise ConfigError(f"{path}: the folder holds no pictures ({', '.join(PICTURES)})")
    files.sort(key=lambda file: [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", file.name)])
    return [shrunk(read_picture(files[index]), MAX_SIDE_PX) for index in spread(len(files), count)]


def _read_video(path: Path, count: int) -> list[Rgb]:
    with opened(path) as container:
        stream = container.streams.video[0]
        stamps = sorted(
            packet.pts for packet in container.demux(stream) if packet.pts is not None and not packet.is_discard
        )
        require_whole(path, stream.frames, len(stamps))
        wanted = [stamps[index] for index in spread(len(stamps), count)]
        frames = [shrunk(upright(frame), MAX_SIDE_PX) for frame in _at(container, wanted, len(stamps) > _SEEK_FROM)]
    if not wanted or len(frames) < len(wanted):
        raise ConfigError(f"{path}: damaged; only {len(frames)} of the frames to be judged can be decoded")
    return frames


def _at(container: "av.container.InputContainer", stamps: Sequence[int], seek: bool) -> Iterator[av.VideoFrame]:
    stream, frames = container.streams.video[0], None
    for stamp in stamps:
        if seek or frames is None:
            container.seek(stamp, stream=stream)
            frames = container.decode(stream)
        if frame := next((each for each in frames if each.pts is not None and each.pts >= stamp), None):
            yield frame
