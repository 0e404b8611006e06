"""One attempt, from a live graph or a recording, as episodes. Its actions are derived from the joint states."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pinocchio as pin

from embodied_ros.description.robot import Gripper, Robot, Watchdog
from embodied_ros.episodes import layout
from embodied_ros.episodes.layout import Episode, Recording
from embodied_ros.episodes.pairing import Frame, Pairing
from embodied_ros.episodes.reel import Excerpt, Reel
from embodied_ros.episodes.writer import DatasetWriter
from embodied_ros.errors import ConfigError
from embodied_ros.motion.commands import Grip
from embodied_ros.motion.gripper_guard import DEADBAND
from embodied_ros.motion.kinematics import Array, Kinematics
from embodied_ros.pictures import resized
from embodied_ros.policy.contract import ACTION_NAMES, GRIPPER, ROTATION, TERMINATE, TRANSLATION, tool_deltas
from embodied_ros.policy.embodiment import Embodiment
from embodied_ros.policy.observation import CLOSURE, CONTACT, STATE_NAMES, robot_state, tip_of

JOINT_POSITIONS = "joint_positions"
_STILL_M_S, _STILL_RAD_S, _STALLED_PER_S = 0.003, 0.02, 0.1


@dataclass(frozen=True)
class Rig:
    """What is recorded. With no robot, that is the cameras alone."""

    cameras: Sequence[str]
    fps: int
    size_px: tuple[int, int]
    robot: Robot | None = None
    kinematics: Kinematics | None = None

    @property
    def gripper(self) -> Gripper:
        if not (self.robot and self.robot.gripper):
            raise ConfigError("an episode's actions need a gripper in the robot file")
        return self.robot.gripper

    @property
    def joints(self) -> tuple[str, ...]:
        return (*self.kinematics.measured_names, self.gripper.joint) if self.kinematics else ()

    def writer(self, folder: Path) -> DatasetWriter:
        if not self.cameras:
            raise ConfigError("episodes need a camera, and the robot file has none")
        recording = None
        if self.robot and self.kinematics:
            embodiment = Embodiment.of(self.robot, self.kinematics, self.cameras)
            recording = Recording(contract=tool_deltas(1 / self.fps), robot=embodiment)
        names = {layout.STATE: STATE_NAMES, layout.ACTION: ACTION_NAMES, JOINT_POSITIONS: self.joints}
        return DatasetWriter(folder, self.fps, recording, names)


class Take:
    """Feed `pairing`, and then ask for the episodes. Each gap begins a new one, so no training pair spans it."""

    def __init__(self, rig: Rig, folder: Path) -> None:
        self._rig, self._reels = rig, {camera: Reel(folder) for camera in rig.cameras}
        self._positions: list[Array] = []
        self._starts: list[int] = []
        watchdog = rig.robot.watchdog if rig.robot else Watchdog()
        self.pairing = Pairing(rig.cameras, rig.joints, rig.fps, watchdog.joint_states_s, self._add)

    def _add(self, frame: Frame) -> None:
        if any(len(reel) != len(self._positions) for reel in self._reels.values()):
            raise OSError("an earlier frame could not be written")
        for camera, image in frame.images.items():
            self._reels[camera].append(resized(image, self._rig.size_px))
        if not frame.follows:
            self._starts.append(len(self._positions))
        self._positions.append(np.array(list(frame.joints.values())))

    def episodes(self, task: str, success: bool | None, source: str = "", whole: bool = True) -> list[Episode]:
        """`whole` is false if the recording broke off. Only the episode with the attempt's end can be a success."""
        try:
            whole = self.pairing.finish() and whole
        except OSError:  # The disk is full. What is on the reels can still be stored, once there is room.
            whole = False
        spans = [range(*pair) for pair in pairwise([*self._starts, len(self._positions)])]
        if not spans:
            raise ConfigError(f"no frame could be paired: {self._why_not()}")
        found = []
        closing = (
            _closing(self._rig.gripper.closure(np.array(self._positions)[:, -1]))
            if self._rig.joints
            else np.zeros(len(self._positions), bool)
        )
        for number, span in enumerate(spans):
            cut = not whole or span is not spans[-1]
            columns, idle = self._columns(span, closing[span], cut) if self._rig.joints else ({}, 0)
            images = {camera: Excerpt(reel, span) for camera, reel in self._reels.items()}
            notes: dict[str, Any] = {layout.CUT: cut, layout.IDLE: idle, layout.SOURCE: source and f"{source}.{number}"}
            found.append(Episode(task, images, columns, None if cut and success else success, notes))
        return found

    def _columns(self, span: range, closing: Any, cut: bool) -> tuple[dict[str, Any], int]:
        """And how many frames pass before anything moves."""
        rig, kinematics = self._rig, self._rig.kinematics
        assert kinematics
        positions, states = np.array(self._positions[span.start : span.stop]), []
        for row in positions:
            joints = dict(zip(rig.joints, row, strict=True))
            posture = kinematics.posture(kinematics.commanded(joints), joints)
            states.append(robot_state(posture, Grip.UNKNOWN, rig.gripper))
        state, actions = np.array(states), np.zeros((len(span), len(ACTION_NAMES)))
        stalled = np.abs(np.diff(state[:, CLOSURE], prepend=state[0, CLOSURE])) * rig.fps < _STALLED_PER_S
        state[:, CONTACT] = closing & stalled & (state[:, CLOSURE] < 1 - DEADBAND)
        for action, (before, after) in zip(actions, pairwise(map(tip_of, state)), strict=False):
            action[TRANSLATION], action[ROTATION] = _between(before, after)
        actions[:, GRIPPER] = np.append(closing[1:], closing[-1])

        speeds = [np.linalg.norm(actions[:, part], axis=1) * rig.fps for part in (TRANSLATION, ROTATION)]
        busy = np.flatnonzero((speeds[0] > _STILL_M_S) | (speeds[1] > _STILL_RAD_S) | np.append(~stalled[1:], False))
        if not cut:
            actions[busy[-1] + 1 if busy.size else 0 :, TERMINATE] = 1
        columns = {layout.STATE: state, layout.ACTION: actions, JOINT_POSITIONS: positions}
        return {key: each.astype(np.float32) for key, each in columns.items()}, int(busy[0]) if busy.size else len(span)

    def _why_not(self) -> str:
        pairing = self.pairing
        if unheard := pairing.unheard():
            return f"nothing came of {', '.join(unheard)}"
        spans = ", ".join(
            f"{name} {first_s:.2f} to {last_s:.2f} s" for name, (first_s, last_s) in pairing.spans.items()
        )
        return pairing.trouble or f"the streams' stamps never meet; they are {spans}"


def _between(before: pin.SE3, after: pin.SE3) -> tuple[Array, Array]:
    """Along the axes of `before`."""
    step = before.actInv(after)
    return step.translation, pin.log3(step.rotation)


def _closing(closures: Array) -> Any:
    """For each frame, whether the gripper's last real move was to close. An object stops it short of closed."""
    closing, mark = np.zeros(len(closures), bool), closures[0]
    now = mark > 2 * DEADBAND
    for index, closure in enumerate(closures):
        if abs(closure - mark) > DEADBAND:
            now, mark = closure > mark, closure
        mark = max(mark, closure) if now else min(mark, closure)
        closing[index] = now
    return closing
