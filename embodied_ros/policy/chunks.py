"""A chunk of actions as poses in time, so that a late or slow model changes when the arm moves and never how far."""

from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from embodied_ros.description.robot import Limits
from embodied_ros.motion.kinematics import Array, displaced, rotation_between
from embodied_ros.policy.contract import ACTION_NAMES, ActionContract, Step
from embodied_ros.skills.body import SkillCode, SkillError

MAX_STEPS = 1000


@dataclass(frozen=True)
class Chunk:
    start_s: float
    period_s: float
    steps: tuple[Step, ...]
    poses: tuple[pin.SE3, ...]
    """Before the first step, and after each."""

    @classmethod
    def of(cls, actions: Array, contract: ActionContract, limits: Limits, anchor: pin.SE3, start_s: float) -> "Chunk":
        """Raises for actions that cannot be meant. They are never clipped into range."""
        if actions.ndim != 2 or actions.shape[1] != len(ACTION_NAMES) or not 0 < len(actions) <= MAX_STEPS:
            message = f"the policy gave actions of shape {actions.shape}, not 1 to {MAX_STEPS} rows of 8 numbers"
            raise SkillError(SkillCode.STOPPED, message)
        if not np.isfinite(actions).all():
            raise SkillError(SkillCode.STOPPED, "the policy gave an action that is not finite")
        steps, poses = tuple(map(contract.step, actions)), [anchor]
        for step in steps:
            length_m, angle_rad = np.linalg.norm(step.translation_m), np.linalg.norm(step.rotation_rad)
            if length_m > limits.step_m or angle_rad > limits.step_rad:
                raise SkillError(
                    SkillCode.STOPPED,
                    f"the policy asked for a step of {length_m:.3g} m and {angle_rad:.3g} rad, over the limits of "
                    f"{limits.step_m:g} m and {limits.step_rad:g} rad; check the units of its action contract",
                )
            poses.append(poses[-1] if step.terminate else contract.moved(poses[-1], step))
            if step.terminate:
                break
        return cls(start_s, contract.period_s, steps[: len(poses) - 1], tuple(poses))

    @property
    def end_s(self) -> float:
        return self.start_s + self.period_s * len(self.steps)

    def step_at(self, time_s: float) -> Step:
        return self.steps[self._index(time_s)]

    def pose_at(self, time_s: float) -> pin.SE3:
        index = self._index(time_s)
        share = min(1.0, max(0.0, (time_s - self.start_s) / self.period_s - index))
        return between(self.poses[index], self.poses[index + 1], share)

    def _index(self, time_s: float) -> int:
        return min(len(self.steps) - 1, max(0, int((time_s - self.start_s) / self.period_s + 1e-6)))


def between(start: pin.SE3, end: pin.SE3, share: float) -> pin.SE3:
    return displaced(start, share * (end.translation - start.translation), share * rotation_between(start, end))
