"""What `vla_controller` and `serve` need of a policy, wherever it comes from."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from embodied_ros.description.robot import Robot
from embodied_ros.errors import ConfigError
from embodied_ros.motion.kinematics import Array, Kinematics
from embodied_ros.policy.contract import Contract, JointContract
from embodied_ros.policy.embodiment import Embodiment
from embodied_ros.policy.observation import Observation
from embodied_ros.policy.settings import PolicyOptions


class Deployable:
    """A policy that declares its robot, whose cameras are those that it looks at."""

    scales_whole_images = True

    def __init__(
        self, name: str, contract: Contract, robot: Embodiment, image_size_px: tuple[int, int], terminates: bool = True
    ) -> None:
        self.name, self.contract, self.robot = name, contract, robot
        self.image_size_px, self.terminates = image_size_px, terminates
        if isinstance(contract, JointContract) and sorted(contract.joints) != sorted(robot.joints):
            raise ConfigError(f"policy {name!r} must command the arm's joints, which are {', '.join(robot.joints)}")

    def act(self, observation: Observation) -> Array:
        raise NotImplementedError

    def abandon(self) -> None:
        """From any thread: the answer that is being waited for is no longer wanted."""

    def require_trained(self) -> None:
        """Raise if it is known not to be."""

    def require_fit(self, robot: Robot, kinematics: Kinematics) -> None:
        if differences := self.robot.misfits(robot, kinematics):
            raise ConfigError(f"policy {self.name!r} was made for another robot: {'; '.join(differences)}")

    def example(self, cameras: Iterable[str] = ()) -> Observation:
        """Well formed, and of no scene."""
        tip, blank = self.robot.tip.pose(), np.zeros((*self.image_size_px[::-1], 3), np.uint8)
        state = np.array([*tip.translation, *tip.rotation.T[:2].ravel(), 0.0, 0.0])
        images = dict.fromkeys([*self.robot.cameras, *cameras], blank)
        return Observation(images, state, "pick up the object", joints=dict.fromkeys(self.robot.joints, 0.0))


def open_policy(name: str, options: PolicyOptions, timeout_s: float = 10.0) -> Deployable:
    """A checkpoint, the address of `serve`, or a policy file. Only what that kind needs is imported."""
    if name.startswith(("ws://", "wss://")):
        from embodied_ros.policy.remote import ServedPolicy

        return ServedPolicy(name, options.key_variable, timeout_s)
    if name.lower().endswith((".yaml", ".yml")):
        from embodied_ros.policy.foreign import ForeignPolicy

        return ForeignPolicy(Path(name).expanduser(), options, timeout_s)
    from embodied_ros.hardware import use_threads
    from embodied_ros.policy.learned import load_policy

    use_threads(options.threads)
    return load_policy(name, options.device, options.statistics, options.token_by_token, options.plan)
