"""The cameras' recent past, in bounded memory."""

import threading
from bisect import bisect_left
from collections import deque
from typing import Any

import cv2
import numpy as np

from embodied_ros.errors import EmbodiedError
from embodied_ros.pictures import SHARP_JPEG, Rgb
from embodied_ros.value.clips import spread


class NoFrames(EmbodiedError):
    """The frames at hand do not cover an attempt."""


class FrameMemory:
    """Frames are kept as JPEG, and the oldest go first. Any thread may use it."""

    def __init__(self, max_bytes: int, max_gap_s: float) -> None:
        self._max_bytes, self._max_gap_s, self._bytes = max_bytes, max_gap_s, 0
        self._frames: deque[tuple[float, Any]] = deque()
        self._lock = threading.Lock()

    @property
    def latest_s(self) -> float:
        with self._lock:
            return self._frames[-1][0] if self._frames else -np.inf

    def add(self, stamp_s: float, frame: Rgb) -> None:
        content = cv2.imencode(".jpg", frame, SHARP_JPEG)[1]
        with self._lock:
            if self._frames and stamp_s < self._frames[-1][0]:  # The clock was set back, so older stamps mean nothing.
                self._frames.clear()
                self._bytes = 0
            self._frames.append((stamp_s, content))
            self._bytes += len(content)
            while self._bytes > self._max_bytes:
                self._bytes -= len(self._frames.popleft()[1])

    def between(self, start_s: float, end_s: float, count: int) -> list[Rgb]:
        """From the last frame before `start_s` to the first one from `end_s` on."""
        with self._lock:
            frames = list(self._frames)
        stamps = [stamp_s for stamp_s, _ in frames]
        first, last = max(0, bisect_left(stamps, start_s) - 1), bisect_left(stamps, end_s)
        if last == len(frames) or stamps[last] > end_s + self._max_gap_s:
            raise NoFrames("no frame was taken just after the attempt ended")
        if abs(stamps[first] - start_s) > self._max_gap_s:
            raise NoFrames("no frame from the start of the attempt is remembered")
        span = frames[first : last + 1]
        return [
            np.asarray(cv2.imdecode(span[index][1], cv2.IMREAD_COLOR), np.uint8) for index in spread(len(span), count)
        ]
