"""Random access to a dataset's frames at a model's size.

Video is cheap to decode only in order. So each episode is decoded once, into a cache of JPEG images and rows on disk.
"""

import fcntl
import hashlib
import json
import os
import shutil
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from embodied_ros.episodes.dataset import NUMBERS, Dataset
from embodied_ros.errors import ConfigError
from embodied_ros.files import cache_home, write_atomically
from embodied_ros.pictures import SHARP_JPEG, resized


class Frames:
    def __init__(self, dataset: Dataset, cameras: Sequence[str], size_px: tuple[int, int]) -> None:
        if not dataset.episodes:
            raise ConfigError(f"{dataset.root}: the dataset has no episodes")
        self.dataset, self._cameras, self._size_px = dataset, cameras, size_px
        self.starts = np.cumsum([0, *(row["length"] for row in dataset.episodes)])
        """Each episode's first row, and last the number of rows."""
        features = {key: each for key, each in dataset.features.items() if each["dtype"].startswith(NUMBERS)}
        self._keys = list(features)
        fields = [(key, np.float32, (int(np.prod(each["shape"])),)) for key, each in features.items()]
        self._row = np.dtype([*fields, ("offsets", np.int64, (len(cameras) + 1,))])
        source = str(dataset.root.resolve())
        folder = cache_home() / "frames" / hashlib.sha256(repr((source, cameras, size_px)).encode()).hexdigest()[:16]
        folder.mkdir(parents=True, exist_ok=True)
        _forget_deleted(folder.parent)
        with (folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self._fill(folder, source)
            self.rows: NDArray[Any] = np.memmap(folder / "rows", self._row, "r", shape=int(self.starts[-1]))
            """Every numeric feature of each frame."""
            self._images = os.open(folder / "images", os.O_RDONLY)
        weakref.finalize(self, os.close, self._images)

    def images(self, row: int) -> list[NDArray[np.uint8]]:
        offsets = self.rows[row]["offsets"].tolist()
        content = np.frombuffer(os.pread(self._images, offsets[-1] - offsets[0], offsets[0]), np.uint8)
        parts = np.split(content, [offset - offsets[0] for offset in offsets[1:-1]])
        return [np.asarray(cv2.imdecode(part, cv2.IMREAD_COLOR), np.uint8) for part in parts]

    def _fill(self, folder: Path, source: str) -> None:
        """Only episodes that are new to the cache are decoded."""
        index, dataset = folder / "index.json", self.dataset
        marks = [dataset.mark(episode) for episode in range(len(dataset.episodes))]
        stored = json.loads(index.read_bytes()) if index.exists() else {}
        kept = stored.get("marks", [])
        if stored.get("row") != str(self._row) or kept[: len(marks)] != marks[: len(kept)]:
            kept = []
            for name in ("index.json", "rows", "images"):  # Whoever is reading them keeps the old ones.
                (folder / name).unlink(missing_ok=True)
        if len(kept) >= len(marks):
            return
        with (folder / "rows").open("ab") as rows, (folder / "images").open("ab") as images:
            rows.truncate(int(self.starts[len(kept)]) * self._row.itemsize)
            for episode in tqdm(range(len(kept), len(marks)), "decoding", unit=" episodes", disable=None, leave=False):
                table = np.zeros(dataset.episodes[episode]["length"], self._row)
                for key, values in dataset.columns(episode, self._keys).items():
                    table[key] = values
                streams = [dataset.frames(episode, camera) for camera in self._cameras]
                for offsets, *pictures in zip(table["offsets"], *streams, strict=True):
                    start = images.tell()
                    sizes = [
                        images.write(cv2.imencode(".jpg", resized(each, self._size_px), SHARP_JPEG)[1].data)
                        for each in pictures
                    ]
                    offsets[:] = np.cumsum([start, *sizes])
                rows.write(table.tobytes())
        write_atomically(index, json.dumps({"source": source, "row": str(self._row), "marks": marks}))


def _forget_deleted(caches: Path) -> None:
    for index in caches.glob("*/index.json"):
        if not Path(json.loads(index.read_bytes())["source"]).exists():
            shutil.rmtree(index.parent, ignore_errors=True)
