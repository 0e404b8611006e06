"""A Gazebo world of a robot in a scene: SDF for the room, and the robot's own URDF with Gazebo's tags added."""

import math
import xml.etree.ElementTree as ET
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pinocchio as pin

from embodied_ros.description.robot import Camera, Robot
from embodied_ros.description.urdf import Urdf, numbers, origin_of, root_link
from embodied_ros.errors import ConfigError
from embodied_ros.sim.gazebo_servos import CONTROL_PERIOD_S, Servos
from embodied_ros.sim.gazebo_topics import camera_topic, joint_topic, object_model
from embodied_ros.sim.scene import OVERVIEW_CAMERA, Prop, Scene
from embodied_ros.sim.shapes import Shape

PHYSICS_STEP_S = 0.005
OBJECTS_HZ = 5
_OVERVIEW = OVERVIEW_CAMERA.model_copy(update={"rate_hz": 5.0})
"""At its full rate, rendering it without a GPU would cost more than the physics."""
_IONIC = 9
"""The version of Gazebo that brought SDF 1.12."""
_FINGER_LAG_S = 0.08
_FRICTION = 1.5
"""Of fingers and objects. A contact takes the lower of its two surfaces' values."""
_OPTICAL = (0, 0, 0, 0, -math.pi / 2, math.pi / 2)
"""A Gazebo camera, which looks along x with z up, in an optical frame."""


def robot_urdf(robot: Robot, urdf: Urdf, servos: Servos, version: int) -> ET.Element:
    """For Gazebo of the given major version."""
    xml, controllers = urdf.parse(), servos.controllers
    if (root := root_link(xml)) != robot.base_frame:
        raise ConfigError(f"a simulated robot's base_frame must be its URDF's root, {root!r}")
    for tag in xml.findall("gazebo"):  # They would bring controllers and sensors of their own.
        xml.remove(tag)
    for mesh in xml.iter("mesh"):
        if urdf.folder and "://" not in (name := mesh.get("filename", "")):
            mesh.set("filename", str(urdf.folder.absolute() / name))
    links = [link.attrib["name"] for link in xml.findall("link")]
    joints = {joint.attrib["name"]: joint for joint in xml.findall("joint")}

    model = _add(xml, "gazebo")
    _plugin(model, "JointStatePublisher", topic="/joint_states")
    _plugin(
        model, "OdometryPublisher", odom_topic="/odometry", odom_publish_frequency=1 / CONTROL_PERIOD_S, dimensions=3
    )
    for index, (name, start) in enumerate(servos.start.items()):
        joint, topic = joints[name], f"/{joint_topic(index)}"
        _move_zero(joint, start)
        for tag in joint.findall("mimic"):
            joint.remove(tag)
        if name in controllers.fingers:
            _plugin(model, "JointPositionController", joint_name=name, topic=topic, **_equip_finger(xml, joint))
        else:
            _plugin(model, "JointController", joint_name=name, topic=topic, initial_velocity=0)
    for name in links:
        if "caster" in name:
            _add(xml, "gazebo", {"reference": name}, mu1=0, mu2=0)
    for index, (name, camera) in enumerate(robot.cameras.items()):
        if camera.frame not in links:
            raise ConfigError(f"cameras.{name}: the URDF has no link {camera.frame!r}")
        _camera(_add(xml, "gazebo", {"reference": camera.frame}), index, camera, _OPTICAL, version)
    return xml


def world_sdf(
    scene: Scene, objects: Sequence[str], robot: Robot, robot_file: Path, gui: bool, version: int
) -> ET.Element:
    """`objects` numbers the objects' models. The overview camera's number follows those of the robot's cameras."""
    sdf = ET.Element("sdf", version="1.12" if version >= _IONIC else "1.10")
    world = _add(sdf, "world", {"name": "room"})
    physics = _add(world, "physics", {"type": "dart"}, max_step_size=PHYSICS_STEP_S, real_time_factor=1)
    # The default solver loses friction between two flat faces, and a box then swings in the grip and falls.
    _add(_add(physics, "dart"), "solver", solver_type="pgs")
    _plugin(world, "Physics")
    _plugin(world, "Sensors", render_engine="ogre2")
    if gui:
        _plugin(world, "SceneBroadcaster")
        _plugin(world, "UserCommands")
    _add(world, "scene", ambient=[scene.ambient] * 3, background=(0, 0, 0), shadows="false", grid="false")
    _add(
        world,
        "light",
        {"name": "sun", "type": "directional"},
        direction=scene.light_direction,
        diffuse=scene.light_colour,
        specular=[0.05] * 3,
        cast_shadows="false",
        visualize="false",
    )

    room = _add(_add(world, "model", {"name": "room"}, static="true"), "link", {"name": "room"})
    _shapes(room, [Shape("box", (40, 40, 1), (0, 0, -0.5), scene.floor_colour)], pin.SE3.Identity())
    x, y, z = np.subtract(scene.overview_target_m, scene.overview_eye_m)
    aim = (0, math.atan2(-z, math.hypot(x, y)), math.atan2(y, x))
    _camera(room, len(robot.cameras), _OVERVIEW, (*scene.overview_eye_m, *aim), version)
    for prop in scene.props:
        if prop.mass_kg:
            _object(world, object_model(objects.index(prop.name)), prop, prop.mass_kg)
        else:
            _shapes(room, prop.shapes, prop.pose.in_space(prop.z_m))
    _add(world, "include", uri=robot_file, name="robot", pose=_pose(scene.robot.in_space()))
    return sdf


