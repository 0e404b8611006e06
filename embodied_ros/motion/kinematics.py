"""The arm's kinematics, from a URDF.

The arm is described by its *commanded joints*. Mimic and coupled joints follow these linearly, and every other
joint of the robot stays where it was measured.
"""

import xml.etree.ElementTree as ET
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import daqp
import numpy as np
import pink
import pinocchio as pin
from numpy.typing import NDArray

from embodied_ros.description.robot import Limits, Mount, Robot
from embodied_ros.description.urdf import Urdf, mimics, root_link
from embodied_ros.errors import ConfigError, unknown

Array = NDArray[np.floating[Any]]

BRAKE_S = 0.14
"""Every joint can stop within this time."""
ORIENTATION_COST = 0.3
"""Metres of position error that count as much as a radian."""
_UNBOUNDED = 1e9
_TIP_FRAME = "embodied_ros_tip"
"""Pink finds frames by name alone, which fails where a link and a joint share one."""


class Kinematics:
    """The chain from `base_frame` to `tip`. Safe to share between threads."""

    def __init__(
        self,
        urdf: Urdf,
        tip: str,
        base_frame: str | None = None,
        *,
        mount: Mount | None = None,
        joints: Sequence[str] | None = None,
        coupled: Mapping[str, Mapping[str, float]] | None = None,
        limits: Limits | None = None,
    ) -> None:
        self.urdf = urdf
        self.xml = urdf.parse()
        self.tip = tip
        self.base_frame = base_frame or root_link(self.xml)
        if mount:
            _add_base(self.xml, self.base_frame, mount)
        self.links = {link.get("name", "") for link in self.xml.findall("link")}
        for link in (tip, self.base_frame):
            if link not in self.links:
                raise ConfigError(f"{urdf.source}: {unknown('link', link, self.links)}")
        _attach(self.xml, tip, _TIP_FRAME, _TIP_FRAME, Mount())
        self._types = {joint.get("name"): joint.get("type") for joint in self.xml.findall("joint")}
        _one_coordinate_per_joint(self.xml)
        try:
            self.model = pin.buildModelFromXML(ET.tostring(self.xml, encoding="unicode"))
        except ValueError as error:
            raise ConfigError(f"{urdf.source}: not a valid URDF: {error}") from None
        self._index = {name: self.model.joints[i].idx_q for i, name in enumerate(self.model.names) if i}
        self._mimics = {name: mimic for name, mimic in mimics(self.xml).items() if mimic.driver in self._index}
        self._map_joints(joints, coupled or {})
        self._set_limits(limits or Limits())

    @classmethod
    def of(cls, robot: Robot, urdf: Urdf | None = None) -> "Kinematics":
        """The arm of a robot file. `urdf` is needed when the file names none."""
        if urdf is None:
            if robot.urdf is None:
                raise ConfigError("the robot file names no urdf")
            urdf = Urdf.read(robot.urdf)
        arm = robot.arm
        return cls(
            urdf,
            arm.tip,
            robot.base_frame,
            mount=robot.mount,
            joints=arm.joints,
            coupled=arm.coupled,
            limits=arm.limits,
        )

    def slides(self, joint: str) -> bool:
        return self._types.get(joint) == "prismatic"

    def frame_id(self, link: str) -> int:
        return int(self.model.getFrameId(link, pin.BODY))

    def _map_joints(self, chosen: Sequence[str] | None, coupled: Mapping[str, Mapping[str, float]]) -> None:
        above_tip, above_base = (
            list(self.model.supports[self.model.frames[self.frame_id(link)].parentJoint])
            for link in (self.tip, self.base_frame)
        )
        chain = [self.model.names[joint] for joint in above_tip if joint not in above_base]
        drivers = list(dict.fromkeys(self._mimics[name].driver if name in self._mimics else name for name in chain))
        group_of = {member: name for name, members in coupled.items() for member in members}
        for member, name in group_of.items():
            if member not in drivers or coupled[name][member] == 0:
                raise ConfigError(
                    f"arm.coupled.{name}: {member!r} must be a joint of the arm with a share other than 0"
                )
        available = list(dict.fromkeys(group_of.get(name, name) for name in drivers))
        for name in chosen or ():
            if name not in available:
                raise ConfigError(f"arm.joints: {unknown('joint', name, available)}")
        self.names = tuple(dict.fromkeys(chosen or available))
        if not self.names:
            raise ConfigError(f"no joint moves between {self.base_frame!r} and {self.tip!r}")
        self.measured_names = tuple(drivers)
        """The joints that the joint states must hold."""
        self._shares = [dict(coupled.get(name, {name: 1.0})) for name in self.names]
        self.spread = np.zeros((self.model.nq, len(self.names)))
        """The change of every joint of the model for a change of each commanded joint."""
        for column, shares in enumerate(self._shares):
            for member, share in shares.items():
                self.spread[self._index[member], column] = share
        for name, mimic in self._mimics.items():
            self.spread[self._index[name]] = mimic.multiplier * self.spread[self._index[mimic.driver]]
        self._members = {member for shares in self._shares for member in shares}
        kinds = [self._types[next(iter(shares))] for shares in self._shares]
        self.prismatic = np.array([kind == "prismatic" for kind in kinds])
        self.continuous = np.array([kind == "continuous" for kind in kinds])

    def _set_limits(self, limits: Limits) -> None:
        for name in limits.joints:
            if name not in self.names:
                raise ConfigError(f"arm.limits.joints: {unknown('joint', name, self.names)}")
        self.lower, self.upper = np.zeros(len(self.names)), np.zeros(len(self.names))
        self.speed = np.where(self.prismatic, limits.joint_speed_m_s, limits.joint_speed_rad_s)
        self.acceleration = np.where(self.prismatic, limits.joint_acceleration_m_s2, limits.joint_acceleration_rad_s2)
        offsets = self._configuration(np.zeros(len(self.names)), {})
        for i, name in enumerate(self.names):
            rows = np.flatnonzero(self.spread[:, i])
            bounds = np.stack([self.model.lowerPositionLimit, self.model.upperPositionLimit]) - offsets
            bounds = np.sort(bounds[:, rows] / self.spread[rows, i], axis=0)
            self.lower[i], self.upper[i] = bounds[0].max(), bounds[1].min()
            rated = self.model.velocityLimit[rows] / np.abs(self.spread[rows, i])
            self.speed[i] = rated[rated > 0].min(initial=self.speed[i])
            if override := limits.joints.get(name):
                for values, key in ((self.lower, "lower"), (self.upper, "upper"), (self.speed, "speed")):
                    values[i] = values[i] if getattr(override, key) is None else getattr(override, key)
                self.acceleration[i] = override.acceleration or self.acceleration[i]
            if not self.lower[i] < self.upper[i]:
                raise ConfigError(f"joint {name!r} has no range; give it lower and upper under arm.limits.joints")
        self.speed = np.minimum(self.speed, self.acceleration * BRAKE_S)

    def vector(self, positions: Mapping[str, float], what: str) -> Array:
        """Positions given by the names of the commanded joints, checked against the limits."""
        for name in positions:
            if name not in self.names:
                raise ConfigError(f"{what}: {unknown('joint', name, self.names)}")
        if missing := [name for name in self.names if name not in positions]:
            raise ConfigError(f"{what}: no position for {', '.join(missing)}")
        for name, low, high in zip(self.names, self.lower, self.upper, strict=True):
            if not low <= positions[name] <= high:
                raise ConfigError(f"{what}: {name} = {positions[name]:g} is outside its limits, {low:g} to {high:g}")
        return np.array([positions[name] for name in self.names], dtype=float)

    def commanded(self, measured: Mapping[str, float]) -> Array:
        """The commanded joints' positions, from joint states that hold all of `measured_names`."""
        return np.array([
            sum(measured[member] * share for member, share in shares.items()) / sum(s * s for s in shares.values())
            for shares in self._shares
        ])  # fmt: skip

    def by_joint(self, positions: Array) -> dict[str, float]:
        """The inverse of `commanded`."""
        return {
            member: float(position) * share
            for position, shares in zip(positions, self._shares, strict=True)
            for member, share in shares.items()
        }

    def difference(self, to: Array, start: Array) -> Array:
        """`to - start`, the short way round for continuous joints."""
        change = to - start
        return np.where(self.continuous, (change + np.pi) % (2 * np.pi) - np.pi, change)

    def _configuration(self, positions: Array, others: Mapping[str, float]) -> Array:
        q = np.zeros(self.model.nq)
        for name, index in self._index.items():
            if name not in self._members:
                q[index] = others.get(name, 0.0)
        for name, mimic in self._mimics.items():
            q[self._index[name]] = mimic.multiplier * q[self._index[mimic.driver]] + mimic.offset
        return q + self.spread @ positions

    def posture(self, positions: Array, others: Mapping[str, float] | None = None) -> "Posture":
        """The robot with its commanded joints at `positions`, and its other joints at `others` or else zero."""
        return Posture(self, positions, others or {}, self._configuration(positions, others or {}))

    def solve(self, start: "Posture", target: pin.SE3, tolerance_m: float = 0.002) -> "Posture | None":
        """A posture near `start` that has the tip at `target`, if differential IK leads to one."""
        posture = start
        for _ in range(60):
            distance_m, angle_rad = pose_distance(posture.tip, target)
            if distance_m < tolerance_m and angle_rad * ORIENTATION_COST < tolerance_m:
                return posture
            step = posture.step_towards(target, self.lower - posture.positions, self.upper - posture.positions)
            if (largest := np.abs(step).max()) < 1e-5:
                break
            posture = posture.moved_to(posture.positions + step * min(1.0, 0.3 / largest))
        return None


