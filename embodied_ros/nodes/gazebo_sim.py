"""The `gazebo_sim` node: runs Gazebo and a bridge to it, and shows the ordinary robot interface."""

import json
import secrets
import subprocess
import sys
import tempfile
import time
import xml.etree.ElementTree as ET
from collections import deque
from pathlib import Path
from typing import Any

import pinocchio as pin
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Float64

from embodied_ros.errors import ConfigError, EmbodiedError
from embodied_ros.launching.children import end_children, start_child
from embodied_ros.motion.commands import Now, Velocity
from embodied_ros.nodes.images import camera_info_topic, image_type
from embodied_ros.nodes.messages import from_pose, seconds
from embodied_ros.nodes.parameters import GazeboParameters
from embodied_ros.nodes.runtime import LATEST, run_node
from embodied_ros.nodes.sim_node import SimNode
from embodied_ros.sim import gazebo_topics as topics
from embodied_ros.sim.controllers import Controllers
from embodied_ros.sim.gazebo_install import Gazebo, find_gazebo
from embodied_ros.sim.gazebo_servos import CONTROL_PERIOD_S, Servos
from embodied_ros.sim.scene import OVERVIEW_CAMERA, arrange
from embodied_ros.sim.sdf import OBJECTS_HZ, robot_urdf, world_sdf

START_S = 120.0
_GRACE_S = 3.0
_KILL_GROUP = ("/bin/sh", "-c", 'trap "kill -KILL 0" INT TERM; "$@" & wait $!', "gazebo")
"""Runs a command, and answers a signal by killing its own process group. Gazebo has nothing to save, its renderer
crashes in an orderly exit, and its window is a grandchild that a signal would miss."""
_TRACK_POSES = 6
"""The base's velocity is a mean over this many poses, so that rocking on its casters does not count as driving."""
_REPEAT_S = 0.5
"""A command is sent when it changes, and this often in case it was lost."""