def _move_zero(joint: ET.Element, position: float) -> None:
    """Make the joint read zero where it read `position`."""
    origin = joint.find("origin")
    origin = _add(joint, "origin") if origin is None else origin
    axis = numbers(next((tag.attrib["xyz"] for tag in joint.findall("axis")), "1 0 0"))
    step, still = position * axis / np.linalg.norm(axis), np.zeros(3)
    motion = pin.Motion(step, still) if joint.get("type") == "prismatic" else pin.Motion(still, step)
    pose = _pose(origin_of(joint) * pin.exp6(motion))
    origin.attrib.update(xyz=_text(pose[:3]), rpy=_text(pose[3:]))
    for limit in joint.findall("limit"):
        for end in ("lower", "upper"):
            limit.set(end, _text(float(limit.get(end, 0)) - position))


def _equip_finger(xml: ET.Element, joint: ET.Element) -> dict[str, float]:
    """Returns its gains. Each finger is a spring that never saturates, so that the two keep an object centred."""
    limit = next((tag.attrib for tag in joint.findall("limit")), {})
    effort, travel = float(limit.get("effort", 0)), float(limit.get("upper", 0)) - float(limit.get("lower", 0))
    if effort <= 0 or travel <= 0:
        raise ConfigError(f"to simulate the finger {joint.get('name')!r}, give its <limit> an effort and a range")
    for tag in joint.findall("dynamics"):
        joint.remove(tag)
    _add(joint, "dynamics", {"damping": _text(effort / travel * _FINGER_LAG_S)})
    for child in joint.findall("child"):
        _add(xml, "gazebo", {"reference": child.attrib["link"]}, mu1=_FRICTION, mu2=_FRICTION)
    return {"p_gain": effort / travel, "i_gain": 0, "d_gain": 0, "cmd_max": effort, "cmd_min": -effort}


def _object(world: ET.Element, name: str, prop: Prop, mass_kg: float) -> None:
    model = _add(world, "model", {"name": name}, pose=_pose(prop.pose.in_space(prop.z_m)))
    link = _add(model, "link", {"name": "body"})
    body = prop.shapes[0]
    x, y, z = body.size_m
    inertia = {
        "box": pin.Inertia.FromBox(mass_kg, x, y, z),
        "cylinder": pin.Inertia.FromCylinder(mass_kg, x / 2, z),
        "sphere": pin.Inertia.FromSphere(mass_kg, x / 2),
    }[body.kind].inertia
    _add(_add(link, "inertial", mass=mass_kg), "inertia", ixx=inertia[0, 0], iyy=inertia[1, 1], izz=inertia[2, 2])
    _shapes(link, prop.shapes, pin.SE3.Identity())
    if body.kind == "sphere":  # Gazebo has no rolling friction, so a ball gets a small flat base to rest on.
        _geometry(_add(link, "collision", {"name": "base"}), Shape("box", (x / 4, x / 4, x), (0, 0, 0), body.colour))
    for collision in link.findall("collision"):
        _add(_add(_add(collision, "surface"), "friction"), "ode", mu=_FRICTION, mu2=_FRICTION)
    _plugin(
        model,
        "PosePublisher",
        publish_link_pose="false",
        publish_model_pose="true",
        publish_nested_model_pose="true",
        update_frequency=OBJECTS_HZ,
    )


def _shapes(link: ET.Element, shapes: Iterable[Shape], frame: pin.SE3) -> None:
    for shape in shapes:
        pose = _pose(frame * pin.SE3(np.eye(3), np.array(shape.position_m, float)))
        visual = _add(link, "visual", {"name": f"visual_{len(link)}"}, pose=pose)
        _geometry(visual, shape)
        _add(visual, "material", ambient=shape.colour, diffuse=shape.colour)
        if shape.solid:
            _geometry(_add(link, "collision", {"name": f"collision_{len(link)}"}, pose=pose), shape)


def _geometry(parent: ET.Element, shape: Shape) -> None:
    radius = shape.size_m[0] / 2
    sizes: dict[str, Any] = {
        "box": {"size": shape.size_m},
        "cylinder": {"radius": radius, "length": shape.size_m[2]},
        "sphere": {"radius": radius},
    }
    _add(_add(parent, "geometry"), shape.kind, **sizes[shape.kind])


def _camera(link: ET.Element, index: int, camera: Camera, pose: Sequence[float], version: int) -> None:
    width, height = camera.size_px
    attributes = {"name": f"camera_{index}", "type": "camera"}
    sensor = _add(link, "sensor", attributes, pose=pose, topic=camera_topic(index), update_rate=camera.rate_hz)
    across_rad = 2 * math.atan(math.tan(math.radians(camera.fov_deg) / 2) * width / height)
    lens = _add(sensor, "camera", horizontal_fov=across_rad)
    parent, tag = (sensor, "frame_id") if version >= _IONIC else (lens, "optical_frame_id")
    _add(parent, tag).text = camera.frame
    _add(lens, "image", width=width, height=height, format="R8G8B8", anti_aliasing=0)
    _add(lens, "clip", near=0.02, far=60)


def _plugin(parent: ET.Element, system: str, **options: Any) -> None:
    words = "".join(f"-{letter.lower()}" if letter.isupper() else letter for letter in system)
    _add(parent, "plugin", {"filename": f"gz-sim{words}-system", "name": f"gz::sim::systems::{system}"}, **options)


def _add(parent: ET.Element, tag: str, attributes: dict[str, str] | None = None, /, **children: Any) -> ET.Element:
    element = ET.SubElement(parent, tag, attributes or {})
    for name, value in children.items():
        ET.SubElement(element, name).text = _text(value)
    return element


def _pose(pose: pin.SE3) -> list[float]:
    return [*pose.translation, *pin.rpy.matrixToRpy(pose.rotation)]


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(_text, value))
    return f"{value:.9g}" if isinstance(value, float) else str(value)
