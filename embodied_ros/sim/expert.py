"""The demonstrator that policies learn from. It reads ground truth, and remembers nothing.

Its advice depends on the present state alone, so it is right wherever noise or a policy has taken the arm, and it can
advise on every object in a frame. It is also smooth in that state, which makes it easy to imitate.
"""

import math
from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from embodied_ros.motion.kinematics import Array, displaced, rotation_between
from embodied_ros.motion.planar import Pose2
from embodied_ros.policy.contract import (
    ACTION_NAMES,
    GRIPPER,
    ROTATION,
    TERMINATE,
    TRANSLATION,
    tool_deltas,
)
from embodied_ros.sim.trials import Trial
from embodied_ros.skills.grasps import Grasps

CONTRACT = tool_deltas(0.2)
HORIZON = 4
_FUNNEL_M = (0.011, 0.022, 0.035, 0.15)
"""How far aside the tip may be at the goal, just over the object, over all objects, and at its travelling height."""
_METRES_PER_RAD = 0.06
"""A turn that is still to be made counts as being this far aside."""
_MOST_TURN_RAD = 2.0
_ARRIVED_M = 0.008
_ROOM_M = 0.012
"""A spot to move to has this much more room than one to stay over, so that the choice does not flicker."""


@dataclass(frozen=True)
class Goal:
    """In the base frame."""

    position: Array
    heading_rad: float | None
    """Of the fingers' closing axis, or None if any will do."""
    over_z_m: float
    """At this height the tip clears the object, or what it carries clears the surface."""
    clear_z_m: float
    """And at this one, every object."""
    mark: Array
    """The point to look at."""


@dataclass(frozen=True)
class Hand:
    tip: pin.SE3
    closure: float
    contact: bool


