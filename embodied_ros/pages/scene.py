"""The robot and its room in three dimensions."""

import xml.etree.ElementTree as ET
from collections.abc import Iterable, Mapping
from typing import Any

import pinocchio as pin
import trimesh

from embodied_ros.description.urdf import find_mesh, numbers, origin_of
from embodied_ros.description.world import World
from embodied_ros.motion.kinematics import Kinematics, Posture
from embodied_ros.sim.shapes import Shape, furniture_shapes, item_shapes

_GREY = (0.7, 0.7, 0.72)


class SceneView:
    """Names become numbers, because Viser reads a name as a path."""

    def __init__(self, scene: Any, kinematics: Kinematics, world: World) -> None:
        self._scene, self._kinematics = scene, kinematics
        scene.add_grid("/floor", width=20, height=20)
        for number, piece in enumerate(world.furniture.values()):
            self._body(f"/furniture/{number}", furniture_shapes(piece, piece.colour)).position = (*piece.centre_m, 0.0)
        self._objects = {
            name: self._body(f"/robot/objects/{number}", item_shapes(item), visible=False)
            for number, (name, item) in enumerate(world.objects.items())
            if item.size_m
        }
        self._robot = scene.add_frame("/robot", show_axes=False)
        self._colours = {each.get("name"): each.find("color") for each in kinematics.xml.findall("material")}
        links = enumerate(kinematics.xml.findall("link"))
        self._links = {link.attrib["name"]: self._link(f"/robot/{number}", link) for number, link in links}

    def show(self, base: pin.SE3, posture: Posture, objects: Mapping[str, pin.SE3]) -> None:
        """The objects are in the base frame."""
        _place(self._robot, base)
        for name, frame in self._links.items():
            _place(frame, posture.pose(name))
        for name, frame in self._objects.items():
            frame.visible = name in objects
            if frame.visible:
                _place(frame, objects[name])

    def _body(self, path: str, shapes: Iterable[Shape], visible: bool = True) -> Any:
        frame = self._scene.add_frame(path, show_axes=False, visible=visible)
        for number, shape in enumerate(shapes):
            self._primitive(f"{path}/{number}", shape.kind, shape.size_m, shape.colour).position = shape.position_m
        return frame

    def _link(self, path: str, link: ET.Element) -> Any:
        """One whose mesh cannot be found is drawn as its axes."""
        frame = self._scene.add_frame(path, show_axes=False, axes_length=0.08, axes_radius=0.005)
        for number, visual in enumerate(link.findall("visual") or link.findall("collision")):
            if drawn := self._visual(f"{path}/{number}", visual):
                _place(drawn, origin_of(visual))
            else:
                frame.show_axes = True
        return frame

    def _visual(self, path: str, visual: ET.Element) -> Any:
        material, tag = visual.find("material"), visual.find("geometry/*")
        paint = None if material is None else next(material.iter("color"), self._colours.get(material.get("name")))
        colour = _GREY if paint is None else tuple(numbers(paint.attrib["rgba"])[:3].tolist())
        match None if tag is None else (tag.tag, tag.attrib):
            case "box", {"size": size}:
                return self._primitive(path, "box", numbers(size), colour)
            case "sphere" | "cylinder" as kind, {"radius": radius, **rest}:
                return self._primitive(path, kind, (2 * float(radius), 0, float(rest.get("length", 0))), colour)
            case "mesh", {"filename": name, **rest} if file := find_mesh(name, self._kinematics.urdf.folder):
                try:
                    mesh = trimesh.load_mesh(file).apply_scale(numbers(rest.get("scale", "1 1 1")))
                except (ValueError, ImportError, NotImplementedError):
                    return None
                return self._scene.add_mesh_simple(path, mesh.vertices, mesh.faces, color=colour)
        return None

    def _primitive(self, path: str, kind: str, size_m: Any, colour: Any) -> Any:
        if kind == "box":
            return self._scene.add_box(path, color=colour, dimensions=tuple(size_m))
        if kind == "sphere":
            return self._scene.add_icosphere(path, radius=size_m[0] / 2, color=colour)
        return self._scene.add_cylinder(path, radius=size_m[0] / 2, height=size_m[2], color=colour)


def _place(handle: Any, pose: pin.SE3) -> None:
    """Rounded, because Viser sends only what has changed."""
    handle.position = pose.translation.round(4)
    handle.wxyz = pin.Quaternion(pose.rotation).coeffs()[[3, 0, 1, 2]].round(4)
