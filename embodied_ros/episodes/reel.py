"""Images that wait on disk, so that an episode's length costs no memory."""

import os
import tempfile
import weakref
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from embodied_ros.pictures import Rgb


class Reel:
    """Of equal images. Its file has no name, so a killed process leaves nothing behind."""

    def __init__(self, folder: Path, images: Iterable[Rgb] = ()) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._shape: tuple[int, ...] = ()
        self._count = 0
        for image in images:
            self.append(image)

    def append(self, image: Rgb) -> None:
        content = image.tobytes()
        if os.pwrite(self._file.fileno(), content, self._count * len(content)) < len(content):
            raise OSError("no space left on the dataset's disk")
        self._shape, self._count = image.shape, self._count + 1

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> Rgb:
        size, index = int(np.prod(self._shape)), range(self._count)[index]
        return np.frombuffer(os.pread(self._file.fileno(), size, index * size), np.uint8).reshape(self._shape)


class Excerpt:
    """Some frames of a reel."""

    def __init__(self, reel: Reel, frames: range) -> None:
        self._reel, self._frames = reel, frames

    def __len__(self) -> int:
        return len(self._frames)

    def __getitem__(self, index: int) -> Rgb:
        return self._reel[self._frames[index]]
