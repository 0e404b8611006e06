"""Seeded picking and placing trials: which objects stand where, how the room looks, and how the robot got there."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pinocchio as pin

from embodied_ros.config import Vector3
from embodied_ros.description.robot import Robot
from embodied_ros.description.world import Place, World
from embodied_ros.errors import ConfigError
from embodied_ros.motion.kinematics import Kinematics
from embodied_ros.motion.planar import Pose2
from embodied_ros.policy.observation import Observation, robot_state
from embodied_ros.sim.in_process import SimulatedBody, SimulatedEyes
from embodied_ros.sim.scene import Scene, arrange, room_on
from embodied_ros.skills.navigation import Navigation

MOST_OBJECTS = 7
TRAINING_SEEDS = 2**64
"""Added to the seed of a recorded scene, so that no evaluation seed gives one."""
_LIFTED_M = 0.05


@dataclass(frozen=True)
class Stage:
    """A robot and its room."""

    robot: Robot
    kinematics: Kinematics
    world: World

    @property
    def places(self) -> list[str]:
        """Those with a surface."""
        names = [name for name, place in self.world.places.items() if place.surface]
        if not names or not self.world.objects:
            raise ConfigError("trials need a world with an object, and a place with a surface")
        return names


class Trial:
    """A robot parked at `place`, in front of the objects called `present`."""

    def __init__(self, stage: Stage, world: World, scene: Scene, place: str) -> None:
        self.stage, self.world, self.place = stage, world, place
        self.present = [name for name, item in world.objects.items() if item.at == place]
        self.body = SimulatedBody(stage.robot, stage.kinematics, world, scene)
        self.eyes = SimulatedEyes(self.body.simulation, stage.robot.cameras)
        self._start = self.body.simulation.object_poses()

    def __enter__(self) -> "Trial":
        return self

    def __exit__(self, *_: object) -> None:
        self.eyes.close()

    def observation(self, text: str) -> Observation:
        assert self.stage.robot.gripper
        state = robot_state(self.body.posture(), self.body.status().gripper, self.stage.robot.gripper)
        return Observation(self.eyes.images(), state, text)

    def lifted(self) -> str:
        """The object that is off its surface and in the gripper, if any."""
        tip, poses = self.body.posture().tip.translation, self.body.simulation.object_poses()
        seen = self.body.objects()
        raised = (
            name for name in self.present if poses[name].translation[2] > self._start[name].translation[2] + _LIFTED_M
        )
        return next((name for name in raised if math.dist(seen[name].translation, tip) < 0.1), "")

    def placed(self, name: str, before: Mapping[str, pin.SE3]) -> bool:
        """It rests on the surface where the robot is, and nothing else was pushed away since `before`."""
        poses = self.body.simulation.object_poses()
        moved = any(
            math.dist(poses[each].translation, pose.translation) > 0.03 for each, pose in before.items() if each != name
        )
        return self.body.places()[name] == self.place and not moved

    def drive_to(self, place: str, short_m: float = 0.0) -> None:
        pose = Pose2.of(Pose2(*self.world.places[place].pose).in_space() * Pose2(-short_m, 0, 0).in_space())
        world = self.world.model_copy(update={"places": {place: Place(pose=pose)}})
        Navigation(self.stage.robot, world).go_to(self.body, place)
        self.place, places = place, self.body.places()
        self.present = [name for name, at in places.items() if at in (place, "hand")]


def evaluation_trial(stage: Stage, seed: int, short_m: float = 0.0) -> tuple[Trial, str]:
    """Each object in turn, among others. The robot drives there from another place."""
    world, target = evaluation_world(stage, seed), target_of(stage, seed)
    place = world.objects[target].at
    trial = Trial(stage, world, arrange(world, seed), place)
    trial.drive_to(place, short_m)
    return trial, target


def target_of(stage: Stage, seed: int) -> str:
    return list(stage.world.objects)[seed % len(stage.world.objects)]


def evaluation_world(stage: Stage, seed: int) -> World:
    """Four or five others stand with the target, and up to five at each other place."""
    random = np.random.default_rng([seed, 1])
    place, target = str(random.choice(stage.places)), target_of(stage, seed)
    others = [str(name) for name in random.permutation([name for name in stage.world.objects if name != target])]
    homes = {target: place}
    for each in (place, *(name for name in stage.places if name != place)):
        room = _room(stage.world, each) - 1
        count = min(room, int(random.integers(4, 6) if each == place else random.integers(0, 6)))
        homes |= dict.fromkeys(others[:count], each)
        others = others[count:]
    starts = [name for name in stage.world.places if name != place] or [place]
    return rearranged(stage.world, homes, str(random.choice(starts)))


def practice_trial(stage: Stage, seed: int, short_m: float = 0.0) -> Trial:
    """Any objects in a room of any colours, with the base parked more loosely than a driver would leave it."""
    random = np.random.default_rng([seed, 2])
    place = str(random.choice(stage.places))
    count = min(_room(stage.world, place), int(random.choice([1, 2, 3, 4, 4, 5, 5, 5, 6, 6, 6, MOST_OBJECTS])))
    world = rearranged(
        stage.world, dict.fromkeys(random.permutation(list(stage.world.objects))[:count].tolist(), place), place
    )
    scene = _restyled(arrange(world, seed), random)
    spread = 3.0 if random.random() < 0.2 else 1.0
    ahead_m, left_m, turn_rad = spread * random.normal(0, (0.02, 0.025, 0.03))
    parked = scene.robot.in_space() * Pose2(min(ahead_m, 0.06) - short_m, left_m, turn_rad).in_space()
    return Trial(stage, world, replace(scene, robot=Pose2.of(parked)), place)


def _room(world: World, place: str) -> int:
    surface = world.places[place].surface
    assert surface
    return min(MOST_OBJECTS, room_on(surface))


def rearranged(world: World, homes: Mapping[str, str], robot_at: str) -> World:
    objects = {name: world.objects[name].model_copy(update={"at": home}) for name, home in homes.items()}
    return world.model_copy(update={"objects": objects, "robot_at": robot_at})


def _restyled(scene: Scene, random: np.random.Generator) -> Scene:
    """Objects keep their colours within a few percent. Everything else may take any."""

    def triple(values: np.ndarray) -> Vector3:
        red, green, blue = np.clip(values, 0, 1).tolist()
        return red, green, blue

    def any_colour() -> Vector3:
        return triple(random.uniform(0.15, 0.95) + random.normal(0, random.choice([0.03, 0.15]), 3))

    props, repaint = [], random.random() < 0.5
    for prop in scene.props:
        shift = random.normal(0, 0.02, 3)
        if repaint and not prop.mass_kg:
            shift = np.subtract(any_colour(), prop.shapes[0].colour)
        props.append(
            replace(prop, shapes=tuple(replace(each, colour=triple(each.colour + shift)) for each in prop.shapes))
        )
    x, y = random.uniform(-0.9, 0.9, 2).tolist()
    return replace(
        scene,
        props=tuple(props),
        floor_colour=any_colour() if repaint else scene.floor_colour,
        light_direction=(x, y, -1.0),
        light_colour=triple(random.uniform(0.25, 0.7) + random.normal(0, 0.03, 3)),
        ambient=random.uniform(0.25, 0.65),
    )
