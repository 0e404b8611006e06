"""Runs a policy on a body: the next chunk is inferred while the current one moves the arm."""

from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pinocchio as pin

from embodied_ros.description.robot import Robot
from embodied_ros.motion.commands import Command, Delta, Grip, JointPath
from embodied_ros.motion.kinematics import Array, Posture, pose_distance, rotation_between
from embodied_ros.pictures import Rgb
from embodied_ros.policy.chunks import Chunk, between
from embodied_ros.policy.contract import ActionContract
from embodied_ros.policy.observation import Observation, Policy, robot_state
from embodied_ros.skills import moves
from embodied_ros.skills.body import PERIOD_S, Body, SkillCode, SkillError

LOOK_AHEAD_S = 0.15
"""Each delta leads to where the chunk will be this much later, which smooths the seam between two chunks."""
SETTLE_S = 0.3
"""After a chunk's end the arm is at rest within this time."""
HELD_S = 1.5
_REMEMBERED = 256

Submit = Callable[[Callable[[Observation], Array], Observation], Future]
"""Starts an inference, as `Executor.submit` does."""


class Eyes(Protocol):
    """A robot's cameras."""

    def stamp_s(self) -> float:
        """When the latest full set of images was taken. Raises if it is too old."""

    def images(self) -> Mapping[str, Rgb]:
        """That set."""


def at_once(act: Callable[[Observation], Array], observation: Observation) -> Future:
    """For a simulation, which waits while the model thinks."""
    answer: Future = Future()
    answer.set_result(act(observation))
    return answer


@dataclass(frozen=True)
class _Moment:
    time_s: float
    state: Array
    measured: pin.SE3
    target: pin.SE3
    posture: Posture


