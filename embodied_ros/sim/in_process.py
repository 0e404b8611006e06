"""The simulator, the gate and the skills in one process, stepped as fast as they go."""

import contextlib
from collections.abc import Callable, Iterator, Mapping

import pinocchio as pin

from embodied_ros.description.robot import Camera, Robot
from embodied_ros.description.world import World
from embodied_ros.motion.commands import Command, Now, Status
from embodied_ros.motion.gate import Gate
from embodied_ros.motion.gripper_guard import gripper_trajectory
from embodied_ros.motion.kinematics import Array, Kinematics, Posture
from embodied_ros.motion.planar import Pose2
from embodied_ros.motion.senses import Odometry
from embodied_ros.pictures import Rgb
from embodied_ros.sim.mujoco_sim import Cameras, Simulation
from embodied_ros.sim.scene import Scene, locate
from embodied_ros.skills.body import PERIOD_S, SkillCode, SkillError


class SimulatedBody:
    """A `Body` that holds the lease of an armed gate. Its time runs out `limit_s` after it was made."""

    def __init__(
        self, robot: Robot, kinematics: Kinematics, world: World, scene: Scene | int, limit_s: float = 600
    ) -> None:
        self.simulation = Simulation(robot, kinematics, world, scene)
        self.gate = Gate(robot, kinematics)
        self._world = world
        self._due_s = self.time_s()
        self._watch: tuple[float, float, Callable[[], None]] | None = None
        self._deadline_s = self.time_s() + limit_s
        self._sense()
        self.gate.set_armed(True, self._now())
        self._lease = self.gate.acquire("in-process skills", self._now())

    def time_s(self) -> float:
        return self.simulation.time_s

    def status(self) -> Status:
        return self.gate.status(self._now())

    def posture(self) -> Posture:
        return self.gate.senses.posture()

    def base_pose(self) -> Pose2:
        return Pose2.of(self.simulation.base_pose())

    def objects(self, since_s: float = 0.0) -> dict[str, pin.SE3]:
        base = self.simulation.base_pose()
        return {name: base.actInv(pose) for name, pose in self.simulation.object_poses().items()}

    def places(self) -> dict[str, str]:
        """Where each object really is."""
        return locate(self._world, {name: pose.translation for name, pose in self.simulation.object_poses().items()})

    @contextlib.contextmanager
    def every(self, period_s: float, callback: Callable[[], None]) -> Iterator[None]:
        """Meanwhile, call back at the start, after each period, and at the end."""
        callback()
        self._watch = self.time_s() + period_s, period_s, callback
        try:
            yield
        finally:
            self._watch = None
        callback()

    def step(self, command: Command | None = None) -> None:
        self.gate.heartbeat(self._lease, self._now())
        if command is not None:
            self.gate.command(self._lease, command, self.time_s(), self._now())
        self._due_s += PERIOD_S
        while self.time_s() < self._due_s - 1e-9:
            self._tick()
        if self._watch and self.time_s() >= self._watch[0] - 1e-9:
            due_s, period_s, callback = self._watch
            self._watch = due_s + period_s, period_s, callback
            callback()
        if (status := self.status()).lease != self._lease:
            raise SkillError(SkillCode.STOPPED, status.error_msg)
        if self.time_s() > self._deadline_s:
            raise SkillError(SkillCode.TIMEOUT, "the simulation's time is up")

    def _now(self) -> Now:
        return Now(self.time_s(), self.time_s())

    def _tick(self) -> None:
        output, controllers, time_s = self.gate.tick(self._now()), self.simulation.controllers, self.time_s()
        if output.arm is not None:
            controllers.arm.accept(controllers.arm.names, output.arm, time_s)
        if output.gripper is not None:
            controllers.gripper.accept(controllers.gripper.names, gripper_trajectory(output.gripper, time_s), time_s)
        if output.base is not None:
            controllers.drive.accept(output.base, time_s)
        self.simulation.step()
        self._sense()

    def _sense(self) -> None:
        simulation, senses, now = self.simulation, self.gate.senses, self._now()
        senses.update_joints(simulation.joint_names, simulation.joint_states()[0], now)
        senses.update_odometry(Odometry(self._world.frame, simulation.base_pose(), simulation.base_velocity(), now))


class SimulatedEyes:
    """Renders only what is asked for."""

    def __init__(self, simulation: Simulation, cameras: Mapping[str, Camera]) -> None:
        self.cameras = cameras
        self._simulation = simulation
        self._renderer = Cameras(simulation.model)

    def stamp_s(self) -> float:
        return self._simulation.time_s

    def images(self) -> dict[str, Rgb]:
        data = self._simulation.data
        return {name: self._renderer.render(data, name, camera.size_px) for name, camera in self.cameras.items()}

    def pixels(self, point: Array, name: str | None) -> list[tuple[float, float]]:
        """`Simulation.pixel` for each camera, of a point in the base frame, with -1 for out of sight."""
        point = self._simulation.base_pose().act(point)
        return [
            self._simulation.pixel(camera, each.size_px[0] / each.size_px[1], point, name) or (-1, -1)
            for camera, each in self.cameras.items()
        ]

    def close(self) -> None:
        self._renderer.close()
