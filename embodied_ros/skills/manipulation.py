"""Picking and placing from object poses."""

import pinocchio as pin

from embodied_ros.description.robot import Arm, Robot
from embodied_ros.description.world import Surface, World
from embodied_ros.errors import ConfigError
from embodied_ros.motion.commands import Grip
from embodied_ros.motion.kinematics import Kinematics
from embodied_ros.motion.planar import Pose2
from embodied_ros.skills import moves
from embodied_ros.skills.body import Body, SkillCode, SkillError, UnknownLoadError, View
from embodied_ros.skills.grasps import Grasps, Reach
from embodied_ros.skills.navigation import parked_at, place_at

_LOOK_S = 0.6
"""Sightings are gathered for up to this long, because a detector misses an object now and then."""
_FALLEN_M = 0.1


class Manipulation:
    def __init__(self, robot: Robot, kinematics: Kinematics, world: World) -> None:
        if robot.gripper is None:
            raise ConfigError("picking and placing need a gripper in the robot file")
        self._arm = robot.arm
        self._robot = robot
        self._world = world
        self._grasps = Grasps(robot.arm, robot.gripper, kinematics, world)

    def check_pick(self, view: View, name: str) -> None:
        """Raise, with the reason, unless a pick can start now."""
        require_hand(view.status().gripper, full=False)
        self._grasps.to_pick(name, view.objects() or {})

    def check_place(self, view: View, name: str, at: str = "") -> None:
        """Raise, with the reason, unless a place can start now."""
        require_hand(view.status().gripper, full=True)
        self._spot(view, name, at, view.objects() or {})

    def pick(self, body: Body, name: str) -> None:
        self._grasps.size_m(name)
        prepare_hand(body, self._arm, full=False)
        reach = self._grasps.to_pick(name, _look(body, name))
        moves.grip(body, 0.0)
        self._approach(body, reach, f"the {name}")
        if moves.grip(body, 1.0) is not Grip.CONTACT:
            moves.grip(body, 0.0)
            moves.stow(body, self._arm, reach.clear_z_m)
            raise SkillError(SkillCode.FAILED, f"the gripper missed the {name}")
        moves.stow(body, self._arm, reach.clear_z_m)
        if body.status().gripper is not Grip.CONTACT:
            raise SkillError(SkillCode.FAILED, f"the {name} slipped out of the gripper")

    def place(self, body: Body, name: str, at: str = "") -> None:
        """`at` is where the caller believes the robot to be. Anywhere else, nothing is put down."""
        self._grasps.size_m(name)
        prepare_hand(body, self._arm, full=True)
        reach = self._spot(body, name, at, _look(body, None))
        self._approach(body, reach, f"the spot for the {name}")
        held = body.status().gripper is Grip.CONTACT
        moves.grip(body, 0.0)
        moves.stow(body, self._arm, reach.clear_z_m)
        if not held:
            raise SkillError(SkillCode.FAILED, f"the {name} slipped out of the gripper")
        pose = _look(body, name).get(name)
        if (
            pose is not None
            and abs(pose.translation[2] - reach.goal.translation[2]) > _FALLEN_M + self._grasps.size_m(name)[2] / 2
        ):
            raise SkillError(SkillCode.FAILED, f"the {name} did not stay where it was put")

    def _approach(self, body: Body, reach: Reach, what: str) -> None:
        if not moves.follow(body, lambda tip: moves.approach_from_above(tip, reach.goal, reach.clear_z_m, self._arm)):
            moves.stow(body, self._arm, reach.clear_z_m)
            raise SkillError(SkillCode.FAILED, f"the arm could not get to {what}")

    def _spot(self, view: View, name: str, at: str, seen: dict[str, pin.SE3]) -> Reach:
        return self._grasps.to_place(name, *surface_ahead(view, self._robot, self._world, at), seen)


def surface_ahead(view: View, robot: Robot, world: World, at: str) -> tuple[Surface, pin.SE3]:
    """That of the place `at`, or of any, and where the base should stand; raises unless the robot is parked there."""
    here = view.base_pose() if robot.base else Pose2(*world.places[world.robot_at].pose)
    at = at or place_at(here, world)
    if at not in world.places or not parked_at(here, place := world.places[at]):
        raise SkillError(SkillCode.FAILED, f"the robot is not at {f'the {at}' if at else 'any place'}")
    if place.surface is None:
        raise SkillError(SkillCode.FAILED, f"the world file gives {at!r} no surface to put things on")
    return place.surface, here.in_space().actInv(Pose2(*place.pose).in_space())


def prepare_hand(body: Body, arm: Arm, full: bool) -> None:
    """Stow the arm; raises unless the gripper is full, or empty, as asked."""
    moves.wait_for_rest(body)
    if body.status().gripper in (Grip.UNKNOWN, Grip.MOVING):
        moves.grip(body, 1.0)  # Closing tells whether something is held, and drops nothing.
    require_hand(body.status().gripper, full)
    moves.stow(body, arm)


def require_hand(gripper: Grip, full: bool) -> None:
    if full and gripper in (Grip.OPEN, Grip.CLOSED):
        raise SkillError(SkillCode.FAILED, "the gripper holds nothing")
    if not full and gripper is Grip.CONTACT:
        raise UnknownLoadError(SkillCode.STOPPED, "the gripper already holds something")


def _look(body: Body, wanted: str | None) -> dict[str, pin.SE3]:
    """The objects seen from now on, until `wanted` is among them or for _LOOK_S after the first sighting."""
    since_s = body.time_s()
    while (seen := body.objects(since_s)) is None:
        body.step()
    deadline_s = body.time_s() + _LOOK_S
    while wanted not in seen and body.time_s() < deadline_s:
        body.step()
        seen |= body.objects(since_s) or {}
    return seen