class PolicyRun:
    """One attempt at one task. `max_age_s` limits the time from an image to the actions that answer it."""

    def __init__(
        self, body: Body, robot: Robot, eyes: Eyes, policy: Policy, submit: Submit = at_once, max_age_s: float = 1.5
    ) -> None:
        assert robot.gripper
        self._body, self._eyes, self._policy, self._submit, self._max_age_s = body, eyes, policy, submit, max_age_s
        self._limits, self._gripper, self._contract = robot.arm.limits, robot.gripper, policy.contract
        self.grips: set[Grip] = set()
        """The states that the gripper has been in."""
        self._past: deque[_Moment] = deque(maxlen=_REMEMBERED)
        self._chunk: Chunk | None = None
        self._asked: tuple[_Moment, Future] | None = None
        self._asked_s = self._latency_s = -np.inf
        self._closure: float | None = None

    def until_terminated(self, text: str, timeout_s: float, done_at: Grip | None = None) -> bool:
        """True when the policy says that it is done, and False when its time is up. The arm is then at rest.

        For a policy that never says so, the gripper's being `done_at` for HELD_S says it.
        """
        deadline_s = (undone_s := self._body.time_s()) + timeout_s
        try:
            while True:
                now = self._sense()
                self._take_answer(now)
                undone_s = undone_s if self._body.status().gripper is done_at else now.time_s
                said = self._chunk is not None and self._chunk.step_at(now.time_s).terminate
                terminated = said or now.time_s > undone_s + HELD_S
                if terminated or now.time_s > deadline_s:
                    break
                self._ask(text, now)
                self._body.step(self._command(self._chunk, now) if self._chunk else None)
        finally:
            if self._asked:
                self._asked[1].cancel()
        moves.wait_for_rest(self._body)
        return terminated

    def _sense(self) -> _Moment:
        posture, time_s = self._body.posture(), self._body.time_s()
        self.grips.add(grip := self._body.status().gripper)
        state = robot_state(posture, grip, self._gripper)
        self._past.append(
            _Moment(time_s, state, posture.tip, self._chunk.pose_at(time_s) if self._chunk else posture.tip, posture)
        )
        return self._past[-1]

    def _at(self, time_s: float) -> _Moment:
        """The robot as it was when an image was taken."""
        after = self._past[-1]
        for before in reversed(self._past):
            if before.time_s <= time_s:
                break
            after = before
        share = (
            min(1.0, (time_s - before.time_s) / (after.time_s - before.time_s)) if after.time_s > before.time_s else 0
        )
        state = np.append((before.state + share * (after.state - before.state))[:-1], after.state[-1])
        moved = before.posture.kinematics.difference(after.posture.positions, before.posture.positions)
        posture = before.posture.moved_to(before.posture.positions + share * moved)
        return _Moment(
            time_s,
            state,
            between(before.measured, after.measured, share),
            between(before.target, after.target, share),
            posture,
        )

    def _ask(self, text: str, now: _Moment) -> None:
        stamp_s, chunk, period_s = self._eyes.stamp_s(), self._chunk, self._contract.period_s
        if self._asked or stamp_s < max(self._past[0].time_s, self._asked_s + period_s - PERIOD_S / 2):
            return
        # A model too slow to answer before its chunk is over is asked with the arm at rest.
        if chunk and self._latency_s + period_s > chunk.end_s - chunk.start_s and stamp_s < chunk.end_s + SETTLE_S:
            return
        then, self._asked_s = self._at(stamp_s), stamp_s
        joints = dict(zip(then.posture.kinematics.names, then.posture.positions.tolist(), strict=True))
        observation = Observation(self._eyes.images(), then.state, text, stamp_s, joints)
        self._asked = then, self._submit(self._policy.act, observation)

    def _take_answer(self, now: _Moment) -> None:
        if self._asked is None:
            return
        then, answer = self._asked
        if (age_s := now.time_s - then.time_s) > self._max_age_s:
            message = (
                f"the policy had not answered an image after {age_s:.2f} s, over the limit of {self._max_age_s:g} s"
            )
            raise SkillError(SkillCode.STOPPED, message)
        if not answer.done():
            return
        self._asked, self._latency_s = None, age_s
        # While the arm stands still no step passes, so the chunk begins now.
        still = self._chunk is None or then.time_s >= self._chunk.end_s + SETTLE_S
        actions, start_s = np.asarray(answer.result(), float), now.time_s if still else then.time_s
        if isinstance(self._contract, ActionContract):
            anchor = then.measured if self._contract.anchor == "measured" else then.target
            self._chunk = Chunk.of(actions, self._contract, self._limits, anchor, start_s)
        else:
            self._chunk = Chunk.of_joints(actions, self._contract, self._limits, then.posture, start_s)
        if now.time_s >= start_s + (span_s := len(actions) * self._contract.period_s):
            message = (
                f"the policy's chunk of {span_s:g} s came {age_s:.2f} s after its image, when all of it had expired"
            )
            raise SkillError(SkillCode.STOPPED, message)

    def _command(self, chunk: Chunk, now: _Moment) -> Command:
        limits, tip, goal = self._limits, now.measured, chunk.pose_at(now.time_s + LOOK_AHEAD_S)
        if not isinstance(self._contract, ActionContract) or self._contract.anchor == "target":
            lead_m, lead_rad = pose_distance(tip, now.target)
            if lead_m > limits.step_m or lead_rad > limits.step_rad:
                message = (
                    f"the policy's target is {lead_m:.2f} m and {lead_rad:.2f} rad ahead of the arm; is it blocked?"
                )
                raise SkillError(SkillCode.STOPPED, message)
        closure = chunk.step_at(now.time_s).closure
        if chunk.joints is not None:
            if closure not in (None, self._closure):  # A joint target has no gripper, so this takes a turn of its own.
                self._closure = closure
                return Delta(gripper=closure)
            positions = chunk.joints_at(now.time_s + LOOK_AHEAD_S)
            return JointPath(now.posture.kinematics.names, positions[None], np.array([LOOK_AHEAD_S]))
        distance_m, angle_rad = pose_distance(tip, goal)
        share = 1 / max(1.0, distance_m / (0.8 * limits.step_m), angle_rad / (0.8 * limits.step_rad))
        return Delta(
            share * (goal.translation - tip.translation),
            share * rotation_between(tip, goal),
            LOOK_AHEAD_S,
            closure,
            from_measured=True,
        )
