"""A MuJoCo model of a robot in a scene."""

import os
import xml.etree.ElementTree as ET

import numpy as np
import pinocchio as pin

from embodied_ros.description.robot import Robot
from embodied_ros.description.urdf import Urdf
from embodied_ros.errors import ConfigError
from embodied_ros.sim.controllers import Controllers
from embodied_ros.sim.scene import Prop, Scene

os.environ.setdefault("MUJOCO_GL", "egl")  # MuJoCo reads this once, on import. EGL needs no display.
import mujoco

PHYSICS_STEP_S = 0.004
SERVO_LEAD_S = 0.06
"""The joint servos' damping over their stiffness. A target this far ahead cancels the lag that damping causes."""
OVERVIEW = "overview"
_ROBOT, _ROOM = 2, 1
"""Collision bits: the robot meets the room and the objects, and the gate keeps it from meeting itself."""
_SHAPES = {
    "box": mujoco.mjtGeom.mjGEOM_BOX,
    "cylinder": mujoco.mjtGeom.mjGEOM_CYLINDER,
    "sphere": mujoco.mjtGeom.mjGEOM_SPHERE,
}


def prop_body(name: str) -> str:
    """An object's name in the model, apart from the URDF's names."""
    return f"object/{name}"


def build_model(robot: Robot, urdf: Urdf, controllers: Controllers, scene: Scene) -> mujoco.MjModel:
    xml = urdf.parse()
    for tag in xml.findall("mujoco"):
        xml.remove(tag)
    for joint in xml.findall("joint"):
        for tag in joint.findall("mimic"):
            joint.remove(tag)
    ET.SubElement(ET.SubElement(xml, "mujoco"), "compiler", discardvisual="false", fusestatic="false")
    try:
        spec = mujoco.MjSpec.from_string(ET.tostring(xml, encoding="unicode"))
        spec.meshdir = str(urdf.folder or "")
        _set_options(spec, robot)
        _equip_robot(spec, robot, controllers, scene)
        _furnish(spec, scene)
        return spec.compile()
    except ValueError as error:
        raise ConfigError(f"{urdf.source}: MuJoCo cannot simulate it: {error}") from None


def _set_options(spec: mujoco.MjSpec, robot: Robot) -> None:
    spec.option.timestep = PHYSICS_STEP_S
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 10
    spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP
    # Shadows and multisampling make software rendering a hundred times slower.
    spec.visual.quality.shadowsize = spec.visual.quality.offsamples = 0
    spec.visual.quality.numslices, spec.visual.quality.numstacks, spec.visual.quality.numquads = 16, 8, 1
    spec.visual.global_.offwidth = max([640, *(camera.size_px[0] for camera in robot.cameras.values())])
    spec.visual.global_.offheight = max([480, *(camera.size_px[1] for camera in robot.cameras.values())])
    spec.stat.extent = 1.0
    spec.visual.map.znear, spec.visual.map.zfar = 0.02, 60


def _equip_robot(spec: mujoco.MjSpec, robot: Robot, controllers: Controllers, scene: Scene) -> None:
    root = spec.worldbody.first_body()
    if root.name != robot.base_frame:
        raise ConfigError(f"a simulated robot's base_frame must be its URDF's root, {root.name!r}")
    root.add_freejoint()
    root.pos, root.quat = [*scene.robot[:2], 0], _quaternion(scene.robot.in_space().rotation)

    wheels = (controllers.wheels.left, controllers.wheels.right)
    for geom in spec.geoms:
        if geom.contype:
            geom.contype, geom.conaffinity, geom.group = _ROBOT, _ROOM, 3
            if "caster" in geom.parent.name:
                geom.condim, geom.priority = 1, 1
    for joint in spec.joints:
        if joint.type == mujoco.mjtJoint.mjJNT_FREE:
            continue
        actuator = spec.add_actuator(name=joint.name, target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        sliding = joint.type == mujoco.mjtJoint.mjJNT_SLIDE
        if joint.name in wheels:
            joint.armature = 0.05
            actuator.set_to_velocity(kv=30.0)
        elif joint.name in controllers.fingers:
            joint.armature = 0.5 if sliding else 0.005
            stiffness = 1500.0 if sliding else 15.0
            actuator.set_to_position(kp=stiffness, kv=stiffness * SERVO_LEAD_S)
            joint.damping[0] = stiffness * 0.05  # Keeps fingers at their force limit from slamming shut.
            for geom in joint.parent.geoms:
                geom.condim, geom.friction, geom.priority = 4, [1.5, 0.02, 0.001], 1
                geom.solref, geom.solimp = [0.01, 1], [0.97, 0.995, 0.001, 0.5, 2]
        else:
            joint.armature = 2.0 if sliding else 0.2
            stiffness = 20000.0 if sliding else 1500.0
            actuator.set_to_position(kp=stiffness, kv=stiffness * SERVO_LEAD_S)
            joint.actgravcomp = True
            for body in (joint.parent, *joint.parent.find_all("body")):
                body.gravcomp = 1.0
    for name, mimic in controllers.mimics.items():
        link = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=name, name2=mimic.driver)
        link.data[:5] = mimic.offset, mimic.multiplier, 0, 0, 0

    for name, camera in robot.cameras.items():
        if (body := spec.body(camera.frame)) is None:
            raise ConfigError(f"cameras.{name}: the URDF has no link {camera.frame!r}")
        # MuJoCo's cameras look along -z with y up.
        body.add_camera(name=name, fovy=camera.fov_deg, quat=[0, 1, 0, 0])


def _furnish(spec: mujoco.MjSpec, scene: Scene) -> None:
    room = spec.worldbody
    room.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[20, 20, 20], rgba=[*scene.floor_colour, 1])
    light = room.add_light(dir=scene.light_direction, diffuse=scene.light_colour, specular=[0.05] * 3, castshadow=False)
    light.type = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL
    headlight = spec.visual.headlight
    headlight.ambient, headlight.diffuse, headlight.specular = [scene.ambient] * 3, [0.2] * 3, [0] * 3

    back = np.subtract(scene.overview_eye_m, scene.overview_target_m)
    right = np.cross([0, 0, 1], back)
    axes = np.column_stack([right, np.cross(back, right), back])
    room.add_camera(name=OVERVIEW, pos=scene.overview_eye_m, quat=_quaternion(axes / np.linalg.norm(axes, axis=0)))
    for prop in scene.props:
        _add_prop(room, prop)


def _add_prop(room: mujoco.MjsBody, prop: Prop) -> None:
    body = room.add_body(pos=[*prop.pose[:2], prop.z_m], quat=_quaternion(prop.pose.in_space().rotation))
    if prop.mass_kg:
        body.name = prop_body(prop.name)
        body.add_freejoint()
    for shape in prop.shapes:
        x, y, z = np.array(shape.size_m) / 2
        geom = body.add_geom(type=_SHAPES[shape.kind], pos=shape.position_m, rgba=[*shape.colour, 1])
        geom.size = {"box": [x, y, z], "cylinder": [x, z, 0], "sphere": [x, 0, 0]}[shape.kind]
        geom.contype = geom.conaffinity = _ROOM if shape.solid else 0
        geom.mass = (prop.mass_kg or 1.0) if shape.solid else 0
        if shape.kind == "sphere" and shape.solid:  # Rolling friction, or it would never come to rest.
            geom.condim, geom.friction = 6, [1, 0.01, 0.003]


def _quaternion(rotation: np.ndarray) -> np.ndarray:
    """In MuJoCo's order: w, x, y, z."""
    return np.roll(pin.Quaternion(rotation).coeffs(), 1)
