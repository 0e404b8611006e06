"""How closely the gate follows reachable deltas, with an ideal controller, judged by a model of its own.

Each delta joins two postures whose straight way in joint space stays in the workspace and clear of the body.

Usage: python benchmarks/follow_deltas.py --urdf FILE --robot YAML [--deltas 100] [--seed 0]
"""

import argparse
import sys

import numpy as np
import pinocchio as pin

from embodied_ros.description.robot import Robot, load_robot
from embodied_ros.description.urdf import Urdf, mimics
from embodied_ros.errors import EmbodiedError
from embodied_ros.motion.commands import Delta, Now, Velocity
from embodied_ros.motion.gate import TICK_S, Gate
from embodied_ros.motion.kinematics import Array, Kinematics
from embodied_ros.motion.senses import Odometry
from embodied_ros.motion.trajectory import Trajectory

LIMIT_M, LIMIT_DEG = 0.001, 0.5


class Reference:
    """Forward kinematics straight from the URDF and the robot file."""

    def __init__(self, path: str, robot: Robot, names: tuple[str, ...]) -> None:
        self._model, self._robot, self._names = pin.buildModelFromUrdf(path), robot, names
        self._data = self._model.createData()
        self._mimics = mimics(Urdf.read(path).parse())

    def joints(self, positions: Array) -> dict[str, float]:
        joints = {
            member: share * position
            for name, position in zip(self._names, positions, strict=True)
            for member, share in self._robot.arm.coupled.get(name, {name: 1.0}).items()
        }
        followers = {name: mimic for name, mimic in self._mimics.items() if mimic.driver in joints}
        return joints | {name: it.multiplier * joints[it.driver] + it.offset for name, it in followers.items()}

    def tip(self, positions: Array) -> pin.SE3:
        model, change = self._model, np.zeros(self._model.nv)
        for name, position in self.joints(positions).items():
            change[model.joints[model.getJointId(name)].idx_v] = position
        pin.framesForwardKinematics(model, self._data, pin.integrate(model, pin.neutral(model), change))
        tip = self._data.oMf[model.getFrameId(self._robot.arm.tip, pin.BODY)]
        if mount := self._robot.mount:
            return pin.SE3(pin.rpy.rpyToMatrix(*mount.rpy_rad), np.array(mount.xyz_m)) * tip
        return self._data.oMf[model.getFrameId(self._robot.base_frame, pin.BODY)].actInv(tip)


def follow(
    gate: Gate, robot: Robot, reference: Reference, start: Array, delta: Delta, at_s: float
) -> tuple[Array, str]:
    """Every position on the way, and the gate's fault if there is one."""
    trajectory, way, lease = Trajectory.at_rest(at_s, start), [], 0
    gripper = {robot.gripper.joint: robot.gripper.open} if robot.gripper else {}
    gate.arm.forget()
    for time_s in at_s + np.arange(0, 15, TICK_S):
        now = Now(time_s, time_s)
        way.append(trajectory.sample(time_s)[0])
        joints = reference.joints(way[-1]) | gripper
        gate.senses.update_joints(list(joints), joints.values(), now)
        gate.senses.update_odometry(Odometry("odom", pin.SE3.Identity(), Velocity(), now))
        if not lease:
            gate.set_armed(True, now)
            lease = gate.acquire("benchmark", now)
            gate.command(lease, delta, time_s, now)
        gate.heartbeat(lease, now)
        trajectory = gate.tick(now).arm or trajectory
        if not (status := gate.status(now)).arm_moving:
            break
    gate.release(lease, now)
    return np.array(way), "" if status.lease == lease else status.error_msg


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--urdf", required=True)
    parser.add_argument("--robot", required=True)
    parser.add_argument("--deltas", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if args.deltas < 1:
        parser.error("--deltas must be at least 1")
    robot, random = load_robot(args.robot), np.random.default_rng(args.seed)
    kinematics = Kinematics.of(robot, Urdf.read(args.urdf))
    gate, reference = Gate(robot, kinematics), Reference(args.urdf, robot, kinematics.names)
    stow, box, limits = kinematics.vector(robot.arm.stow, "arm.stow"), robot.arm.workspace, robot.arm.limits
    scale = np.where(kinematics.prismatic, 0.4, 1.0)

    def allowed(positions: Array) -> bool:
        tip = reference.tip(positions).translation
        return bool(
            ((kinematics.lower <= positions) & (positions <= kinematics.upper)).all()
            and ((tip - box.min_m > 0.01) & (box.max_m - tip > 0.01)).all()
            and (
                gate.arm.collision.distances(kinematics.posture(positions)) > robot.arm.collision.margin_m + 0.005
            ).all()
        )

    errors, missed = [], 0
    for attempt in range(1000 * args.deltas):
        start = stow + scale * random.uniform(-1, 1, len(stow))
        end = start + scale * random.uniform(-0.1, 0.1, len(stow))
        if not all(map(allowed, np.linspace(start, end, 5))):
            continue
        first, goal = reference.tip(start), reference.tip(end)
        delta = Delta(goal.translation - first.translation, pin.log3(goal.rotation @ first.rotation.T))
        if np.linalg.norm(delta.translation_m) > limits.step_m or np.linalg.norm(delta.rotation_rad) > limits.step_rad:
            continue
        way, fault = follow(gate, robot, reference, start, delta, 1 + 20.0 * attempt)
        left = goal.actInv(reference.tip(way[-1]))
        off_m, off_deg = np.linalg.norm(left.translation), np.degrees(np.linalg.norm(pin.log3(left.rotation)))
        errors.append((off_m, off_deg))
        outside = ((way < kinematics.lower - 1e-6) | (way > kinematics.upper + 1e-6)).any()
        if fault or outside or off_m > LIMIT_M or off_deg > LIMIT_DEG:
            missed += 1
            note = "a joint left its limits" if outside else fault
            print(f"missed by {off_m * 1000:.2f} mm and {off_deg:.2f} degrees from {start.round(2)} {note}")
        if len(errors) == args.deltas:
            worst_m, worst_deg = np.max(errors, axis=0)
            print(
                f"{args.deltas - missed} of {args.deltas} followed; worst {worst_m * 1000:.2f} mm, {worst_deg:.3f} deg"
            )
            return int(missed > 0)
    raise EmbodiedError("too few postures are inside the workspace and clear of the body")


if __name__ == "__main__":
    try:
        sys.exit(main())
    except EmbodiedError as error:
        sys.exit(f"error: {error}")