class Posture:
    """One configuration of the robot. Poses are in the base frame."""

    def __init__(self, kinematics: Kinematics, positions: Array, others: Mapping[str, float], q: Array) -> None:
        self.kinematics = kinematics
        self.positions = positions
        self.others = others
        self.configuration = pink.Configuration(kinematics.model, kinematics.model.createData(), q, copy_data=False)
        self._base = self.configuration.data.oMf[kinematics.frame_id(kinematics.base_frame)]

    def moved_to(self, positions: Array) -> "Posture":
        return self.kinematics.posture(positions, self.others)

    def pose(self, link: str) -> pin.SE3:
        return self._base.actInv(self.configuration.data.oMf[self.kinematics.frame_id(link)])

    @cached_property
    def tip(self) -> pin.SE3:
        return self.pose(self.kinematics.tip)

    @cached_property
    def jacobian(self) -> Array:
        """The tip's linear and angular velocity, along its own axes, for each commanded joint."""
        kinematics = self.kinematics
        frame = kinematics.frame_id(kinematics.tip)
        full = pin.getFrameJacobian(kinematics.model, self.configuration.data, frame, pin.LOCAL)
        return np.reshape(full, (6, -1)) @ kinematics.spread

    def step_towards(self, target: pin.SE3, least: Array, most: Array) -> Array:
        """The change of the commanded joints, between `least` and `most`, that brings the tip nearest `target`."""
        task = pink.FrameTask(_TIP_FRAME, position_cost=1.0, orientation_cost=ORIENTATION_COST, lm_damping=0.5)
        task.set_target(self._base * target)
        hessian, gradient = task.compute_qp_objective(self.configuration)
        spread = self.kinematics.spread
        hessian = spread.T @ hessian @ spread + 1e-7 * np.eye(len(least))
        step, _, status, _ = daqp.solve(hessian, spread.T @ gradient, np.empty((0, len(least))), most, least)
        return np.clip(step, least, most) if status > 0 else np.zeros(len(least))


