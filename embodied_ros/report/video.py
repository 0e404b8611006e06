"""Several cameras as one video, encoded as the frames arrive."""

import io
from collections.abc import Sequence
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

RATE_HZ = 10
MAX_FRAMES = 20 * 60 * RATE_HZ
"""A longer run keeps its first 20 minutes."""
_TILES = ((0, 0, 640, 480), (640, 0, 320, 240), (640, 240, 320, 240))
"""Left, top, width and height, for up to three cameras."""


class Video:
    def __init__(self) -> None:
        self.frames = 0
        self._buffer = io.BytesIO()
        self._container: Any = av.open(self._buffer, "w", format="mp4")
        self._stream = self._container.add_stream("h264", RATE_HZ, {"preset": "veryfast", "crf": "26", "threads": "1"})
        self._stream.width, self._stream.height = 960, 480

    def add(self, images: Sequence[NDArray[np.uint8]]) -> None:
        """RGB images of any size. The first is shown large."""
        if self.frames >= MAX_FRAMES:
            return
        canvas = np.zeros((480, 960, 3), np.uint8)
        for image, (left, top, width, height) in zip(images, _TILES, strict=False):
            scale = min(width / image.shape[1], height / image.shape[0])
            width, height = (max(1, int(side * scale)) for side in image.shape[1::-1])
            frame = av.VideoFrame.from_ndarray(image, "rgb24").reformat(width, height)
            canvas[top : top + height, left : left + width] = frame.to_ndarray()
        self._container.mux(self._stream.encode(av.VideoFrame.from_ndarray(canvas, "rgb24")))
        self.frames += 1

    def finish(self) -> bytes:
        """The MP4 file; empty if no frame came."""
        if self.frames:
            self._container.mux(self._stream.encode())
        self._container.close()
        return self._buffer.getvalue() if self.frames else b""
