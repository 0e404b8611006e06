"""The facts about a robot that a model's weights depend on."""

from collections.abc import Iterable

import numpy as np
import pinocchio as pin

from embodied_ros.config import Name, Section, Vector3
from embodied_ros.description.robot import Robot
from embodied_ros.errors import ConfigError, unknown
from embodied_ros.motion.kinematics import Kinematics, pose_distance

SAME_M, SAME_RAD = 0.02, 0.06


class Placement(Section):
    """A pose in the base frame, with the arm stowed."""

    position_m: Vector3
    rotation_rad: Vector3

    @classmethod
    def of(cls, pose: pin.SE3) -> "Placement":
        return cls(
            position_m=pose.translation.round(4).tolist(), rotation_rad=pin.log3(pose.rotation).round(4).tolist()
        )

    def pose(self) -> pin.SE3:
        return pin.SE3(pin.exp3(np.array(self.rotation_rad)), np.array(self.position_m))


class Embodiment(Section):
    joints: tuple[Name, ...]
    gripper_width_m: float
    tip: Placement
    cameras: dict[Name, Placement | None]
    """None for a camera whose frame is not in the URDF."""

    @classmethod
    def of(cls, robot: Robot, kinematics: Kinematics, cameras: Iterable[str] | None = None) -> "Embodiment":
        if robot.gripper is None:
            raise ConfigError("a policy needs a gripper in the robot file")
        stowed = kinematics.posture(kinematics.vector(robot.arm.stow, "arm.stow"))
        placements = {}
        for name in robot.cameras if cameras is None else cameras:
            if name not in robot.cameras:
                raise ConfigError(
                    f"the robot file lacks a camera of the model: {unknown('camera', name, robot.cameras)}"
                )
            frame = robot.cameras[name].frame
            placements[name] = Placement.of(stowed.pose(frame)) if frame in kinematics.links else None
        tip = Placement.of(stowed.tip)
        return cls(joints=kinematics.names, gripper_width_m=robot.gripper.width_m, tip=tip, cameras=placements)

    def misfits(self, robot: Robot, kinematics: Kinematics) -> list[str]:
        """The same as `differences`, for a robot file."""
        try:
            return self.differences(Embodiment.of(robot, kinematics, self.cameras))
        except ConfigError as error:
            return [str(error)]

    def differences(self, robot: "Embodiment") -> list[str]:
        """How `robot` differs from this one, for which the weights were made."""
        found = []
        if sorted(robot.joints) != sorted(self.joints):
            found.append(f"its joints are {', '.join(robot.joints)}, not {', '.join(self.joints)}")
        if abs(robot.gripper_width_m - self.gripper_width_m) > SAME_M / 4:
            found.append(f"its gripper opens {robot.gripper_width_m:g} m, not {self.gripper_width_m:g} m")
        pairs = {f"camera {name!r}": (ours, robot.cameras.get(name)) for name, ours in self.cameras.items()}
        for what, (ours, theirs) in ({"stowed tip": (self.tip, robot.tip)} | pairs).items():
            if ours and theirs:
                distance_m, angle_rad = pose_distance(ours.pose(), theirs.pose())
                if distance_m > SAME_M or angle_rad > SAME_RAD:
                    found.append(f"its {what} is {distance_m:.2f} m and {angle_rad:.2f} rad from where it was")
            elif ours != theirs:
                found.append(f"its {what} is mounted differently")
        return found
