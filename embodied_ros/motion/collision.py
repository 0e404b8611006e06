"""Distances between the arm and the rest of the robot."""

import xml.etree.ElementTree as ET
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import coal
import numpy as np
import pinocchio as pin

from embodied_ros.description.robot import Collision
from embodied_ros.description.urdf import find_mesh, numbers, origin_of
from embodied_ros.errors import ConfigError, unknown
from embodied_ros.motion.kinematics import Array, Kinematics, Posture


class SelfCollision:
    """The URDF's collision shapes, with meshes taken as their convex hulls. For use by one thread."""

    def __init__(self, kinematics: Kinematics, settings: Collision, stowed: Posture) -> None:
        self._kinematics = kinematics
        self._settings = settings
        self._geometry = pin.GeometryModel()
        self._links: list[str] = []
        self.approximated: list[str] = []
        """The links that are taken as capsules, because their meshes are missing."""
        for link in kinematics.xml.findall("link"):
            for placement, shape in self._shapes(link):
                self._add(link.attrib["name"], link.attrib["name"], placement, shape)
        for name, box in settings.boxes.items():
            self._add(name, kinematics.base_frame, pin.SE3(np.eye(3), np.array(box.centre_m)), coal.Box(*box.size_m))
        known = kinematics.links | set(settings.boxes)
        for name in {name for pair in settings.ignore for name in pair} - known:
            raise ConfigError(f"arm.collision.ignore: {unknown('link', name, known)}")

        ignored = {frozenset(pair) for pair in settings.ignore}
        self._use_pairs([pair for pair in self._movable_pairs() if frozenset(self._names(pair)) not in ignored])
        near = self.distances(stowed) < settings.margin_m
        self.touching = {self._names(pair) for pair, touches in zip(self._pairs, near, strict=True) if touches}
        """The pairs of links that are not checked, because they touch in the stow pose."""
        self._use_pairs([pair for pair in self._pairs if self._names(pair) not in self.touching])

    def __len__(self) -> int:
        return len(self._pairs)

    def distances(self, posture: Posture) -> Array:
        """Metres between each checked pair of shapes."""
        pin.updateGeometryPlacements(self._kinematics.model, posture.configuration.data, self._geometry, self._data)
        if self._pairs:
            pin.computeDistances(self._geometry, self._data)
        return np.array([result.min_distance for result in self._data.distanceResults])

    def closing_in(self, start: Posture, end: Posture) -> tuple[str, str] | None:
        """Two links that are within the margin at `end`, and closer than at `start`."""
        after = self.distances(end)
        near = after < self._settings.margin_m
        if not near.any():
            return None
        worse = np.flatnonzero(near & (after < self.distances(start) - 1e-6))
        return self._names(self._pairs[worse[0]]) if len(worse) else None

    def _names(self, pair: tuple[int, int]) -> tuple[str, str]:
        return self._links[pair[0]], self._links[pair[1]]

    def _add(self, name: str, link: str, placement: pin.SE3, shape: coal.CollisionGeometry) -> None:
        frame = self._kinematics.model.frames[self._kinematics.frame_id(link)]
        self._geometry.addGeometryObject(
            pin.GeometryObject(f"{name}_{len(self._links)}", frame.parentJoint, frame.placement * placement, shape)
        )
        self._links.append(name)

    def _use_pairs(self, pairs: list[tuple[int, int]]) -> None:
        self._pairs = pairs
        self._geometry.removeAllCollisionPairs()
        for pair in pairs:
            self._geometry.addCollisionPair(pin.CollisionPair(*pair))
        self._data = pin.GeometryData(self._geometry)

    def _movable_pairs(self) -> Iterator[tuple[int, int]]:
        """Pairs that the commanded joints move against each other, other than across a single joint."""
        model = self._kinematics.model
        commanded = {j for j in range(1, model.njoints) if self._kinematics.spread[model.joints[j].idx_q].any()}
        above = [set(model.supports[shape.parentJoint]) for shape in self._geometry.geometryObjects]
        joint_links = {
            frozenset((joint.find("parent").get("link"), joint.find("child").get("link")))  # type: ignore[union-attr]
            for joint in self._kinematics.xml.findall("joint")
        }
        for pair in combinations(range(len(above)), 2):
            if (above[pair[0]] ^ above[pair[1]]) & commanded and frozenset(self._names(pair)) not in joint_links:
                yield pair

    def _shapes(self, link: ET.Element) -> Iterator[tuple[pin.SE3, coal.CollisionGeometry]]:
        name = link.attrib["name"]
        for collision in link.findall("collision"):
            tag = collision.find("geometry/*")
            match None if tag is None else (tag.tag, tag.attrib):
                case "box", {"size": size}:
                    yield origin_of(collision), coal.Box(*numbers(size))
                case "sphere", {"radius": radius}:
                    yield origin_of(collision), coal.Sphere(float(radius))
                case "cylinder" | "capsule" as kind, {"radius": radius, "length": length}:
                    shape = coal.Cylinder if kind == "cylinder" else coal.Capsule
                    yield origin_of(collision), shape(float(radius), float(length))
                case "mesh", {"filename": filename, **rest}:
                    if path := find_mesh(filename, self._kinematics.urdf.folder):
                        yield origin_of(collision), _convex_hull(path, numbers(rest.get("scale", "1 1 1")))
                    elif name not in self.approximated:
                        self.approximated.append(name)
                        yield from self._capsules(name, filename)
                case _:
                    raise ConfigError(f"link {name!r} has a collision shape that is not understood")

    def _capsules(self, link: str, filename: str) -> Iterator[tuple[pin.SE3, coal.CollisionGeometry]]:
        if (radius_m := self._settings.capsule_radius_m) is None:
            raise ConfigError(
                f"cannot find {filename}, the collision mesh of {link!r}; source the package that holds it, "
                "or set arm.collision.capsule_radius_m to take such links as capsules"
            )
        yield pin.SE3.Identity(), coal.Sphere(radius_m)
        for joint in self._kinematics.xml.findall("joint"):
            end = origin_of(joint).translation
            if joint.find("parent").get("link") == link and end.any():  # type: ignore[union-attr]
                rotation = pin.Quaternion.FromTwoVectors(np.array([0.0, 0.0, 1.0]), end).matrix()
                yield pin.SE3(rotation, end / 2), coal.Capsule(radius_m, float(np.linalg.norm(end)))


def _convex_hull(path: Path, scale: Array) -> coal.CollisionGeometry:
    try:
        mesh = coal.MeshLoader().load(str(path), scale)
        mesh.buildConvexHull(True, "Qt")
    except (RuntimeError, ValueError) as error:
        raise ConfigError(f"{path}: cannot be used as a collision mesh: {error}") from None
    return mesh.convex.clone()
