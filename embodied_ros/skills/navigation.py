"""Going to a place."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from embodied_ros.description.robot import Robot
from embodied_ros.description.world import Place, World
from embodied_ros.errors import ConfigError, unknown
from embodied_ros.motion.commands import Grip, Velocity
from embodied_ros.motion.driver import Driver
from embodied_ros.motion.planar import Pose2, wrap
from embodied_ros.motion.routes import Routes, route_length_m
from embodied_ros.skills import moves
from embodied_ros.skills.body import Body, SkillCode, SkillError, View

Drive = Callable[[Body, Pose2], None]
"""Takes a robot with a stowed arm to a pose in the world's frame."""

_STUCK_S = 5.0
AT_PLACE_M, AT_PLACE_RAD = 0.35, 0.5
"""How far off a robot may be parked and still be at a place. Nav2's default tolerances are within these."""


def parked_at(pose: Pose2, place: Place) -> bool:
    return (
        math.dist(pose[:2], place.pose[:2]) < AT_PLACE_M and abs(wrap(pose.heading_rad - place.pose[2])) < AT_PLACE_RAD
    )


def place_at(pose: Pose2, world: World) -> str:
    """The nearest place at which a robot with this pose is parked; empty if none."""
    names = [name for name, place in world.places.items() if parked_at(pose, place)]
    return min(names, key=lambda name: math.dist(pose[:2], world.places[name].pose[:2]), default="")


class Navigation:
    """Drives with `drive`, or else with the built-in driver, which knows only the world file's furniture."""

    def __init__(self, robot: Robot, world: World, drive: Drive | None = None) -> None:
        if robot.base is None:
            raise ConfigError("driving needs a base in the robot file")
        self._arm, self._base, self._world = robot.arm, robot.base, world
        self._places = {name: Pose2(*place.pose) for name, place in world.places.items()}
        self._drive = drive or self._drive_route
        self._routes = None if drive else Routes(world, robot.base.radius_m)

    def affordances(self, view: View, places: Sequence[str]) -> list[float]:
        """SayCan's: falling from 1 to 0 over 100 m, but never to 0 for a place that can be reached."""
        here = np.array(view.base_pose()[:2])
        known = [name for name in dict.fromkeys(places) if name in self._places]
        goals = np.array([self._places[name][:2] for name in known])
        routes = self._routes.find(here, goals) if self._routes else list(goals[:, None] if known else [])
        chances = {
            name: max(0.05, 1 - route_length_m(here, route) / 100)
            for name, route in zip(known, routes, strict=True)
            if route is not None
        }
        return [chances.get(name, 0.0) for name in places]

    def go_to(self, body: Body, place: str) -> None:
        if place not in self._places:
            raise SkillError(SkillCode.INVALID_GOAL, unknown("place", place, self._places))
        held = body.status().gripper is Grip.CONTACT
        moves.stow(body, self._arm)
        self._drive(body, self._places[place])
        body.step(Velocity())
        moves.wait_for_rest(body)
        if not parked_at(pose := body.base_pose(), self._world.places[place]):
            short_m = math.dist(pose[:2], self._places[place][:2])
            raise SkillError(
                SkillCode.FAILED, f"the robot is not parked at the {place}; it stopped {short_m:.2f} m away"
            )
        if held and body.status().gripper is not Grip.CONTACT:
            raise SkillError(SkillCode.FAILED, "the object slipped out of the gripper on the way")

    def _drive_route(self, body: Body, goal: Pose2) -> None:
        assert self._routes is not None
        mark, marked_s = body.base_pose(), body.time_s()
        (route,) = self._routes.find(np.array(mark[:2]), np.array([goal[:2]]))
        if route is None:
            raise SkillError(SkillCode.FAILED, "the furniture leaves no way there")
        driver = Driver(self._base, route, goal.heading_rad)
        while (velocity := driver.velocity(pose := body.base_pose())) is not None:
            if math.dist(mark, pose) > 0.02:
                mark, marked_s = pose, body.time_s()
            elif body.time_s() - marked_s > _STUCK_S:
                raise SkillError(SkillCode.STOPPED, f"the base does not move; is {self._base.name} served?")
            body.step(velocity)