class GazeboSim(SimNode):
    parameters: GazeboParameters

    def __init__(self) -> None:
        super().__init__("gazebo_sim", GazeboParameters)
        self._servos = Servos(Controllers(self.robot, self.kinematics))
        self._cameras = [self.resolve_topic_name(c.topic) for c in (*self.robot.cameras.values(), OVERVIEW_CAMERA)]
        for topic in (topic for topic in self._cameras if image_type(topic) is not Image):
            raise ConfigError(f"Gazebo publishes no compressed images, so it cannot serve {topic}")
        self._names = {topics.object_model(index): name for index, name in enumerate(self.world.objects)}
        self._objects: dict[str, pin.SE3] = {}
        self._time_s = self._objects_s = self._repeat_s = self._last_wall_s = 0.0
        self._track: deque[tuple[float, pin.SE3]] = deque(maxlen=_TRACK_POSES)
        self._first: Now | None = None
        self._children: dict[str, subprocess.Popen] = {}
        self._outlets = [
            self.create_publisher(Float64, topics.joint_topic(i), 1) for i in range(len(self._servos.start))
        ]
        self._sent = [0.0] * len(self._outlets)
        self.connect(self._servos.controllers)

        gazebo = find_gazebo()
        try:
            with tempfile.TemporaryDirectory(prefix="embodied_ros_gazebo_") as folder:
                self._write_files(Path(folder), gazebo.version())
                self._start(gazebo, Path(folder))
                self.every(0.2, self._watch)
                self._warm_up()
        except BaseException:
            self.close()
            raise
        self.create_subscription(JointState, topics.JOINT_STATES, self._on_joints, LATEST)
        self.create_subscription(Odometry, topics.ODOMETRY, self._on_odometry, LATEST)
        self.create_subscription(TransformStamped, topics.OBJECT_POSE, self._on_object, 2 * len(self._names) + 1)
        if not self._names:
            self.every(1 / OBJECTS_HZ, lambda: self.publish_objects(self._time_s, {}))

    def time_s(self) -> float:
        return self._time_s

    def close(self) -> None:
        end_children(list(self._children.values()), _GRACE_S)
        if self._first and (simulated_s := self._time_s - self._first.ros_s):
            factor = simulated_s / (self._last_wall_s - self._first.steady_s)
            self.get_logger().info(f"simulated {simulated_s:.1f} s at a real-time factor of {factor:.2f}")

    def _write_files(self, folder: Path, version: int) -> None:
        scene, objects = arrange(self.world, self.parameters.seed), list(self.world.objects)
        for name, xml in (
            ("robot.urdf", robot_urdf(self.robot, self.kinematics.urdf, self._servos, version)),
            ("world.sdf", world_sdf(scene, objects, self.robot, folder / "robot.urdf", self.parameters.gui, version)),
        ):
            ET.ElementTree(xml).write(folder / name, encoding="utf-8")
        cameras = [(topic, camera_info_topic(topic)) for topic in self._cameras]
        (folder / "bridge.yaml").write_text(json.dumps(topics.all_routes(len(self._outlets), len(objects), cameras)))

    def _start(self, gazebo: Gazebo, folder: Path) -> None:
        partition = f"embodied_ros_{secrets.token_hex(6)}"
        private = {
            "GZ_PARTITION": partition,
            "GZ_IP": "127.0.0.1",
            "GZ_RELAY": "",
            "GZ_TRANSPORT_IMPLEMENTATION": "zeromq",
        }
        environment, program = gazebo.environment() | private, [*_KILL_GROUP, str(gazebo.program), "sim"]
        if self.parameters.gui and not (environment.get("DISPLAY") or environment.get("WAYLAND_DISPLAY")):
            raise EmbodiedError("gui is set, but there is no display; set DISPLAY, or launch with gui:=false")
        server = [*program, "-s", "-r", "--headless-rendering", str(folder / "world.sdf")]
        self._children["Gazebo"] = start_child(server, env=environment)

        options = ["--ros-args", "-r", f"__ns:={self.get_namespace()}", "-p", f"config_file:='{folder}/bridge.yaml'"]
        if gazebo.ros_gz_bridge:
            bridge = [str(gazebo.ros_gz_bridge), *options]
        else:
            module = [sys.executable, "-P", "-m", "embodied_ros.nodes.gazebo_bridge"]
            bridge = [*module, *options, "-p", f"bindings:='{gazebo.bindings}'"]
        self._children["the bridge"] = start_child(bridge, env=gazebo.bridge_environment() | private)
        if self.parameters.gui:
            self._children["the window"] = start_child([*program, "-g"], env=environment)
        self.get_logger().info(f"started {gazebo.program} with GZ_IP=127.0.0.1 GZ_PARTITION={partition}")

    def _watch(self) -> None:
        for name, child in list(self._children.items()):
            if (status := child.poll()) is None:
                continue
            if name != "the window":
                raise EmbodiedError(f"{name} ended with status {status}; its own messages are above")
            self.get_logger().warning(f"the window ended with status {status}; the simulation goes on")
            del self._children[name]

    def _warm_up(self) -> None:
        """Render each camera once. That first frame halts Gazebo for seconds, which would stop a moving robot."""
        waiting = set(self._cameras)
        subscriptions: list[Any] = [
            self.create_subscription(Image, topic, lambda _, topic=topic: waiting.discard(topic), 1, raw=True)
            for topic in self._cameras
        ]
        started_s = time.monotonic()
        if not self.spin_until(lambda: not waiting, START_S):
            raise EmbodiedError(
                f"Gazebo rendered nothing for {', '.join(sorted(waiting))} in {START_S:g} s; "
                "install libegl1 and libgl1-mesa-dri"
            )
        for subscription in subscriptions:
            self.destroy_subscription(subscription)
        self.get_logger().info(f"Gazebo is ready after {time.monotonic() - started_s:.1f} s")

    def _on_joints(self, message: JointState) -> None:
        """One control period. ros_gz_bridge passes on every physics step, so most of its messages are skipped."""
        if (time_s := seconds(message.header.stamp)) < self._time_s:
            raise EmbodiedError("Gazebo was reset, which the controllers and the world state cannot follow")
        if time_s < self._time_s + CONTROL_PERIOD_S * 0.7:
            return
        self._time_s, self._last_wall_s = time_s, time.monotonic()
        self._first = self._first or Now(time_s, self._last_wall_s)
        positions = self._servos.positions(dict(zip(message.name, message.position, strict=True)))
        if repeat := time_s >= self._repeat_s:
            self._repeat_s = time_s + _REPEAT_S
        commands = self._servos.commands(time_s, positions)
        for outlet, command, sent in zip(self._outlets, commands, self._sent, strict=True):
            if repeat or command != sent:
                outlet.publish(Float64(data=command))
        self._sent = commands
        self.publish_joints(time_s, message.name, list(positions.values()), message.velocity)

    def _on_odometry(self, message: Odometry) -> None:
        """The velocity comes from the poses, because Gazebo's own leaps when the heading passes pi."""
        time_s, pose = (
            seconds(message.header.stamp),
            from_pose(message.pose.pose.position, message.pose.pose.orientation),
        )
        self._track.append((time_s, pose))
        first_s, first = self._track[0]
        if time_s > first_s:
            twist = pin.log6(first.actInv(pose)).vector / (time_s - first_s)
            self.publish_base(time_s, pose, Velocity(twist[0], twist[5]))

    def _on_object(self, message: TransformStamped) -> None:
        """Poses come one by one. A full set goes out with the stamp of its first."""
        if not self._objects:
            self._objects_s = seconds(message.header.stamp)
        name, transform = self._names[message.child_frame_id], message.transform
        self._objects[name] = from_pose(transform.translation, transform.rotation)
        if len(self._objects) == len(self._names):
            self.publish_objects(self._objects_s, {name: self._objects[name] for name in self.world.objects})
            self._objects = {}


if __name__ == "__main__":
    run_node(GazeboSim)
