"""Reads a LeRobot v3 or v2 dataset, an episode at a time."""

import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from embodied_ros.config import read_limited, validate
from embodied_ros.episodes import layout
from embodied_ros.episodes.layout import Episode, Recording
from embodied_ros.errors import ConfigError, unknown
from embodied_ros.pictures import Rgb

NUMBERS = ("float", "int", "uint", "bool")
PICTURES = ("video", "image")
MAX_LISTING_BYTES = 200_000_000


class Dataset:
    """Only the list of episodes is held in memory."""

    def __init__(self, root: Path | str) -> None:
        self.root = Path(root).expanduser()
        if not (self.root / layout.INFO).is_file():
            raise ConfigError(f"{self.root}: not a dataset; it has no {layout.INFO}")
        try:
            self.info: dict[str, Any] = json.loads(read_limited(self.root / layout.INFO))
            if (version := self.info["codebase_version"]) not in (layout.VERSION, *layout.OLDER_VERSIONS):
                raise ConfigError(f"{self.root}: the dataset is in LeRobot's format {version}, not v2.0, v2.1 or v3.0")
            self._older = version != layout.VERSION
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
            if each["dtype"] in PICTURES
        }
        """The feature of each camera, by name."""

    def columns(self, index: int, keys: Sequence[str]) -> dict[str, NDArray[Any]]:
        """Of one episode, with a row for each frame."""
        for key in keys:
            if key not in self.features:
                raise ConfigError(f"{self.root}: {unknown('feature', key, self.features)}")
        table = self._rows(index, keys)
        return {key: _array(table[key].combine_chunks()).reshape(len(table), -1) for key in keys}

    def names(self, key: str) -> list[str] | None:
        """Of a feature's parts. Some datasets nest them in a list or under a heading."""
        names = self.features[key].get("names")
        return np.ravel(list(names.values()) if isinstance(names, dict) else names).tolist() if names else None

    def missing(self, index: int) -> list[Path]:
        """Those of an episode's files that are not there."""
        return [file for file in self._files(index) if not file.is_file()]

    def leave_out_absent_cameras(self) -> list[str]:
        """Those that have no file at all are forgotten, and returned."""
        episodes = range(len(self.episodes))
        absent = [name for name, key in self.cameras.items() if not any(self._file(i, key).is_file() for i in episodes)]
        for name in absent:
            del self.features[self.cameras.pop(name)]
        return absent

    def frames(self, index: int, camera: str) -> Iterator[NDArray[np.uint8]]:
        """An episode's RGB images, decoded as they are asked for."""
        if camera not in self.cameras:
            raise ConfigError(f"{self.root}: {unknown('camera', camera, self.cameras)}")
        row, key = self.episodes[index], self.cameras[camera]
        path = self._file(index, key)
        if self.features[key]["dtype"] == "image":
            yield from (_decoded(cell["bytes"].as_py(), path) for cell in self._rows(index, [key])[key])
            return
        start_s, left = row.get(f"videos/{key}/from_timestamp", 0.0) - 0.5 / self.fps, row["length"]
        reformatter = av.video.reformatter.VideoReformatter()
        try:
            with path.open("rb") as file, av.open(file, "r", format="mp4") as container:
                if start_s > 0:
                    container.seek(int(start_s * av.time_base))
                for frame in container.decode(video=0):
                    if left and frame.time >= start_s:
                        yield np.asarray(reformatter.reformat(frame, format="rgb24").to_ndarray(), np.uint8)
                        if not (left := left - 1):
                            return
        except (av.FFmpegError, OSError, IndexError) as error:
            raise ConfigError(f"{path}: cannot be read: {getattr(error, 'strerror', error)}") from None
        raise ConfigError(f"{path}: the last {left} frames of episode {index} are missing")

    def episode(self, index: int, keep: Callable[[Iterable[Rgb]], Any] = lambda each: np.stack([*each])) -> Episode:
        """All of one. `keep` holds a camera's images, by default in memory."""
        row = self.episodes[index]
        if odd := [key for key, each in self.features.items() if not each["dtype"].startswith((*NUMBERS, *PICTURES))]:
            raise ConfigError(f"{self.root}: only numbers and images can be copied, and {odd[0]} is neither")
        columns = self.columns(index, [key for key, each in self.features.items() if each["dtype"] not in PICTURES])
        if len(np.unique(columns["task_index"])) > 1:
            raise ConfigError(f"{self.root}: episode {index} has several tasks, and only one can be copied")
        slots = columns.pop(layout.EXPERT_TASK, np.zeros((1, 0), int))[0]
        return Episode(
            row["tasks"][0],
            {camera: keep(self.frames(index, camera)) for camera in self.cameras},
            {key: values for key, values in columns.items() if key not in layout.COUNTERS},
            row.get("success"),
            {key: value for key, value in row.items() if "/" not in key and key not in layout.ROW_KEYS},
            tuple(self.tasks[slot] if slot >= 0 else "" for slot in slots),
        )

    def fingerprint(self, index: int) -> str:
        """Tells episodes apart, and stays the same when the dataset is moved or added to."""
        sizes = [file.exists() and file.stat().st_size for file in self._files(index)[1:]]
        return f"{zlib.crc32(repr((sorted(self.episodes[index].items()), sizes)).encode()):08x}"

    def mark(self, index: int) -> int:
        """Changes when one of the episode's files does."""
        return zlib.crc32(repr([file.exists() and file.stat().st_mtime_ns for file in self._files(index)]).encode())

    def _rows(self, index: int, keys: Sequence[str]) -> pa.Table:
        row, path = self.episodes[index], self._file(index)
        table = _read_table(path, [*keys, "episode_index"])
        table = table.filter(table["episode_index"].to_numpy() == row["episode_index"])
        if len(table) != row["length"]:
            raise ConfigError(f"{path}: holds {len(table)} frames of episode {index}, not {row['length']}")
        return table

    def _files(self, index: int) -> list[Path]:
        return list(dict.fromkeys(self._file(index, key) for key in ("", *self.cameras.values())))

    def _file(self, index: int, key: str = "") -> Path:
        row, filmed = self.episodes[index], bool(key) and self.features[key]["dtype"] == "video"
        prefix, pattern = (f"videos/{key}", "video_path") if filmed else ("data", "data_path")
        try:
            if self._older:
                place = {
                    "episode_index": (own := row["episode_index"]),
                    "episode_chunk": own // self.info["chunks_size"],
                }
            else:
                place = {name: row[f"{prefix}/{name}"] for name in ("chunk_index", "file_index")}
            name = self.info[pattern].format(video_key=key, **place)
        except (KeyError, AttributeError, IndexError, ValueError) as error:
            raise ConfigError(
                f"{self.root}: its meta folder gives no {pattern} for episode {index}: {error!r}"
            ) from None
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise ConfigError(f"{self.root}: {layout.INFO} names {name!r}, which is outside the dataset")
        return self.root / name

    def _lines(self, name: str, order: str) -> list[dict[str, Any]]:
        lines = read_limited(self.root / "meta" / name, MAX_LISTING_BYTES).splitlines()
        return sorted((json.loads(line) for line in lines if line.strip()), key=lambda row: row[order])

    def _read_tasks(self) -> list[str]:
        if self._older:
            return [row["task"] for row in self._lines("tasks.jsonl", "task_index")]
        table = _read_table(self.root / layout.TASKS).sort_by("task_index")
        return list(table[next(name for name in table.column_names if name != "task_index")].to_pylist())

    def _read_episodes(self) -> list[dict[str, Any]]:
        """Rows past the declared total are of an episode whose writing was interrupted."""
        if self._older:
            return self._lines("episodes.jsonl", "episode_index")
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


def _decoded(content: bytes | None, path: Path) -> Rgb:
    if not content or (pixels := cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR)) is None:
        raise ConfigError(f"{path}: holds an image that cannot be read")
    return np.ascontiguousarray(pixels[..., ::-1], np.uint8)


def _array(column: pa.Array) -> NDArray[Any]:
    while hasattr(column, "flatten"):
        column = column.flatten()
    return np.asarray(column.to_numpy(zero_copy_only=False))
