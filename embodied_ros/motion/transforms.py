"""The latest transform between any two frames of a TF tree."""

import dataclasses

import pinocchio as pin

from embodied_ros.motion.commands import Fault, GateError, Now
from embodied_ros.motion.senses import check_fresh

MAX_FRAMES = 10_000
_POSTDATED_S = 2.0
"""Localisers stamp their transform ahead, by their `transform_tolerance`."""


class TransformTree:
    """One thread may update it while another reads."""

    def __init__(self, max_age_s: float) -> None:
        self._max_age_s = max_age_s
        self._edges: dict[str, tuple[str, pin.SE3, Now | None]] = {}

    def update(self, parent: str, child: str, pose: pin.SE3, stamps: Now | None) -> None:
        """`stamps` is None for a static transform."""
        if len(self._edges) < MAX_FRAMES or child in self._edges:
            self._edges[child.lstrip("/")] = parent.lstrip("/"), pose, stamps

    def pose(self, frame: str, reference: str, now: Now) -> pin.SE3:
        """Of `frame` in `reference`. Raises if no chain joins them, or if a link of it is stale."""
        up, down = self._ancestry(frame), self._ancestry(reference)
        if (common := next((name for name in up if name in down), None)) is None:
            raise GateError(Fault.STALE_DATA, f"TF has no transform from {reference!r} to {frame!r}")
        return self._chain(down[: down.index(common)], now).actInv(self._chain(up[: up.index(common)], now))

    def _ancestry(self, frame: str) -> list[str]:
        frames = [frame.lstrip("/")]
        while (edge := self._edges.get(frames[-1])) and edge[0] not in frames:
            frames.append(edge[0])
        return frames

    def _chain(self, frames: list[str], now: Now) -> pin.SE3:
        total = pin.SE3.Identity()
        for child in frames:
            parent, pose, stamps = self._edges[child]
            if stamps is not None:
                if 0 < stamps.ros_s - now.ros_s < _POSTDATED_S:
                    stamps = dataclasses.replace(stamps, ros_s=now.ros_s)
                check_fresh(f"the transform from {parent!r} to {child!r}", stamps, now, self._max_age_s)
            total = pose * total
        return total
