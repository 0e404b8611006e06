"""The `mujoco_sim` node: the embedded simulator, in real time."""

import copy
import threading
import time
from dataclasses import dataclass
from typing import Any

from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image

from embodied_ros.description.robot import Camera
from embodied_ros.errors import EmbodiedError
from embodied_ros.nodes.images import camera_info_topic, image_type, pinhole_info, to_compressed, to_image
from embodied_ros.nodes.messages import to_header, to_time
from embodied_ros.nodes.runtime import run_node
from embodied_ros.nodes.sim_node import SimNode
from embodied_ros.sim.mujoco_model import OVERVIEW, mujoco
from embodied_ros.sim.mujoco_sim import STEP_S, Cameras, Simulation
from embodied_ros.sim.scene import OVERVIEW_CAMERA

_CATCH_UP_STEPS = 4
"""A late tick makes up this many steps at most. Beyond that the simulation falls behind the wall clock."""
_OBJECTS_S = 0.1


@dataclass
class _Stream:
    name: str
    camera: Camera
    images: Any
    infos: Any
    due_s: float = 0.0


class MujocoSim(SimNode):
    def __init__(self) -> None:
        super().__init__("mujoco_sim")
        self._simulation = Simulation(self.robot, self.kinematics, self.world, self.parameters.seed)
        self.connect(self._simulation.controllers)
        self._sim_clock = self.create_publisher(Clock, "clock", 10)
        self._streams = [
            _Stream(
                name,
                camera,
                self.create_publisher(image_type(camera.topic), camera.topic, 2),
                self.create_publisher(CameraInfo, camera_info_topic(camera.topic), 2),
            )
            for name, camera in (self.robot.cameras | {OVERVIEW: OVERVIEW_CAMERA}).items()
        ]
        self._snapshot = copy.copy(self._simulation.data)
        self._shots: list[_Stream] = []
        self._shot_s = self._objects_due_s = 0.0
        self._wanted = threading.Event()
        self._renderer = threading.Thread(target=self._render, daemon=True)
        self._renderer.start()
        self._stepped_s = time.monotonic()
        self.every(STEP_S, self._tick)

    def time_s(self) -> float:
        return self._simulation.time_s

    def close(self) -> None:
        self.closing.set()
        self._wanted.set()
        self._renderer.join(2.0)

    def _tick(self) -> None:
        simulation = self._simulation
        owed = round((time.monotonic() - self._stepped_s) / STEP_S)
        self._stepped_s += owed * STEP_S
        for _ in range(min(owed, _CATCH_UP_STEPS)):
            simulation.step()
        time_s = simulation.time_s
        self._sim_clock.publish(Clock(clock=to_time(time_s)))
        self.publish_joints(time_s, simulation.joint_names, *simulation.joint_states())
        self.publish_base(time_s, simulation.base_pose(), simulation.base_velocity())
        if time_s >= self._objects_due_s:
            self._objects_due_s = time_s + _OBJECTS_S - STEP_S / 2
            self.publish_objects(time_s, simulation.object_poses())
        if not self._wanted.is_set():
            self._request_images(time_s)

    def _request_images(self, time_s: float) -> None:
        """Only cameras that someone watches are rendered, in another thread and from a copy of the state."""
        self._shots = [each for each in self._streams if time_s >= each.due_s and each.images.get_subscription_count()]
        if self._shots:
            for stream in self._shots:
                stream.due_s = max(stream.due_s, time_s - STEP_S) + 1 / stream.camera.rate_hz
            mujoco.mj_copyData(self._snapshot, self._simulation.model, self._simulation.data)
            self._shot_s = time_s
            self._wanted.set()

    def _render(self) -> None:
        cameras = Cameras(self._simulation.model)
        try:
            while self._wanted.wait() and not self.closing.is_set():
                for stream in self._shots:
                    camera, header = stream.camera, to_header(self._shot_s, stream.camera.frame)
                    stream.infos.publish(pinhole_info(camera.size_px, camera.fov_deg, header))
                    to_message = to_image if stream.images.msg_type is Image else to_compressed
                    stream.images.publish(
                        to_message(cameras.render(self._snapshot, stream.name, camera.size_px), header)
                    )
                self._wanted.clear()
        except EmbodiedError as error:
            self.get_logger().error(str(error))
        finally:
            cameras.close()


if __name__ == "__main__":
    run_node(MujocoSim)
