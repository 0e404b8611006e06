"""Stands in for the person in docs/tutorial.md: publishes `joy` for `embodied-ros teleop --joy joy`.

It steers by the simulator's true poses, which go into no episode. Every fourth pick misses on purpose.
Usage: python examples/scripted_gamepad.py ROBOT_FILE OBJECT EPISODES
"""

import contextlib
import math
import sys
from collections.abc import Iterator, Sequence

import numpy as np
from sensor_msgs.msg import Joy

from embodied_ros.description.robot import load_robot
from embodied_ros.motion.commands import Grip
from embodied_ros.nodes.runtime import running
from embodied_ros.nodes.tool_node import ToolNode

CLOSE, OPEN, STOW, MOVE, START = 0, 2, 3, 5, 7
ABOVE = np.array([0.0, 0.0, 0.1])


class Gamepad(ToolNode):
    def __init__(self, robot_file: str) -> None:
        super().__init__("scripted_gamepad", "")
        self._joy, self._robot = self.create_publisher(Joy, "joy", 10), self.connect(load_robot(robot_file))
        self._robot.watch_objects()
        self.spin_until(self._joy.get_subscription_count, 60)
        self.once_it_works(self._robot.objects)

    def hold(self, seconds: float, *buttons: int, sticks: Sequence[float] = (0, 0, 0, 0), pad: float = 0.0) -> None:
        forward, left, up, yaw = map(float, sticks)
        joy = Joy(axes=[left, forward, 0.0, yaw, up, 0.0, 0.0, pad], buttons=[int(i in buttons) for i in range(8)])
        for _ in range(math.ceil(seconds / 0.05)):
            self._joy.publish(joy)
            self.spin_until(lambda: False, 0.04)

    def reach(self, position: np.ndarray, across: np.ndarray) -> None:
        """With the fingers, which move along the tip's x axis, on the line `across`."""
        for _ in range(400):
            tip = self._robot.posture().tip
            turn = math.remainder(math.atan2(across[1], across[0]) - math.atan2(*tip.rotation[1::-1, 0]), math.pi)
            errors = np.append(position - tip.translation, turn / 6)
            if np.abs(errors).max() < 0.007:
                return
            self.hold(0.05, MOVE, sticks=np.clip(12 * errors + 0.1 * np.sign(errors) * (np.abs(errors) > 0.004), -1, 1))
        sys.exit(f"the tip did not reach {position}; is the gate armed, and the robot at the object?")

    def work(self, button: int) -> None:
        self.hold(0.3, MOVE, button)
        while (status := self._robot.status()).gripper is Grip.MOVING or status.arm_moving:
            self.hold(0.1)

    @contextlib.contextmanager
    def episode(self) -> Iterator[None]:
        self.hold(0.2, START)
        yield
        self.hold(0.4)
        self.hold(0.2, pad=1.0 if self._robot.status().gripper is Grip.CONTACT else -1.0)

    def pick_and_put_back(self, name: str, miss: bool, shift: np.ndarray) -> None:
        pose = self._robot.objects()[name]
        at, across = pose.translation + ABOVE * (0.8 if miss else 0.1), pose.rotation[:, 1]
        with self.episode():
            self.reach(at + ABOVE, across)
            self.reach(at, across)
            self.work(CLOSE)
            self.reach(at + ABOVE, across)
        self.reach(at + shift, across)
        self.work(OPEN)
        self.work(STOW)


if __name__ == "__main__":
    robot_file, name, episodes = sys.argv[1:]
    with running(lambda: Gamepad(robot_file)) as gamepad:
        shifts = np.diff(np.random.default_rng(0).uniform(-0.02, 0.02, (int(episodes) + 1, 3)) * (1, 1, 0), axis=0)
        for number, shift in enumerate(shifts):
            gamepad.pick_and_put_back(name, number % 4 == 3, shift)
