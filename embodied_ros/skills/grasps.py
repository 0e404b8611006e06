"""Where the gripper goes to take an object from above, and to set it down. Poses are in the base frame."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from embodied_ros.description.robot import Arm, Axis, Gripper
from embodied_ros.description.world import Item, Surface, World
from embodied_ros.errors import unknown
from embodied_ros.motion.kinematics import Array, Kinematics
from embodied_ros.skills.body import SkillCode, SkillError
from embodied_ros.skills.moves import at_height

CLEARANCE_M = 0.05
"""Between whatever the gripper carries and the tallest object under its way."""
RELEASE_M = 0.004
"""An object is let go this far above the surface."""
_FINGER_M = 0.015
_NEARBY_M = 0.8
_DOWN = np.array([0.0, 0.0, -1.0])


@dataclass(frozen=True)
class Reach:
    """A pose for the tip, and a height at which it can travel there."""

    goal: pin.SE3
    clear_z_m: float


class Grasps:
    """Its methods raise SkillError with the reason when there is no way."""

    def __init__(self, arm: Arm, gripper: Gripper, kinematics: Kinematics, world: World) -> None:
        self._workspace = arm.workspace
        self._gripper = gripper
        self._world = world
        self._kinematics = kinematics
        self._stowed = kinematics.posture(kinematics.vector(arm.stow, "arm.stow"))
        approach, closing = _unit(gripper.approach_axis), _unit(gripper.closing_axis)
        self._tip_axes = np.column_stack([approach, closing, np.cross(approach, closing)])
        x, y, _ = self._stowed.tip.rotation @ closing
        self._stowed_closing_rad = math.atan2(y, x)

    def size_m(self, name: str) -> Array:
        if name not in self._world.objects:
            raise SkillError(SkillCode.INVALID_GOAL, unknown("object", name, self._world.objects))
        if (size_m := self._world.objects[name].size_m) is None:
            raise SkillError(SkillCode.INVALID_GOAL, f"the world file gives {name!r} no size_m")
        return np.array(size_m)

    def to_pick(self, name: str, seen: Mapping[str, pin.SE3]) -> Reach:
        size_m = self.size_m(name)
        if name not in seen:
            raise SkillError(SkillCode.FAILED, f"the {name} is not in sight")
        pose = seen[name]
        height_m, width_m, closing_rad = _as_it_lies(self._world.objects[name], pose.rotation)
        if width_m >= self._gripper.width_m:
            raise SkillError(SkillCode.FAILED, f"the {name} is {width_m:g} m wide, too wide for the gripper")
        depth_m = self._depth_m(height_m)
        position = pose.translation + np.array([0, 0, height_m / 2 - depth_m])
        clear_z_m = self._clear_z_m(position, size_m[2] - depth_m, seen)
        if reach := self._first_reachable(self._poses(position, closing_rad), clear_z_m):
            return reach
        raise SkillError(SkillCode.FAILED, f"the {name} is out of reach")

    def to_place(self, name: str, surface: Surface, parked: pin.SE3, seen: Mapping[str, pin.SE3]) -> Reach:
        """`parked` is where the base should be standing, relative to where it is."""
        size_m = self.size_m(name)
        below_m = size_m[2] - self._depth_m(size_m[2])
        others = {other: pose for other, pose in seen.items() if other != name}
        ahead, left = (
            np.linspace(low, high, 2 + int((high - low) / 0.02)) for low, high in (surface.ahead_m, surface.left_m)
        )
        spots = np.array([(x, y, surface.height_m + below_m + RELEASE_M) for x in ahead for y in left])
        # Near the front and the middle, but in from the edge by as much as parking may be off.
        order = np.argsort(np.linalg.norm(spots[:, :2] - (min(ahead[0] + 0.06, ahead[-1]), left.mean()), axis=1))
        spots = spots[order] @ parked.rotation.T + parked.translation
        for other, pose in others.items():
            fingers_m = self._gripper.width_m / 2 + _FINGER_M
            own_m, its_m = self._radius_m(name), self._radius_m(other)
            # There must be room for the open fingers around either of the two.
            apart_m = max(max(own_m, fingers_m) + its_m, own_m + fingers_m) + 0.015
            spots = spots[np.linalg.norm(spots[:, :2] - pose.translation[:2], axis=1) > apart_m]
        if not len(spots):
            raise SkillError(SkillCode.FAILED, f"there is no free spot for the {name}")
        clear_z_m = self._clear_z_m(spots[0], below_m, others)
        tries = spots[:: 1 + len(spots) // 8]
        if reach := self._first_reachable((next(self._poses(spot, None)) for spot in tries), clear_z_m):
            return reach
        raise SkillError(SkillCode.FAILED, f"no free spot for the {name} is within reach")

    def _depth_m(self, height_m: float) -> float:
        """How far below an object's top it is held."""
        return min(self._gripper.depth_m, max(height_m - 0.016, 0.3 * height_m), 0.6 * height_m)

    def _radius_m(self, name: str) -> float:
        item = self._world.objects.get(name)
        if item is None or item.size_m is None:
            return 0.1
        return (math.hypot(*item.size_m[:2]) if item.shape == "box" else item.size_m[0]) / 2

    def _clear_z_m(self, position: Array, below_m: float, seen: Mapping[str, pin.SE3]) -> float:
        tops_m = [
            pose.translation[2] + max(item.size_m) / 2
            for name, pose in seen.items()
            if math.dist(pose.translation[:2], position[:2]) < _NEARBY_M
            and (item := self._world.objects.get(name))
            and item.size_m
        ]
        return float(max([position[2], *tops_m]) + below_m + CLEARANCE_M)

    def _poses(self, position: Array, closing_rad: float | None) -> Iterator[pin.SE3]:
        """Tip poses that point down at `position`, those nearest the arm's natural turn first."""
        natural_rad = self._stowed_closing_rad
        if closing_rad is None:
            turns_rad = [0.0, math.pi / 2, -math.pi / 2]
        else:
            nearest_rad = math.remainder(closing_rad - natural_rad, math.pi)
            turns_rad = [nearest_rad, nearest_rad - math.copysign(math.pi, nearest_rad)]
        for turn_rad in turns_rad:
            closing = np.array([math.cos(natural_rad + turn_rad), math.sin(natural_rad + turn_rad), 0.0])
            yield pin.SE3(np.column_stack([_DOWN, closing, np.cross(_DOWN, closing)]) @ self._tip_axes.T, position)

    def _first_reachable(self, goals: Iterable[pin.SE3], clear_z_m: float) -> Reach | None:
        for goal in goals:
            above = at_height(goal, clear_z_m)
            if (goal.translation < self._workspace.min_m).any() or (above.translation > self._workspace.max_m).any():
                continue
            if (hovering := self._kinematics.solve(self._stowed, above)) and self._kinematics.solve(hovering, goal):
                return Reach(goal, clear_z_m)
        return None


def _unit(axis: Axis) -> Array:
    return np.eye(3)["xyz".index(axis[-1])] * (-1 if axis.startswith("-") else 1)


def _as_it_lies(item: Item, rotation: Array) -> tuple[float, float, float | None]:
    """An object's height, its least width, and the direction of that width, or None if any direction will do."""
    assert item.size_m is not None
    up = int(np.abs(rotation[2]).argmax())
    if item.shape == "sphere" or (item.shape == "cylinder" and up == 2):
        return item.size_m[2], item.size_m[0], None
    if item.shape == "cylinder":
        return item.size_m[0], item.size_m[0], math.atan2(rotation[1, 2], rotation[0, 2]) + math.pi / 2
    across = min((axis for axis in range(3) if axis != up), key=item.size_m.__getitem__)
    return item.size_m[up], item.size_m[across], math.atan2(rotation[1, across], rotation[0, across])
