"""Reads a LeRobot v3 dataset, an episode at a time."""

import json
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import av
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from embodied_ros.config import read_limited, validate
from embodied_ros.episodes import layout
from embodied_ros.episodes.layout import Episode, Recording
from embodied_ros.errors import ConfigError, unknown

NUMBERS = ("float", "int", "uint", "bool")


class Dataset:
    """Only the list of episodes is held in memory."""

    def __init__(self, root: Path | str) -> None:
        self.root = Path(root).expanduser()
        if not (self.root / layout.INFO).is_file():
            raise ConfigError(f"{self.root}: not a dataset; it has no {layout.INFO}")
        try:
            self.info: dict[str, Any] = json.loads(read_limited(self.root / layout.INFO))
            if (version := self.info["codebase_version"]) != layout.VERSION:
                raise ConfigError(f"{self.root}: the dataset is in LeRobot's format {version}, not {layout.VERSION}")
            self.fps: int = self.info["fps"]
            self.features: dict[str, Any] = self.info["features"]
            self.tasks = self._read_tasks()
            self.episodes = self._read_episodes()
            own = self.root / layout.RECORDING
            recording = json.loads(read_limited(own)) if own.exists() else None
        except (KeyError, TypeError, ValueError, StopIteration) as error:
            raise ConfigError(f"{self.root}: its meta folder cannot be read: {error!r}") from None
        self.recording = validate(recording, Recording, str(own)) if recording else None
        self.cameras = {
            key.removeprefix(layout.CAMERA_PREFIX): key
            for key, each in self.features.items()
            if each["dtype"] == "video"
        }
        """The feature of each camera, by name."""

    def columns(self, index: int, keys: Sequence[str]) -> dict[str, NDArray[Any]]:
        """Of one episode, with a row for each frame."""
        for key in keys:
            if key not in self.features:
                raise ConfigError(f"{self.root}: {unknown('feature', key, self.features)}")
        row, path = self.episodes[index], self._file(index)
        table = _read_table(path, [*keys, "episode_index"])
        table = table.filter(table["episode_index"].to_numpy() == row["episode_index"])
        if len(table) != row["length"]:
            raise ConfigError(f"{path}: holds {len(table)} frames of episode {index}, not {row['length']}")
        return {key: _array(table[key].combine_chunks()).reshape(len(table), -1) for key in keys}

    def frames(self, index: int, camera: str) -> Iterator[NDArray[np.uint8]]:
        """An episode's RGB images, decoded as they are asked for."""
        if camera not in self.cameras:
            raise ConfigError(f"{self.root}: {unknown('camera', camera, self.cameras)}")
        row, key = self.episodes[index], self.cameras[camera]
        path = self._file(index, key)
        start_s, left = row[f"videos/{key}/from_timestamp"] - 0.5 / self.fps, row["length"]
        reformatter = av.video.reformatter.VideoReformatter()
        try:
            with path.open("rb") as file, av.open(file, "r", format="mp4") as container:
                if start_s > 0:
                    container.seek(int(start_s * av.time_base))
                for frame in container.decode(video=0):
                    if left and frame.time >= start_s:
                        yield np.asarray(reformatter.reformat(frame, format="rgb24", threads=1).to_ndarray(), np.uint8)
                        if not (left := left - 1):
                            return
        except (av.FFmpegError, OSError, IndexError) as error:
            raise ConfigError(f"{path}: cannot be read: {getattr(error, 'strerror', error)}") from None
        raise ConfigError(f"{path}: the last {left} frames of episode {index} are missing")

    def episode(self, index: int) -> Episode:
        """All of one, in memory."""
        row = self.episodes[index]
        if odd := [key for key, each in self.features.items() if not each["dtype"].startswith((*NUMBERS, "video"))]:
            raise ConfigError(f"{self.root}: only numbers and videos can be copied, and {odd[0]} is neither")
        columns = self.columns(index, [key for key, each in self.features.items() if each["dtype"] != "video"])
        if len(np.unique(columns["task_index"])) > 1:
            raise ConfigError(f"{self.root}: episode {index} has several tasks, and only one can be copied")
        slots = columns.pop(layout.EXPERT_TASK, np.zeros((1, 0), int))[0]
        return Episode(
            row["tasks"][0],
            {camera: np.stack(list(self.frames(index, camera))) for camera in self.cameras},
            {key: values for key, values in columns.items() if key not in layout.COUNTERS},
            row.get("success"),
            {key: value for key, value in row.items() if "/" not in key and key not in layout.ROW_KEYS},
            tuple(self.tasks[slot] if slot >= 0 else "" for slot in slots),
        )

    def fingerprint(self, index: int) -> str:
        """Tells episodes apart, and stays the same when the dataset is moved or added to."""
        sizes = [
            file.exists() and file.stat().st_size for file in (self._file(index, key) for key in self.cameras.values())
        ]
        return f"{zlib.crc32(repr((sorted(self.episodes[index].items()), sizes)).encode()):08x}"

    def mark(self, index: int) -> int:
        """Changes when one of the episode's files does."""
        files = [self._file(index, key) for key in ("", *self.cameras.values())]
        return zlib.crc32(repr([file.exists() and file.stat().st_mtime_ns for file in files]).encode())

    def _file(self, index: int, video_key: str = "") -> Path:
        prefix, pattern = (f"videos/{video_key}", "video_path") if video_key else ("data", "data_path")
        place = {name: self.episodes[index][f"{prefix}/{name}"] for name in ("chunk_index", "file_index")}
        name = self.info[pattern].format(video_key=video_key, **place)
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise ConfigError(f"{self.root}: {layout.INFO} names {name!r}, which is outside the dataset")
        return self.root / name

    def _read_tasks(self) -> list[str]:
        table = _read_table(self.root / layout.TASKS).sort_by("task_index")
        return list(table[next(name for name in table.column_names if name != "task_index")].to_pylist())

    def _read_episodes(self) -> list[dict[str, Any]]:
        """Rows past the declared total are of an episode whose writing was interrupted."""
        rows, total = [], self.info["total_episodes"]
        for path in sorted(self.root.glob("meta/episodes/*/*.parquet")):
            table = _read_table(path)
            rows += table.select([name for name in table.column_names if not name.startswith("stats/")]).to_pylist()
        if len(rows) < total:
            raise ConfigError(f"{self.root}: meta/episodes lists {len(rows)} of its {total} episodes")
        return sorted(rows, key=lambda row: row["episode_index"])[:total]


def _read_table(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    try:
        with pq.ParquetFile(path) as file:
            return file.read(None if columns is None else list(dict.fromkeys(columns)), use_threads=False)
    except (OSError, pa.ArrowException) as error:
        raise ConfigError(f"{path}: {'missing' if not path.exists() else f'cannot be read: {error}'}") from None


def _array(column: pa.Array) -> NDArray[Any]:
    while hasattr(column, "flatten"):
        column = column.flatten()
    return np.asarray(column.to_numpy(zero_copy_only=False))
