"""One seeded arrangement of a world, for any simulator to build, and the reading of places back from it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from embodied_ros.config import Vector3
from embodied_ros.description.robot import Camera
from embodied_ros.description.world import Item, Surface, World
from embodied_ros.errors import ConfigError
from embodied_ros.motion.kinematics import Array
from embodied_ros.motion.planar import Pose2
from embodied_ros.sim.shapes import Shape, furniture_shapes, item_shapes, marker_shapes

SPACING_M = 0.14
"""Between the centres of objects, which leaves room for an open gripper."""
MAX_OBJECTS = 200
OVERVIEW_CAMERA = Camera(topic="overview_camera/image_raw", frame="overview_camera", size_px=(640, 480), fov_deg=45.0)
"""Watches the room, for people. No model is given its images."""


@dataclass(frozen=True)
class Prop:
    """A piece of furniture or, with a mass, an object."""

    name: str
    pose: Pose2
    z_m: float
    shapes: tuple[Shape, ...]
    mass_kg: float | None = None


@dataclass(frozen=True)
class Scene:
    props: tuple[Prop, ...]
    robot: Pose2
    floor_colour: Vector3
    light_direction: Vector3
    light_colour: Vector3
    ambient: float
    overview_eye_m: Vector3
    overview_target_m: Vector3
    """OVERVIEW_CAMERA stands at the eye and looks at this point."""


def arrange(world: World, seed: int) -> Scene:
    """The seed varies the objects' poses, the lighting, and the colours of the floor and the furniture."""
    if len(world.objects) > MAX_OBJECTS:
        raise ConfigError(f"the simulators take at most {MAX_OBJECTS} objects, not {len(world.objects)}")
    random = np.random.default_rng(seed)

    def varied(colour: Vector3, spread: float) -> Vector3:
        red, green, blue = np.clip(np.array(colour) * random.uniform(0.85, 1.1) + random.normal(0, spread, 3), 0, 1)
        return float(red), float(green), float(blue)

    props = [
        Prop(name, Pose2(*piece.centre_m, 0.0), 0.0, tuple(furniture_shapes(piece, varied(piece.colour, 0.02))))
        for name, piece in world.furniture.items()
    ]
    for place_name, place in world.places.items():
        if not (items := {name: item for name, item in world.objects.items() if item.at == place_name}):
            continue
        if place.surface is None:
            raise ConfigError(f"places.{place_name} needs a surface for its objects to stand on")
        parked = Pose2(*place.pose).in_space()
        for (name, item), spot in zip(items.items(), _scatter(place.surface, len(items), random), strict=False):
            if item.size_m is None:
                raise ConfigError(f"objects.{name} needs size_m to be simulated")
            pose = Pose2.of(parked * Pose2(spot[0], spot[1], random.uniform(-math.pi, math.pi)).in_space())
            z_m = place.surface.height_m + item.size_m[2] / 2
            props.append(Prop(name, pose, z_m, (*item_shapes(item), *_marker(world, item)), item.mass_kg))
    if missing := set(world.objects) - {prop.name for prop in props if prop.mass_kg}:
        raise ConfigError(f"there is no room on the surface for {', '.join(sorted(missing))}")

    poses = np.array([place.pose[:2] for place in world.places.values()])
    (x, y), span_m = (poses.min(axis=0) + poses.max(axis=0)) / 2, float(np.ptp(poses, axis=0).max()) + 2.0
    slant = random.uniform(-0.5, 0.5, 2)
    return Scene(
        tuple(props),
        Pose2(*world.places[world.robot_at].pose),
        varied((0.55, 0.53, 0.5), 0.015),
        (float(slant[0]), float(slant[1]), -1.0),
        varied((0.55, 0.55, 0.55), 0.02),
        random.uniform(0.35, 0.5),
        (x + 0.62 * span_m, y - 0.62 * span_m, 1.0 * span_m),
        (x + 0.05 * span_m, y - 0.1 * span_m, 0.3),
    )


def locate(world: World, positions: Mapping[str, Array]) -> dict[str, str]:
    """For each object's true position: the place on whose surface it rests, "floor", or "hand" if it is aloft."""
    parked = {name: Pose2(*place.pose).in_space() for name, place in world.places.items()}
    return {name: _place_of(world, parked, world.objects[name], position) for name, position in positions.items()}


def _place_of(world: World, parked: Mapping, item: Item, position: Array) -> str:
    assert item.size_m is not None
    rest_m, edge_m = max(item.size_m) / 2 + 0.005, 0.15
    for name, place in world.places.items():
        x, y, z = parked[name].actInv(position)
        if (
            (surface := place.surface)
            and surface.ahead_m[0] - edge_m < x < surface.ahead_m[1] + edge_m
            and surface.left_m[0] - edge_m < y < surface.left_m[1] + edge_m
            and 0 < z - surface.height_m < rest_m
        ):
            return name
    return "floor" if position[2] < 0.45 else "hand"


def room_on(surface: Surface) -> int:
    """How many objects can be scattered on it, whatever the seed."""
    (near, far), (right, left) = surface.ahead_m, surface.left_m
    return max(1, int(0.45 * (far - near + SPACING_M) * (left - right + SPACING_M) / SPACING_M**2))


def _scatter(surface: Surface, count: int, random: np.random.Generator) -> list[Array]:
    """Up to `count` random spots, SPACING_M apart."""
    best: list[Array] = []
    low, high = zip(surface.ahead_m, surface.left_m, strict=True)
    for _ in range(50):
        spots: list[Array] = []
        candidates = random.uniform(low, high, (100 + 20 * count, 2))
        while len(candidates) and len(spots) < count:
            spots.append(candidates[0])
            candidates = candidates[np.linalg.norm(candidates - candidates[0], axis=1) > SPACING_M]
        if len(best := max(best, spots, key=len)) == count:
            break
    return best


def _marker(world: World, item: Item) -> list[Shape]:
    if world.markers is None or item.marker_id is None or item.size_m is None:
        return []
    from embodied_ros.skills.markers import marker_cells  # OpenCV loads only for worlds with markers.

    return list(marker_shapes(marker_cells(world.markers, item.marker_id), world.markers.size_m, item.size_m[2] / 2))
