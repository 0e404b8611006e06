"""Arm and gripper moves that the skills are made of."""

from collections.abc import Callable, Mapping

import numpy as np
import pinocchio as pin

from embodied_ros.description.robot import Arm
from embodied_ros.motion.commands import Delta, Grip, JointPath
from embodied_ros.motion.kinematics import pose_distance, rotation_between
from embodied_ros.skills.body import PERIOD_S, Body, SkillCode, SkillError

REACHED_M = 0.004
REACHED_RAD = 0.04
_ABOVE_M = 0.01
"""The tip descends once it is this near the vertical through its goal."""
_PATIENCE_S = 2.0


def delta_towards(tip: pin.SE3, goal: pin.SE3, arm: Arm, pace: float = 0.9) -> Delta:
    """One step on the straight way to `goal`, at `pace` times the speed limit."""
    limits = arm.limits
    distance_m, angle_rad = pose_distance(tip, goal)
    share = 1 / max(1.0, distance_m / (0.6 * limits.step_m), angle_rad / (0.6 * limits.step_rad))
    duration_s = share * max(distance_m / limits.tip_speed_m_s, angle_rad / limits.tip_turn_rad_s) / pace
    translation_m, rotation_rad = share * (goal.translation - tip.translation), share * rotation_between(tip, goal)
    return Delta(translation_m, rotation_rad, max(duration_s, PERIOD_S), from_measured=True)


def at_height(pose: pin.SE3, z_m: float) -> pin.SE3:
    return pin.SE3(pose.rotation, np.array([*pose.translation[:2], z_m]))


def approach_from_above(tip: pin.SE3, goal: pin.SE3, clear_z_m: float, arm: Arm) -> Delta | None:
    """The next step up to `clear_z_m`, across, and down to `goal`; None on arrival.

    It depends on the present pose alone, so it gives the right action in any state that a policy wanders into.
    """
    distance_m, angle_rad = pose_distance(tip, goal)
    if distance_m < REACHED_M and angle_rad < REACHED_RAD:
        return None
    aside_m, z_m = float(np.linalg.norm((goal.translation - tip.translation)[:2])), tip.translation[2]
    if aside_m < _ABOVE_M and angle_rad < 2 * REACHED_RAD:
        return delta_towards(tip, goal, arm, pace=0.6)
    if z_m > clear_z_m - 2 * _ABOVE_M:
        return delta_towards(tip, at_height(goal, clear_z_m), arm)
    if aside_m < 2 * _ABOVE_M and angle_rad < 4 * REACHED_RAD:
        return delta_towards(tip, at_height(goal, z_m), arm)
    return delta_towards(tip, at_height(tip, clear_z_m), arm)


def follow(body: Body, controller: Callable[[pin.SE3], Delta | None]) -> bool:
    """Send the controller's deltas until it has none. False if the tip stops making way before that."""
    mark, marked_s = body.posture().tip, body.time_s()
    while (delta := controller(tip := body.posture().tip)) is not None:
        moved_m, turned_rad = pose_distance(mark, tip)
        if moved_m > REACHED_M or turned_rad > REACHED_RAD:
            mark, marked_s = tip, body.time_s()
        elif body.time_s() - marked_s > _PATIENCE_S:
            return False
        body.step(delta)
    return True


def rise(body: Body, z_m: float, arm: Arm) -> None:
    """Straight up, as far towards `z_m` as the arm reaches."""
    goal = at_height(body.posture().tip, z_m)
    follow(body, lambda tip: delta_towards(tip, goal, arm) if tip.translation[2] < z_m - 2 * _ABOVE_M else None)


def move_joints(body: Body, positions: Mapping[str, float]) -> None:
    body.step(JointPath(tuple(positions), np.array([list(positions.values())]), np.zeros(1)))
    wait_for_rest(body)


def stow(body: Body, arm: Arm, clear_z_m: float | None = None) -> None:
    """Lift the tip clear of what is around it, by default to the stow pose's height, and fold the arm."""
    wait_for_rest(body)
    if body.status().stowed:
        return
    posture = body.posture()
    stowed_z_m = posture.moved_to(posture.kinematics.vector(arm.stow, "arm.stow")).tip.translation[2]
    rise(body, stowed_z_m if clear_z_m is None else clear_z_m, arm)
    move_joints(body, arm.stow)
    deadline_s = body.time_s() + _PATIENCE_S
    while not body.status().stowed:
        if body.time_s() > deadline_s:
            raise SkillError(SkillCode.FAILED, "the arm did not reach its stow pose")
        body.step()


def grip(body: Body, closure: float) -> Grip:
    """Open (0) or close (1) the gripper, and say what came of it."""
    body.step(Delta(gripper=closure))
    while body.status().gripper is Grip.MOVING:
        body.step()
    return body.status().gripper


def wait_for_rest(body: Body) -> None:
    while (status := body.status()).arm_moving or status.base_moving:
        body.step()
