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
        self.natural_rad = self.heading_rad(self._stowed.tip)

    def size_m(self, name: str) -> Array:
        if name not in self._world.objects:
            raise SkillError(SkillCode.INVALID_GOAL, unknown("object", name, self._world.objects))
        if (size_m := self._world.objects[name].size_m) is None:
            raise SkillError(SkillCode.INVALID_GOAL, f"the world file gives {name!r} no size_m")
        return np.array(size_m)

    def hold(self, name: str, pose: pin.SE3) -> tuple[Array, float | None, float]:
        """Where the tip holds an object, the heading of the fingers' closing if it matters, and the object's top."""
        self.size_m(name)
        height_m, width_m, closing_rad = _as_it_lies(self._world.objects[name], pose.rotation)
        if width_m >= self._gripper.width_m:
            raise SkillError(SkillCode.FAILED, f"the {name} is {width_m:g} m wide, too wide for the gripper")
        top = pose.translation + np.array([0, 0, height_m / 2])
        return top + self._depth_m(height_m) * _DOWN, closing_rad, float(top[2])

    def to_pick(self, name: str, seen: Mapping[str, pin.SE3]) -> Reach:
        size_m = self.size_m(name)
        if name not in seen:
            raise SkillError(SkillCode.FAILED, f"the {name} is not in sight")
        position, closing_rad, top_m = self.hold(name, seen[name])
        clear_z_m = self._clear_z_m(position, size_m[2] - (top_m - position[2]), seen)
        if reach := self._first_reachable(self._poses(position, closing_rad), clear_z_m):
            return reach
        raise SkillError(SkillCode.FAILED, f"the {name} is out of reach")

    def spots(self, name: str, surface: Surface, parked: pin.SE3, seen: Mapping[str, pin.SE3]) -> tuple[Array, Array]:
        """Points on the surface, the handiest first, and the room that the object would have to spare at each.

        `parked` is where the base should be standing, relative to where it is.
        """
        ahead, left = (
            np.linspace(low, high, 2 + int((high - low) / 0.02)) for low, high in (surface.ahead_m, surface.left_m)
        )
        spots = np.stack(np.meshgrid(ahead, left, [surface.height_m], indexing="ij"), axis=-1).reshape(-1, 3)
        # Near the front and the middle, but in from the edge by as much as parking may be off.
        order = np.argsort(np.linalg.norm(spots[:, :2] - (min(ahead[0] + 0.06, ahead[-1]), left.mean()), axis=1))
        spots = spots[order] @ parked.rotation.T + parked.translation
        room_m, fingers_m = np.full(len(spots), np.inf), self._gripper.width_m / 2 + _FINGER_M
        for other in seen.keys() - {name}:
            own_m, its_m = self._radius_m(name), self._radius_m(other)
            # There must be room for the open fingers around either of the two.
            apart_m = max(max(own_m, fingers_m) + its_m, own_m + fingers_m) + 0.015
            room_m = np.minimum(room_m, np.linalg.norm(spots[:, :2] - seen[other].translation[:2], axis=1) - apart_m)
        return spots, room_m

    def to_place(self, name: str, surface: Surface, parked: pin.SE3, seen: Mapping[str, pin.SE3]) -> Reach:
        size_m = self.size_m(name)
        below_m = size_m[2] - self._depth_m(size_m[2])
        spots, room_m = self.spots(name, surface, parked, seen)
        if not len(spots := spots[room_m > 0] - (below_m + RELEASE_M) * _DOWN):
            raise SkillError(SkillCode.FAILED, f"there is no free spot for the {name}")
        clear_z_m = self._clear_z_m(spots[0], below_m, {other: seen[other] for other in seen.keys() - {name}})
        tries = spots[:: 1 + len(spots) // 8]
        if reach := self._first_reachable((next(self._poses(spot, None)) for spot in tries), clear_z_m):
            return reach
        raise SkillError(SkillCode.FAILED, f"no free spot for the {name} is within reach")

    def heading_rad(self, tip: pin.SE3) -> float:
        """Of the axis along which the fingers close."""
        x, y, _ = tip.rotation @ self._tip_axes[:, 1]
        return math.atan2(y, x)

    def pointing_down(self, position: Array, heading_rad: float) -> pin.SE3:
        x, y = math.cos(heading_rad), math.sin(heading_rad)
        return pin.SE3(np.array([[0, x, y], [0, y, -x], [-1, 0, 0]]) @ self._tip_axes.T, position)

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
        if closing_rad is None:
            turns_rad = [0.0, math.pi / 2, -math.pi / 2]
        else:
            nearest_rad = math.remainder(closing_rad - self.natural_rad, math.pi)
            turns_rad = [nearest_rad, nearest_rad - math.copysign(math.pi, nearest_rad)]
        for turn_rad in turns_rad:
            yield self.pointing_down(position, self.natural_rad + turn_rad)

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
