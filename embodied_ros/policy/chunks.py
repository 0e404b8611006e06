"""A chunk of actions as poses in time, so that a late or slow model changes when the arm moves and never how far."""

from dataclasses import dataclass
from itertools import pairwise
from typing import SupportsFloat

import numpy as np
import pinocchio as pin

from embodied_ros.description.robot import Limits
from embodied_ros.motion.kinematics import Array, Posture, displaced, pose_distance, rotation_between
from embodied_ros.policy.contract import TERMINATE, ActionContract, Contract, JointContract, Step
from embodied_ros.skills.body import SkillCode, SkillError

MAX_STEPS = 1000


@dataclass(frozen=True)
class Chunk:
    start_s: float
    period_s: float
    steps: tuple[Step, ...]
    poses: tuple[pin.SE3, ...]
    """Before the first step, and after each."""
    joints: Array | None = None
    """The same, from a policy that commands joints."""

    @classmethod
    def of(cls, actions: Array, contract: ActionContract, limits: Limits, anchor: pin.SE3, start_s: float) -> "Chunk":
        """Raises for actions that cannot be meant. They are never clipped into range."""
        steps, poses = tuple(map(contract.step, _until_terminate(actions, contract))), [anchor]
        for step in steps:
            _require_within(limits, np.linalg.norm(step.translation_m), np.linalg.norm(step.rotation_rad))
            poses.append(poses[-1] if step.terminate else contract.moved(poses[-1], step))
        return cls(start_s, contract.period_s, steps, tuple(poses))

    @classmethod
    def of_joints(
        cls, actions: Array, contract: JointContract, limits: Limits, start: Posture, start_s: float
    ) -> "Chunk":
        """The limits on a step hold for each joint, and for the tip."""
        actions = _until_terminate(actions, contract)
        postures, steps = [start, *contract.postures(actions, start)], []
        if actions[-1, TERMINATE] > 0.5:
            postures[-1] = postures[-2]
        for action, (before, after) in zip(actions, pairwise(postures), strict=True):
            change, sliding = np.abs(after.positions - before.positions), start.kinematics.prismatic
            _require_within(limits, change[sliding].max(initial=0), change[~sliding].max(initial=0))
            _require_within(limits, *pose_distance(before.tip, after.tip))
            steps.append(contract.step(action, before.tip, after.tip))
        poses, joints = tuple(each.tip for each in postures), np.array([each.positions for each in postures])
        return cls(start_s, contract.period_s, tuple(steps), poses, joints)

    @property
    def end_s(self) -> float:
        return self.start_s + self.period_s * len(self.steps)

    def step_at(self, time_s: float) -> Step:
        return self.steps[self._index(time_s)]

    def pose_at(self, time_s: float) -> pin.SE3:
        index = self._index(time_s)
        return between(self.poses[index], self.poses[index + 1], self._share(time_s))

    def joints_at(self, time_s: float) -> Array:
        assert self.joints is not None
        before, after = self.joints[self._index(time_s) :][:2]
        return np.asarray(before + self._share(time_s) * (after - before))

    def _share(self, time_s: float) -> float:
        return min(1.0, max(0.0, (time_s - self.start_s) / self.period_s - self._index(time_s)))

    def _index(self, time_s: float) -> int:
        return min(len(self.steps) - 1, max(0, int((time_s - self.start_s) / self.period_s + 1e-6)))


def _until_terminate(actions: Array, contract: Contract) -> Array:
    width = len(contract.names)
    if actions.ndim != 2 or actions.shape[1] != width or not 0 < len(actions) <= MAX_STEPS:
        message = f"the policy gave actions of shape {actions.shape}, not 1 to {MAX_STEPS} rows of {width} numbers"
        raise SkillError(SkillCode.STOPPED, message)
    if not np.isfinite(actions).all():
        raise SkillError(SkillCode.STOPPED, "the policy gave an action that is not finite")
    return actions[: np.append(actions[:, TERMINATE] > 0.5, True).argmax() + 1]


def _require_within(limits: Limits, length_m: SupportsFloat, angle_rad: SupportsFloat) -> None:
    if float(length_m) > limits.step_m or float(angle_rad) > limits.step_rad:
        raise SkillError(
            SkillCode.STOPPED,
            f"the policy asked for a step of {length_m:.3g} m and {angle_rad:.3g} rad, over the limits of "
            f"{limits.step_m:g} m and {limits.step_rad:g} rad; check the units of its action contract",
        )


def between(start: pin.SE3, end: pin.SE3, share: float) -> pin.SE3:
    return displaced(start, share * (end.translation - start.translation), share * rotation_between(start, end))
