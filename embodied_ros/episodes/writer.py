"""Writes a dataset that is whole after every episode. `info.json` is replaced last, and says what counts."""

import fcntl
import io
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from embodied_ros.episodes import layout
from embodied_ros.episodes.dataset import Dataset
from embodied_ros.episodes.layout import Episode, Recording
from embodied_ros.errors import ConfigError
from embodied_ros.files import write_atomically
from embodied_ros.videos import encoded

EPISODES_PER_FILE = 200
QUANTILES = (1, 10, 50, 90, 99)
_PIXEL_FORMAT = "yuv444p"
"""Colour at full resolution, because a marking may be three pixels wide."""
_TASKS_AS_INDEX = {
    "index_columns": ["task"],
    "column_indexes": [],
    "columns": [
        {"name": name, "field_name": name, "pandas_type": kind, "numpy_type": numpy, "metadata": None}
        for name, kind, numpy in (("task_index", "int64", "int64"), ("task", "unicode", "object"))
    ],
}
"""LeRobot reads the tasks with pandas, and expects their text to be the index."""


class DatasetWriter:
    """Adds to the dataset in `root`, or starts one. `names` gives the parts of features, such as the action's."""

    def __init__(
        self, root: Path, fps: int, recording: Recording | None, names: Mapping[str, Sequence[str] | None]
    ) -> None:
        self._root, self._fps, self._recording, self._names = root, fps, recording, names
        self._info: dict[str, Any] = {}
        self._stats: dict[str, dict[str, Any]] = {}
        self._tasks: dict[str, int] = {}
        self.episodes: list[dict[str, Any]] = []
        """The rows of those that are stored."""
        root.mkdir(parents=True, exist_ok=True)
        self._lock = os.open(root, os.O_RDONLY)
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self._open()
        except BaseException as error:
            os.close(self._lock)
            if isinstance(error, BlockingIOError):
                raise ConfigError(f"{root}: another process is writing this dataset") from None
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._lock)

    def _open(self) -> None:
        root = self._root
        if not (root / layout.INFO).exists():
            if any(root.iterdir()) and not (root / layout.RECORDING).exists():
                raise ConfigError(f"{root}: the folder is not empty, and holds no dataset to add to")
            write_atomically(
                root / layout.RECORDING, self._recording.model_dump_json(indent=2) if self._recording else "null"
            )
            return
        stored = Dataset(root)
        if not (root / layout.RECORDING).exists() or (stored.recording, stored.fps) != (self._recording, self._fps):
            raise ConfigError(f"{root}: the dataset is of another robot, rate or recorder; record into a new folder")
        self._info, self.episodes = stored.info, list(stored.episodes)
        self._tasks = {text: index for index, text in enumerate(stored.tasks)}
        self._stats = json.loads((root / layout.STATS).read_bytes())

    def add(self, episode: Episode) -> None:
        index, first = len(self.episodes), self._info.get("total_frames", 0)
        frames = np.arange(length := len(next(iter((episode.columns | episode.images).values()))))
        tasks = self._tasks.copy()
        own, *slots = (
            tasks.setdefault(text, len(tasks)) if text else -1 for text in (episode.task, *episode.expert_tasks)
        )
        columns: dict[str, Any] = episode.columns | {
            "timestamp": (frames / self._fps).astype(np.float32),
            "frame_index": frames,
            "episode_index": np.full(length, index),
            "index": first + frames,
            "task_index": np.full(length, own),
        }
        if slots:
            columns[layout.EXPERT_TASK] = np.tile(slots, (length, 1))
        videos = {layout.CAMERA_PREFIX + camera: images for camera, images in episode.images.items()}
        features = self._features(columns, videos)

        place = _place(index)
        row = {"episode_index": index, "tasks": [episode.task], "length": length, "success": episode.success}
        row |= {"dataset_from_index": first, "dataset_to_index": first + length, **episode.notes}
        row |= _prefixed("data", place) | _prefixed("meta/episodes", _place(index // EPISODES_PER_FILE))
        for key, images in videos.items():
            write_atomically(
                self._root / layout.VIDEO_PATH.format(video_key=key, **place),
                encoded(images, self._fps, _PIXEL_FORMAT, g="2"),
            )
            row |= _prefixed(f"videos/{key}", place | {"from_timestamp": 0.0, "to_timestamp": length / self._fps})
        self._write(layout.DATA_PATH.format(**place), pa.table({key: _column(each) for key, each in columns.items()}))
        if len(tasks) > len(self._tasks):
            table = pa.table({"task_index": list(tasks.values()), "task": list(tasks)})
            self._write(layout.TASKS, table.replace_schema_metadata({"pandas": json.dumps(_TASKS_AS_INDEX)}))
        self._write_row(row)
        measured = {key: each for key, each in (columns | videos).items() if not key.startswith("expert.")}
        stats = {key: _merged(self._stats.get(key), _statistics(each)) for key, each in measured.items()}
        write_atomically(self._root / layout.STATS, json.dumps(stats))
        info = {
            "codebase_version": layout.VERSION,
            "robot_type": None,
            "total_episodes": index + 1,
            "total_frames": first + length,
            "total_tasks": len(tasks),
            "chunks_size": layout.FILES_PER_CHUNK,
            "data_files_size_in_mb": 100,
            "video_files_size_in_mb": 200,
            "fps": self._fps,
            "splits": {"train": f"0:{index + 1}"},
            "data_path": layout.DATA_PATH,
            "video_path": layout.VIDEO_PATH,
            "features": features,
        }
        write_atomically(self._root / layout.INFO, json.dumps(info, indent=2))
        self._info, self._stats, self._tasks = info, stats, tasks
        self.episodes.append(row)

    def mark(self, index: int, success: bool | None) -> None:
        self._write_row(row := self.episodes[index] | {"success": success})
        self.episodes[index] = row

    def _write_row(self, row: dict[str, Any]) -> None:
        file, within = divmod(row["episode_index"], EPISODES_PER_FILE)
        rows = self.episodes[file * EPISODES_PER_FILE : (file + 1) * EPISODES_PER_FILE]
        rows[within : within + 1] = [row]
        table = pa.Table.from_pylist(rows)
        table = table.set_column(table.column_names.index("success"), "success", table["success"].cast(pa.bool_()))
        self._write(layout.EPISODES_PATH.format(**_place(file)), table)

    def _features(self, columns: Mapping[str, NDArray[Any]], videos: Mapping[str, NDArray[Any]]) -> dict[str, Any]:
        if len({len(each) for each in (*columns.values(), *videos.values())}) > 1 or not len(columns["index"]):
            raise ConfigError("an episode needs at least one frame, and as many of each feature")
        features: dict[str, Any] = {}
        for key, each in columns.items():
            names = self._names.get(key)
            features[key] = {"dtype": each.dtype.name, "shape": [each[0].size], "names": list(names) if names else None}
        for key, each in videos.items():
            height, width, _ = each[0].shape
            video = {"height": height, "width": width, "codec": "h264", "pix_fmt": _PIXEL_FORMAT, "fps": self._fps}
            video |= {"is_depth_map": False, "channels": 3}
            features[key] = {"dtype": "video", "shape": [height, width, 3], "names": ["height", "width", "channels"]}
            features[key]["info"] = {f"video.{name}": value for name, value in video.items()} | {"has_audio": False}
        stored = self._info.get("features", features)
        if odd := sorted(key for key in stored | features if stored.get(key) != features.get(key)):
            raise ConfigError(f"{self._root}: the episode differs from those stored in {', '.join(odd)}")
        return features

    def _write(self, name: str, table: pa.Table) -> None:
        buffer = io.BytesIO()
        pq.write_table(table, buffer, compression="zstd")
        write_atomically(self._root / name, buffer.getvalue())


def _place(file: int) -> dict[str, Any]:
    return {"chunk_index": file // layout.FILES_PER_CHUNK, "file_index": file % layout.FILES_PER_CHUNK}


def _prefixed(prefix: str, values: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{prefix}/{key}": value for key, value in values.items()}


def _column(values: NDArray[Any]) -> pa.Array:
    flat = pa.array(values.ravel())
    return flat if values[0].size == 1 else pa.FixedSizeListArray.from_arrays(flat, values[0].size)


def _statistics(values: NDArray[Any]) -> dict[str, Any]:
    """Of images, by channel and from 0 to 1, over a sample of their pixels."""
    count, shape = len(values), (3, 1, 1) if values[0].ndim == 3 else (-1,)
    if values[0].ndim == 3:
        rows = np.reshape([values[index][::8, ::8] for index in range(0, count, 1 + count // 8)], (-1, 3)) / 255
    else:
        rows = values.reshape(count, -1).astype(float)
    found = {"min": rows.min(0), "max": rows.max(0), "mean": rows.mean(0), "std": rows.std(0)}
    found |= {f"q{share:02}": row for share, row in zip(QUANTILES, np.percentile(rows, QUANTILES, axis=0), strict=True)}
    return {name: value.reshape(shape) for name, value in found.items()} | {"count": np.array([count])}


def _merged(stored: Mapping[str, Any] | None, new: Mapping[str, Any]) -> dict[str, Any]:
    """Quantiles are averaged over the episodes, as LeRobot's are."""
    merged = dict(new)
    if stored:
        old = {name: np.array(value) for name, value in stored.items()}
        share = float(new["count"][0] / (old["count"][0] + new["count"][0]))
        merged = {name: (1 - share) * old[name] + share * new[name] for name in new}
        spread = share * (1 - share) * (old["mean"] - new["mean"]) ** 2
        merged["std"] = np.sqrt((1 - share) * old["std"] ** 2 + share * new["std"] ** 2 + spread)
        merged |= {"min": np.minimum(old["min"], new["min"]), "max": np.maximum(old["max"], new["max"])}
        merged["count"] = old["count"] + new["count"]
    return {name: value.tolist() for name, value in merged.items()}
