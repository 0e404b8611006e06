"""Whether weights may move a robot."""

import numpy as np

from embodied_ros.description.robot import Robot
from embodied_ros.errors import ConfigError
from embodied_ros.motion.kinematics import Kinematics
from embodied_ros.policy.contract import ROTATION, TRANSLATION
from embodied_ros.policy.settings import PolicySettings, Sight
from embodied_ros.training.checkpoint import Checkpoint


def require_trained(checkpoint: Checkpoint) -> None:
    if not checkpoint.trained:
        raise ConfigError(f"checkpoint {checkpoint.name!r} is untrained")


def require_fit(checkpoint: Checkpoint, settings: Sight, robot: Robot, kinematics: Kinematics) -> None:
    what = f"checkpoint {checkpoint.name!r}"
    require_trained(checkpoint)
    if differences := settings.robot.misfits(robot, kinematics):
        raise ConfigError(
            f"{what} was made for another robot: {'; '.join(differences)}. "
            f"Record this one, and fine-tune with `embodied-ros train {checkpoint.card.kind} --from`"
        )
    if not isinstance(settings, PolicySettings):
        return
    most = np.abs([[each.low, each.high] for each in settings.statistics.values()]).max(axis=1).min(axis=0)
    limits, contract = robot.arm.limits, settings.contract
    length_m, angle_rad = (
        most[TRANSLATION].max() * contract.translation_unit_m,
        most[ROTATION].max() * contract.rotation_unit_rad,
    )
    if length_m > limits.step_m or angle_rad > limits.step_rad:
        raise ConfigError(
            f"{what} takes steps of up to {length_m:.3g} m and {angle_rad:.3g} rad, over the robot file's step_m of "
            f"{limits.step_m:g} and step_rad of {limits.step_rad:g}; check the units of its action contract"
        )
