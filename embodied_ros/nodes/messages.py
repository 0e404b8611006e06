"""Between ROS messages and the core's types."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pinocchio as pin
from builtin_interfaces.msg import Duration, Time
from geometry_msgs.msg import Point, Pose, Quaternion, Twist, Vector3
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from embodied_ros.motion.commands import Command, Delta, Fault, GateError, Grip, JointPath, Mode, Status, Velocity
from embodied_ros.motion.kinematics import Array
from embodied_ros.motion.trajectory import Trajectory
from embodied_ros.msg import BaseVelocity, EndEffectorDelta, GateStatus, JointTarget, ObjectPose, ObjectPoses


def seconds(time: Time | Duration) -> float:
    return float(time.sec + time.nanosec * 1e-9)


def to_time(time_s: float, kind: Any = Time) -> Any:
    whole, nanoseconds = divmod(round(time_s * 1e9), 10**9)
    return kind(sec=whole, nanosec=nanoseconds)


def to_header(time_s: float, frame: str = "") -> Header:
    return Header(stamp=to_time(time_s), frame_id=frame)


def to_vector(values: Array, kind: Any = Vector3) -> Any:
    return kind(x=float(values[0]), y=float(values[1]), z=float(values[2]))


def from_vector(vector: Vector3 | Point) -> Array:
    return np.array([vector.x, vector.y, vector.z])


def to_pose(pose: pin.SE3) -> Pose:
    x, y, z, w = pin.Quaternion(pose.rotation).coeffs().tolist()
    return Pose(position=to_vector(pose.translation, Point), orientation=Quaternion(x=x, y=y, z=z, w=w))


def from_pose(position: Point | Vector3, orientation: Quaternion) -> pin.SE3:
    rotation = pin.Quaternion(orientation.w, orientation.x, orientation.y, orientation.z)
    return pin.SE3(rotation.normalized().matrix(), from_vector(position))


def to_twist(velocity: Velocity) -> Twist:
    return Twist(linear=Vector3(x=float(velocity.forward_m_s)), angular=Vector3(z=float(velocity.turn_rad_s)))


def from_twist(twist: Twist) -> Velocity:
    return Velocity(twist.linear.x, twist.angular.z)


def to_object_poses(poses: Mapping[str, pin.SE3], header: Header) -> ObjectPoses:
    return ObjectPoses(
        header=header, objects=[ObjectPose(name=name, pose=to_pose(pose)) for name, pose in poses.items()]
    )


def to_joint_trajectory(names: Sequence[str], trajectory: Trajectory, start_s: float) -> JointTrajectory:
    """Stamped `start_s`, so that a controller rejects it if it arrives late, and with the points after that."""
    points = [
        JointTrajectoryPoint(
            positions=positions.tolist(),
            velocities=velocities.tolist(),
            time_from_start=to_time(time_s - start_s, Duration),
        )
        for time_s, positions, velocities in zip(
            trajectory.times_s, trajectory.positions, trajectory.velocities, strict=True
        )
        if time_s > start_s
    ]
    return JointTrajectory(header=to_header(start_s), joint_names=list(names), points=points)


def to_joint_path(message: JointTrajectory) -> JointPath:
    width = len(message.joint_names)
    if any(len(point.positions) != width for point in message.points):
        raise GateError(Fault.INVALID_COMMAND, "every point of a trajectory needs a position for each of its joints")
    positions = np.array([point.positions for point in message.points]).reshape(len(message.points), width)
    times_s = np.array([seconds(point.time_from_start) for point in message.points])
    return JointPath(tuple(message.joint_names), positions, times_s)


def from_joint_trajectory(message: JointTrajectory, now_s: float) -> Trajectory:
    """A zero stamp means now, and missing velocities mean rest."""
    path = to_joint_path(message)
    width = len(path.names)
    velocities = [point.velocities if len(point.velocities) == width else [0.0] * width for point in message.points]
    return Trajectory((seconds(message.header.stamp) or now_s) + path.times_s, path.positions, np.array(velocities))


def to_command_message(command: Command, lease: int, header: Header) -> Any:
    """`header` holds the base frame."""
    if isinstance(command, Velocity):
        return BaseVelocity(
            header=header, lease=lease, forward=float(command.forward_m_s), turn=float(command.turn_rad_s)
        )
    if isinstance(command, JointPath):
        points = [
            JointTrajectoryPoint(positions=positions.tolist(), time_from_start=to_time(time_s, Duration))
            for positions, time_s in zip(command.positions, command.times_s, strict=True)
        ]
        trajectory = JointTrajectory(joint_names=list(command.names), points=points)
        return JointTarget(header=header, lease=lease, trajectory=trajectory)
    return EndEffectorDelta(
        header=Header(stamp=header.stamp, frame_id=command.frame or header.frame_id),
        lease=lease,
        translation=to_vector(command.translation_m),
        rotation=to_vector(command.rotation_rad),
        gripper=EndEffectorDelta.KEEP if command.gripper is None else float(command.gripper),
        duration=float(command.duration_s),
        anchor=EndEffectorDelta.MEASURED if command.from_measured else EndEffectorDelta.TARGET,
    )


def from_command_message(message: Any) -> Command:
    if isinstance(message, BaseVelocity):
        return Velocity(message.forward, message.turn)
    if isinstance(message, JointTarget):
        return to_joint_path(message.trajectory)
    if message.anchor not in (message.TARGET, message.MEASURED):
        raise GateError(Fault.INVALID_COMMAND, f"a delta's anchor must be TARGET or MEASURED, not {message.anchor}")
    return Delta(
        from_vector(message.translation),
        from_vector(message.rotation),
        message.duration,
        None if message.gripper == message.KEEP else message.gripper,
        message.header.frame_id,
        message.anchor == message.MEASURED,
    )


def to_gate_status(status: Status, time_s: float) -> GateStatus:
    return GateStatus(header=to_header(time_s), **dataclasses.asdict(status))


def from_gate_status(message: GateStatus) -> Status:
    fields = {field.name: getattr(message, field.name) for field in dataclasses.fields(Status)}
    fields.update(mode=Mode(message.mode), gripper=Grip(message.gripper), error_code=Fault(message.error_code))
    return Status(**fields)


COMMAND_TOPICS = {EndEffectorDelta: "ee_delta", JointTarget: "joint_target", BaseVelocity: "base_velocity"}