class Expert:
    def __init__(self, trial: Trial) -> None:
        robot, world = trial.stage.robot, trial.stage.world
        assert robot.gripper
        self._trial = trial
        self.grasps = Grasps(robot.arm, robot.gripper, trial.stage.kinematics, world)
        limits = robot.arm.limits
        self.step_m = min(0.75 * limits.tip_speed_m_s * CONTRACT.period_s, 0.6 * limits.step_m)
        self.step_rad = min(0.8 * limits.tip_turn_rad_s * CONTRACT.period_s, 0.6 * limits.step_rad)
        self._tallest_m = max(self.grasps.size_m(name)[2] for name in world.objects)
        self._highest_m = robot.arm.workspace.max_m[2] - 0.05

    def to_pick(self, name: str, pose: pin.SE3) -> Goal:
        position, heading_rad, top_m = self.grasps.hold(name, pose)
        return Goal(position, heading_rad, top_m + 0.03, self.clear_z_m(), np.array([*position[:2], top_m]))

    def to_place(self, name: str, tip: pin.SE3, seen: dict[str, pin.SE3]) -> Goal | None:
        """The free spot nearest the tip; None if there is none."""
        place = self._trial.world.places[self._trial.place]
        assert place.surface
        parked = self._trial.body.base_pose().in_space().actInv(Pose2(*place.pose).in_space())
        spots, room_m = self.grasps.spots(name, place.surface, parked, seen)
        away_m = np.linalg.norm(spots[:, :2] - tip.translation[:2], axis=1)
        wanted_m = min(_ROOM_M, room_m.max())
        if wanted_m < -2 * _ROOM_M:
            return None
        spot = spots[np.where(room_m >= wanted_m, away_m, np.inf).argmin()]
        if away_m.min() < 0.02 and room_m[away_m.argmin()] >= wanted_m - _ROOM_M:
            spot = tip.translation
        below_m = tip.translation[2] - seen[name].translation[2] + self.grasps.size_m(name)[2] / 2
        z_m = place.surface.height_m + below_m + 0.005
        mark = np.array([*spot[:2], place.surface.height_m])
        return Goal(np.array([*spot[:2], z_m]), None, z_m + 0.08, self.clear_z_m() + below_m, mark)

    def advise(self, hand: Hand, goal: Goal, placing: bool) -> Array:
        """The next HORIZON actions, if each were carried out exactly."""
        actions = np.zeros((HORIZON, len(ACTION_NAMES)))
        for action in actions:
            move, turn_rad, action[GRIPPER], action[TERMINATE] = (self._place if placing else self._pick)(hand, goal)
            tip = hand.tip
            upright = self.grasps.pointing_down(tip.translation, self.grasps.heading_rad(tip) + turn_rad)
            turn = rotation_between(tip, upright)
            action[TRANSLATION], action[ROTATION] = move @ tip.rotation, turn @ tip.rotation
            # The fingers are taken to need the rest of the chunk: only the next image can tell how they ended.
            closure = 0.5 if abs(action[GRIPPER] - hand.closure) > 0.9 else hand.closure
            hand = Hand(displaced(tip, move, turn), closure, hand.contact and bool(action[GRIPPER]))
        return actions

    def target(self, tip: pin.SE3, goal: Goal) -> Array:
        turn_rad = 2 * self._turn_rad(tip, goal)
        heading = (0.0, 0.0) if goal.heading_rad is None else (math.sin(turn_rad), math.cos(turn_rad))
        return np.array([*tip.actInv(goal.position), *heading])

    def _pick(self, hand: Hand, goal: Goal) -> tuple[Array, float, float, bool]:
        z_m = hand.tip.translation[2]
        if hand.contact:
            return self._rise(z_m, goal.clear_z_m + 0.09), 0.0, 1.0, z_m > goal.clear_z_m + 0.04
        move, turn_rad, aside_m = self._approach(hand.tip, goal, descend=hand.closure < 0.1)
        above_m = z_m - goal.position[2]
        if 0.1 <= hand.closure < 0.9 and aside_m < _FUNNEL_M[2] and above_m < 2.5 * _ARRIVED_M:
            return np.zeros(3), 0.0, 1.0, False
        arrived = hand.closure < 0.1 and aside_m < _FUNNEL_M[0] + 0.002 and above_m < _ARRIVED_M
        return move, turn_rad, float(arrived), False

    def _place(self, hand: Hand, goal: Goal) -> tuple[Array, float, float, bool]:
        z_m, clear_z_m = hand.tip.translation[2], self.clear_z_m()
        if hand.contact:
            if z_m < goal.position[2] + _ARRIVED_M:
                return np.zeros(3), 0.0, 0.0, False
            return *self._approach(hand.tip, goal, descend=True)[:2], 1.0, False
        if hand.closure > 0.1:
            return np.zeros(3), 0.0, 0.0, False
        return self._rise(z_m, clear_z_m + 0.06), 0.0, 0.0, z_m > clear_z_m + 0.01

    def _approach(self, tip: pin.SE3, goal: Goal, descend: bool) -> tuple[Array, float, float]:
        """Down a funnel: the better the tip is lined up, the lower it may be."""
        x, y, _ = goal.position - tip.translation
        z_m, distance_m, turn_rad = tip.translation[2], math.hypot(x, y), self._turn_rad(tip, goal)
        aside_m = max(distance_m, abs(turn_rad) * _METRES_PER_RAD)
        heights_m = (goal.position[2], goal.over_z_m, max(goal.over_z_m, goal.clear_z_m), self.clear_z_m() + 0.12)
        floor_m = float(np.interp(aside_m, _FUNNEL_M, np.maximum.accumulate(heights_m)))
        floor_m = min(self._highest_m, floor_m if descend else max(floor_m, goal.over_z_m))
        # Among the objects, the tip goes sideways only close to its goal.
        free = 1.0 if distance_m < _FUNNEL_M[2] else min(1.0, max(0.0, (z_m - goal.clear_z_m + 0.03) / 0.02))
        share = free / max(1.0, distance_m / self.step_m)
        move = np.array([share * x, share * y, min(max(floor_m - z_m, -0.8 * self.step_m), 0.8 * self.step_m)])
        return move, free * min(max(turn_rad, -self.step_rad), self.step_rad), aside_m

    def _rise(self, z_m: float, to_m: float) -> Array:
        return np.array([0.0, 0.0, min(max(to_m - z_m, 0.0), self.step_m)])

    def _turn_rad(self, tip: pin.SE3, goal: Goal) -> float:
        """The short way, unless that takes the wrist too far round."""
        if goal.heading_rad is None:
            return 0.0
        heading_rad = self.grasps.heading_rad(tip)
        turn_rad = math.remainder(goal.heading_rad - heading_rad, math.pi)
        wound_rad = math.remainder(heading_rad - self.grasps.natural_rad, math.tau) + turn_rad
        return turn_rad - math.copysign(math.pi, wound_rad) if abs(wound_rad) > _MOST_TURN_RAD else turn_rad

    def clear_z_m(self) -> float:
        """At this height the empty gripper clears every object."""
        surface = self._trial.world.places[self._trial.place].surface
        assert surface
        return surface.height_m + self._tallest_m + 0.035