def pose_distance(a: pin.SE3, b: pin.SE3) -> tuple[float, float]:
    """Metres and radians between two poses."""
    return float(np.linalg.norm(a.translation - b.translation)), float(np.linalg.norm(rotation_between(a, b)))


def rotation_between(start: pin.SE3, end: pin.SE3) -> Array:
    """The rotation vector, in the poses' common frame, that turns `start` into `end`."""
    return np.asarray(pin.log3(end.rotation @ start.rotation.T))


def displaced(pose: pin.SE3, translation: Array, rotation: Array) -> pin.SE3:
    """`pose` moved, and turned about its own origin, by vectors in its parent frame."""
    return pin.SE3(pin.exp3(rotation) @ pose.rotation, pose.translation + translation)


def _add_base(robot: ET.Element, base_frame: str, mount: Mount) -> None:
    if any(link.get("name") == base_frame for link in robot.findall("link")):
        raise ConfigError(f"mount is given, but the URDF already has the base frame {base_frame!r}")
    _attach(robot, base_frame, root_link(robot), base_frame, mount)


def _attach(robot: ET.Element, parent: str, child: str, new_link: str, origin: Mount) -> None:
    ET.SubElement(robot, "link", name=new_link)
    joint = ET.SubElement(robot, "joint", name=f"{new_link}_joint", type="fixed")
    ET.SubElement(joint, "parent", link=parent)
    ET.SubElement(joint, "child", link=child)
    ET.SubElement(joint, "origin", xyz=" ".join(map(str, origin.xyz_m)), rpy=" ".join(map(str, origin.rpy_rad)))


def _one_coordinate_per_joint(robot: ET.Element) -> None:
    """Pinocchio gives a continuous joint two coordinates, and planar and floating joints more."""
    for joint in robot.findall("joint"):
        if joint.get("type") in ("planar", "floating"):
            joint.set("type", "fixed")
        elif joint.get("type") == "continuous":
            joint.set("type", "revolute")
            if (limit := joint.find("limit")) is None:
                limit = ET.SubElement(joint, "limit", effort="0", velocity="0")
            limit.attrib.update(lower=str(-_UNBOUNDED), upper=str(_UNBOUNDED))
