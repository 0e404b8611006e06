"""Videos and datasets as clips of one size and frame rate."""

import itertools
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from embodied_ros.episodes import layout
from embodied_ros.episodes.dataset import Dataset
from embodied_ros.errors import ConfigError
from embodied_ros.files import cache_home
from embodied_ros.pictures import Rgb, resized
from embodied_ros.videos import VIDEOS, timed_frames
from embodied_ros.world_model.settings import NAMELESS

LEAST_FRAMES = 4
VALIDATION_EVERY = 20
T = TypeVar("T")


@dataclass(frozen=True)
class Source:
    """A video file, which counts as the first camera, or an episode of a dataset."""

    path: Path
    dataset: Dataset | None = None
    episode: int = 0

    def __str__(self) -> str:
        return f"{self.path}, episode {self.episode}" if self.dataset else str(self.path)

    def frames(self, cameras: Sequence[str], size_px: tuple[int, int], fps: float) -> Iterator[Rgb]:
        """With the cameras side by side. A dataset's only camera may have any name."""
        if self.dataset is None:
            return (resized(image(), size_px) for image in at_rate(timed_frames(self.path), fps))
        own, own_fps = list(self.dataset.cameras), self.dataset.fps
        nameless = list(cameras) == [NAMELESS] or len(own) == len(cameras) == 1
        streams = (self.dataset.frames(self.episode, camera) for camera in (own[:1] if nameless else cameras))
        timed = ((index / own_fps, views) for index, views in enumerate(zip(*streams, strict=True)))
        return (np.hstack([resized(view, size_px) for view in views]) for views in at_rate(timed, fps))

    def clip(self, cameras: Sequence[str], size_px: tuple[int, int], fps: float, most: int) -> NDArray[np.uint8]:
        """The first of those."""
        return np.stack(list(itertools.islice(self.frames(cameras, size_px, fps), most)))


def at_rate(timed: Iterable[tuple[float, T]], fps: float) -> Iterator[T]:
    """The frame nearest to each tick of a clock that starts with the first."""
    frames, tick = iter(timed), 1
    if (first := next(frames, None)) is None:
        return
    yield first[1]
    for (before_s, before), (after_s, after) in itertools.pairwise(itertools.chain([first], frames)):
        while (due_s := first[0] + tick / fps) <= after_s + 1e-3:
            yield before if due_s - before_s < after_s - due_s else after
            tick += 1


def find_sources(paths: Sequence[Path]) -> list[Source]:
    sources = []
    for path in (each.expanduser() for each in paths):
        if (path / layout.INFO).is_file():
            dataset = Dataset(path)
            found = [Source(path, dataset, index) for index in range(len(dataset.episodes)) if dataset.cameras]
        elif path.is_dir():
            files = (each for each in sorted(path.rglob("*")) if each.suffix.lower() in VIDEOS)
            found = [Source(each) for each in files if each.is_file() and not each.name.startswith(".")]
        else:
            found = [Source(path)]
        if not found:
            raise ConfigError(f"{path}: holds no videos ({', '.join(VIDEOS)})")
        sources += found
    return sources


def shared_cameras(sources: Sequence[Source], wanted: Sequence[str] = ()) -> list[str]:
    """Of `wanted`, or else of the first dataset's, those up to the first that a source lacks."""
    datasets = {source.dataset for source in sources}
    first = next((source.dataset for source in sources if source.dataset), None)
    names = list(wanted or (first.cameras if first else [NAMELESS]))
    shared = itertools.takewhile(lambda name: all(each and name in each.cameras for each in datasets), names)
    return list(shared) or names[:1]


class Corpus:
    """Every frame, decoded once into a file that has no name and is gone with the process."""

    def __init__(self, sources: Sequence[Source], cameras: Sequence[str], size_px: tuple[int, int], fps: float) -> None:
        cache_home().mkdir(parents=True, exist_ok=True)
        lengths = []
        with tempfile.TemporaryFile(dir=cache_home()) as file:
            for source in tqdm(sources, "decoding", unit=" videos", disable=None, leave=False):
                lengths.append(sum(bool(file.write(frame.tobytes())) for frame in source.frames(cameras, size_px, fps)))
            if max(lengths) < LEAST_FRAMES:
                raise ConfigError(
                    f"no video has {LEAST_FRAMES} frames at {fps:g} a second; {sources[0]} has {lengths[0]}"
                )
            file.flush()
            self.frames = np.memmap(file, np.uint8, "r", shape=(sum(lengths), size_px[1], len(cameras) * size_px[0], 3))
        self._lengths, self._starts = np.array(lengths), np.cumsum([0, *lengths])
        self._held_out = np.arange(len(lengths)) % VALIDATION_EVERY == VALIDATION_EVERY // 4
        self.longest = max(lengths)
        self.summary = f"{len(lengths)} videos, {sum(lengths)} frames, {zlib.crc32(self._lengths.tobytes()):08x}"

    def stretch(self, length: int, random: np.random.Generator, validation: bool | None = None) -> range:
        """Rows of one video. Every stretch of that length, which must not be over `longest`, is as likely."""
        room = (self._lengths - length + 1).clip(0)
        own = room if validation is None else room * (self._held_out == validation)
        ends = (own if own.any() else room).cumsum()
        video = int(np.searchsorted(ends, drawn := random.integers(ends[-1]), side="right"))
        start = self._starts[video] + ends[video] - 1 - drawn
        return range(start, start + length)
