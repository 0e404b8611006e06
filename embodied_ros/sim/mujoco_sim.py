"""The embedded simulator."""

import math

import numpy as np
import pinocchio as pin
from numpy.typing import NDArray

from embodied_ros.description.robot import Robot
from embodied_ros.description.world import World
from embodied_ros.errors import EmbodiedError
from embodied_ros.motion.commands import Velocity
from embodied_ros.motion.kinematics import Array, Kinematics
from embodied_ros.sim.controllers import Controllers
from embodied_ros.sim.mujoco_model import PHYSICS_STEP_S, SERVO_LEAD_S, build_model, mujoco, prop_body
from embodied_ros.sim.scene import Scene, arrange

STEP_S = 0.02
START_S = 1.0
"""The clock starts here, because ROS reads a time of zero as no time at all."""
_EDGE = 0.97
"""An object that reaches into the picture from outside is taken to be this near its edge."""
_DRAWN = np.array([1, 1, 1, 0, 0, 0], np.uint8)
_SIGHT_LINES = np.array([(0, 0, -0.01), (0, 0.015, -0.01), (0, -0.015, -0.01), (0.015, 0, -0.01), (-0.015, 0, -0.01)])


class Simulation:
    """A robot in a room. It is commanded through `controllers`, and time passes only in `step`."""

    def __init__(self, robot: Robot, kinematics: Kinematics, world: World, scene: Scene | int) -> None:
        """A number stands for the scene that has it as its seed."""
        self.controllers = Controllers(robot, kinematics)
        self.scene = scene if isinstance(scene, Scene) else arrange(world, scene)
        self.model = build_model(robot, kinematics.urdf, self.controllers, self.scene)
        self.data = mujoco.MjData(self.model)
        self.joint_names = [self.model.actuator(i).name for i in range(self.model.nu)]
        joints = self.model.actuator_trnid[:, 0]
        self._qpos, self._qvel = self.model.jnt_qposadr[joints], self.model.jnt_dofadr[joints]
        self._actuator = {name: i for i, name in enumerate(self.joint_names)}
        self._base = self.model.body(robot.base_frame).id
        self._objects = {name: self.model.body(prop_body(name)).id for name in world.objects}
        self._steps = 0
        for name, position in self.controllers.joint_targets(0.0)[0].items():
            self.data.joint(name).qpos = position
        mujoco.mj_forward(self.model, self.data)

    @property
    def time_s(self) -> float:
        return START_S + self._steps * STEP_S

    def step(self) -> None:
        """Advance by STEP_S."""
        positions, velocities = self.controllers.joint_targets(self.time_s + STEP_S / 2)
        for name, position in positions.items():
            self.data.ctrl[self._actuator[name]] = position + SERVO_LEAD_S * velocities[name]
        for name, speed in self.controllers.wheel_speeds(self.time_s, STEP_S).items():
            self.data.ctrl[self._actuator[name]] = speed
        mujoco.mj_step(self.model, self.data, round(STEP_S / PHYSICS_STEP_S))
        self._steps += 1

    def joint_states(self) -> tuple[list[float], list[float]]:
        """Positions and velocities, in the order of `joint_names`."""
        return self.data.qpos[self._qpos].tolist(), self.data.qvel[self._qvel].tolist()

    def base_pose(self) -> pin.SE3:
        return self._pose(self._base)

    def base_velocity(self) -> Velocity:
        start = self.model.body_dofadr[self._base]
        return Velocity(
            float(self.data.xmat[self._base][::3] @ self.data.qvel[start : start + 3]), float(self.data.qvel[start + 5])
        )

    def object_poses(self) -> dict[str, pin.SE3]:
        """Ground truth."""
        return {name: self._pose(body) for name, body in self._objects.items()}

    def pixel(self, camera: str, aspect: float, point: Array, name: str | None) -> tuple[float, float] | None:
        """Ground truth: where a point shows, as shares of the width and height; None if it or its object does not."""
        eye, half = self.data.camera(camera), math.tan(math.radians(self.model.camera(camera).fovy[0]) / 2)
        axes = eye.xmat.reshape(3, 3) * (half * aspect, -half, -1)
        across, down, ahead = np.linalg.solve(axes, point - eye.xpos)
        if ahead <= 0:
            return None
        x, y = (min(max(each / ahead, -_EDGE), _EDGE) for each in (across, down))
        inside, hit = max(abs(x), abs(y)) < _EDGE, np.zeros(1, np.int32)
        if name is None:
            return ((x + 1) / 2, (y + 1) / 2) if inside else None
        for direction in point + _SIGHT_LINES - eye.xpos if inside else [axes @ (x, y, 1)]:
            mujoco.mj_ray(self.model, self.data, eye.xpos, direction, _DRAWN, True, -1, hit)
            if hit[0] >= 0 and self.model.geom_bodyid[hit[0]] == self._objects[name]:
                return (x + 1) / 2, (y + 1) / 2
        return None

    def _pose(self, body: int) -> pin.SE3:
        return pin.SE3(self.data.xmat[body].reshape(3, 3), self.data.xpos[body])


class Cameras:
    """Renders a simulation's cameras. For use by the thread that made it."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self._model = model
        self._renderers: dict[tuple[int, int], mujoco.Renderer] = {}

    def render(self, data: mujoco.MjData, camera: str, size_px: tuple[int, int]) -> NDArray[np.uint8]:
        """An RGB image of the given width and height."""
        if size_px not in self._renderers:
            try:
                self._renderers[size_px] = mujoco.Renderer(self._model, size_px[1], size_px[0])
            except Exception as error:
                message = f"cannot render ({error}); install libegl1 and libgl1-mesa-dri, or set MUJOCO_GL"
                raise EmbodiedError(message) from None
        renderer = self._renderers[size_px]
        renderer.update_scene(data, camera)
        return np.asarray(renderer.render())

    def close(self) -> None:
        for renderer in self._renderers.values():
            renderer.close()
