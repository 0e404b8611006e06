"""Small, slow moves out and back, to confirm that each axis has the sign that the files say."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from embodied_ros.description.robot import Robot
from embodied_ros.errors import EmbodiedError
from embodied_ros.motion.commands import Delta, Grip, Velocity
from embodied_ros.motion.kinematics import Array, displaced, rotation_between
from embodied_ros.motion.planar import Pose2
from embodied_ros.preflight.checks import Caution
from embodied_ros.skills import moves
from embodied_ros.skills.body import Body

JOG_M, JOG_RAD, JOG_S = 0.02, 0.1, 0.8
_TIP_MOVES = (
    ("x", "the tip moves 2 cm forward"),
    ("y", "the tip moves 2 cm to the left"),
    ("z", "the tip moves 2 cm up"),
    ("roll", "the tip rolls 6 degrees, clockwise seen from behind the robot"),
    ("pitch", "the tip pitches 6 degrees, clockwise seen from the robot's right"),
    ("yaw", "the tip turns 6 degrees, anticlockwise seen from above"),
)


@dataclass(frozen=True)
class Jog:
    name: str
    expectation: str
    """What a person should see first."""
    perform: Callable[[Body], str]


def jogs(robot: Robot, odometry: Callable[[], Pose2]) -> Iterator[Jog]:
    for axis, (name, expectation) in enumerate(_TIP_MOVES):
        yield Jog(name, expectation, partial(_jog_tip, np.eye(6)[axis] * (JOG_M if axis < 3 else JOG_RAD)))
    if robot.gripper:
        yield Jog("gripper", "the gripper closes", _jog_gripper)
    if robot.base:
        yield Jog("drive", "the base drives 4 cm forward", partial(_jog_base, odometry, 0, 2 * JOG_M))
        yield Jog("turn", "the base turns 6 degrees to the left", partial(_jog_base, odometry, 2, JOG_RAD))


def _jog_tip(step: Array, body: Body) -> str:
    moves.wait_for_rest(body)
    start = body.posture()
    if start.kinematics.solve(start, displaced(start.tip, step[:3], step[3:])) is None:
        raise Caution("skipped, because the arm cannot move that way from here")
    body.step(Delta(step[:3], step[3:], JOG_S))
    moves.wait_for_rest(body)
    end = body.posture().tip
    body.step(Delta(-step[:3], -step[3:], JOG_S))
    moves.wait_for_rest(body)
    moved = np.append(end.translation - start.tip.translation, rotation_between(start.tip, end))
    return _judge(float(moved @ step / (step @ step)), "the joint states")


def _jog_gripper(body: Body) -> str:
    if body.status().gripper not in (Grip.OPEN, Grip.CLOSED):
        raise Caution("skipped, because the gripper may be holding something")
    moves.grip(body, 0.0)
    closed = moves.grip(body, 1.0)
    moves.grip(body, 0.0)
    if closed is not Grip.CLOSED:
        raise EmbodiedError(
            "the empty gripper stops short of gripper.closed, and so would always seem to hold something"
        )
    return "it reaches both its open and its closed position"


def _jog_base(odometry: Callable[[], Pose2], axis: int, distance: float, body: Body) -> str:
    moves.wait_for_rest(body)
    if not body.status().stowed:
        raise Caution("skipped, because the arm is not stowed")
    poses = [odometry()]
    for rate in (distance / JOG_S, -distance / JOG_S):
        end_s = body.time_s() + JOG_S
        while body.time_s() < end_s:
            body.step(Velocity(turn_rad_s=rate) if axis else Velocity(rate))
        body.step(Velocity())
        moves.wait_for_rest(body)
        poses.append(odometry())
    return _judge(Pose2.of(poses[0].in_space().actInv(poses[1].in_space()))[axis] / distance, "the odometry")


def _judge(share: float, source: str) -> str:
    if not 0.5 < share < 1.5:
        advice = "the sign is reversed" if share < -0.5 else "check the controller and its units"
        raise EmbodiedError(f"by {source}, it moved {share:.0%} of the way: {advice}")
    return f"by {source}, it moved {share:.0%} of the way"
