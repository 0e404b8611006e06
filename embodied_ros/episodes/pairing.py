"""Pairs cameras and joint states by their stamps, at a steady rate, in whatever order they arrive."""

import math
import statistics
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from embodied_ros.errors import EmbodiedError
from embodied_ros.pictures import Rgb

LAG_S = 2.0
"""A message may come this long after another with a later stamp."""
NEAR_S = 0.05
"""An image stands for a moment this near, or within _SHARE of its camera's own interval."""
_SHARE = 0.75
JOINTS = "joint states"

Picture = Callable[[], Rgb]
"""Only images that get paired are decoded."""


@dataclass(frozen=True)
class Frame:
    images: dict[str, Rgb]
    joints: dict[str, float]
    follows: bool
    """It is one period after the frame before. Otherwise it is the first, or there is a gap between them."""


class Pairing:
    """Calls `on_frame` for each moment that has an image from every camera, and every joint on both sides of it."""

    def __init__(
        self,
        cameras: Collection[str],
        joints: Collection[str],
        fps: int,
        max_joint_gap_s: float,
        on_frame: Callable[[Frame], None],
    ) -> None:
        self._cameras, self._joint_names, self._on_frame = cameras, joints, on_frame
        self._period_s, self._max_joint_gap_s = 1 / fps, max_joint_gap_s
        self.spans: dict[str, tuple[float, float]] = {}
        """The first and the last stamp of each stream."""
        self.trouble = ""
        """Why an image was last dropped."""
        self._begin()

    def _begin(self) -> None:
        self._origin_s: float | None = None
        self._newest_s = self._settled = self._paired = -math.inf
        self._stamps: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=16))
        self._nearest: dict[int, dict[str, tuple[float, Picture]]] = defaultdict(dict)
        self._joints: dict[str, deque[tuple[float, float]]] = {name: deque() for name in self._joint_names}

    def image(self, camera: str, stamp_s: float, picture: Picture) -> None:
        if not self._advance(camera, stamp_s):
            return
        self._origin_s = stamp_s if self._origin_s is None else self._origin_s
        position = (stamp_s - self._origin_s) / self._period_s
        for tick in {math.floor(position), math.ceil(position)}:
            if tick > self._settled and (off := abs(position - tick)) <= _SHARE:
                nearest = self._nearest[tick]
                if camera not in nearest or off < nearest[camera][0]:
                    nearest[camera] = off, picture

    def joints(self, stamp_s: float, names: Sequence[str], positions: Sequence[float]) -> None:
        """A message may hold any of them."""
        wanted = [(n, p) for n, p in zip(names, positions, strict=False) if n in self._joints and math.isfinite(p)]
        if not wanted:
            return
        self._advance(JOINTS, stamp_s)
        for name, position in wanted:
            history = self._joints[name]
            if not history or stamp_s > history[-1][0]:
                history.append((stamp_s, float(position)))
            while history[0][0] < stamp_s - 2 * LAG_S - self._max_joint_gap_s:
                history.popleft()

    def finish(self) -> bool:
        """Pair what is left. False if some stream went on well after the last frame."""
        self._settle(math.inf)
        last_s = (self._origin_s or 0.0) + self._paired * self._period_s
        return self._newest_s - last_s < 2 * self._period_s + self._max_joint_gap_s

    def unheard(self) -> list[str]:
        """The cameras and joints of which nothing came."""
        cameras = [f"camera {name!r}" for name in self._cameras if name not in self.spans]
        return cameras + [f"joint {name!r}" for name, history in self._joints.items() if not history]

    def _advance(self, stream: str, stamp_s: float) -> bool:
        """False for a stamp that is not the stream's latest, as a frozen camera repeats."""
        if self._stamps[stream] and stamp_s < self._stamps[stream][-1] - LAG_S:  # The clock was set back.
            self._settle(math.inf)
            self._begin()
        if (stamps := self._stamps[stream]) and stamp_s <= stamps[-1]:
            return False
        stamps.append(stamp_s)
        self.spans[stream] = self.spans.get(stream, (stamp_s,))[0], stamp_s
        self._newest_s = max(self._newest_s, stamp_s)
        if self._origin_s is not None:
            self._settle(math.floor((self._newest_s - LAG_S - self._origin_s) / self._period_s))
        return True

    def _settle(self, until: float) -> None:
        if until > self._settled:
            self._settled = until
            for tick in sorted(tick for tick in self._nearest if tick <= until):
                self._pair(tick, self._nearest.pop(tick))

    def _pair(self, tick: int, nearest: dict[str, tuple[float, Picture]]) -> None:
        assert self._origin_s is not None
        if not all(
            name in nearest and nearest[name][0] * self._period_s <= self._near_s(name) for name in self._cameras
        ):
            return
        joints = {name: self._at(each, self._origin_s + tick * self._period_s) for name, each in self._joints.items()}
        if any(map(math.isnan, joints.values())):
            return
        try:
            images = {name: nearest[name][1]() for name in self._cameras}
        except EmbodiedError as error:
            self.trouble = str(error)
            return
        follows, self._paired = tick == self._paired + 1, tick
        self._on_frame(Frame(images, joints, follows))

    def _near_s(self, camera: str) -> float:
        intervals_s = [later - earlier for earlier, later in pairwise(self._stamps[camera])]
        return max(NEAR_S, _SHARE * statistics.median(intervals_s or [0.0]))

    def _at(self, history: deque[tuple[float, float]], time_s: float) -> float:
        after = bisect_left(history, (time_s - 1e-6,))
        if after < len(history) and history[after][0] < time_s + 1e-6:
            return history[after][1]
        if not 0 < after < len(history) or history[after][0] - history[after - 1][0] > self._max_joint_gap_s:
            return math.nan
        (start_s, start), (end_s, end) = history[after - 1], history[after]
        # A continuous joint that is reported within one turn jumps by a whole one.
        return start + math.remainder(end - start, math.tau) * (time_s - start_s) / (end_s - start_s)
