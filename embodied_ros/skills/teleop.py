"""Turning keys and sticks into motion."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from embodied_ros.description.robot import Robot
from embodied_ros.motion.commands import Delta, Velocity
from embodied_ros.skills import moves
from embodied_ros.skills.body import PERIOD_S, Body

KEY_HELP = """\
base     w s  forward, back     a d  turn left, right
tip      i k  forward, back     j l  left, right        u o  up, down
wrist    1 2  roll              3 4  pitch              5 6  yaw
gripper  [    open              ]    close
episode  r    record            y n  end as a success, a failure    x  discard
h  stow the arm     space  STOP (latches)     q  quit"""

JOY_HELP = """\
hold LB  left stick drives and turns the base
hold RB  left stick moves the tip, right stick raises and yaws it; A closes, X opens, Y stows
Start    record an episode; the D-pad ends it, up as a success and down as a failure; Back discards it
B        STOP (latches)"""

_DEAD_ZONE = 0.1
_A, _B, _X, _Y, _LB, _RB, _BACK, _START = range(8)
_PAD_UP = 7


@dataclass(frozen=True)
class Intent:
    """What the operator wants now. Rates are shares of the speed limits, from -1 to 1."""

    drive: tuple[float, float] = (0.0, 0.0)
    """Forward and turn."""
    tip: tuple[float, ...] = (0.0,) * 6
    """Along and about the base frame's x, y and z."""
    act: Literal["open", "close", "stow", "stop", "quit"] | None = None
    episode: Literal["start", "success", "failure", "discard"] | None = None
    """For the recorder."""


IDLE = Intent()


def _tip(axis: int, sign: int) -> Intent:
    return Intent(tip=tuple(float(sign * (axis == other)) for other in range(6)))


KEYS = {
    **{key: Intent(drive=rates) for key, rates in {"w": (1, 0), "s": (-1, 0), "a": (0, 1), "d": (0, -1)}.items()},
    **{key: _tip(i // 2, (1, -1)[i % 2]) for i, key in enumerate("ikjluo123456")},
    "[": Intent(act="open"),
    "]": Intent(act="close"),
    "h": Intent(act="stow"),
    " ": Intent(act="stop"),
    "q": Intent(act="quit"),
    "r": Intent(episode="start"),
    "y": Intent(episode="success"),
    "n": Intent(episode="failure"),
    "x": Intent(episode="discard"),
}


def from_joy(axes: Sequence[float], buttons: Sequence[int]) -> Intent:
    """An Xbox layout as ROS's joy_node gives it. Nothing moves unless a shoulder button is held."""

    def pressed(button: int) -> bool:
        return button < len(buttons) and bool(buttons[button])

    def stick(axis: int) -> float:
        value = axes[axis] if axis < len(axes) else 0.0
        return max(-1.0, min(1.0, value)) if math.isfinite(value) and abs(value) > _DEAD_ZONE else 0.0

    if pressed(_B):
        return Intent(act="stop")
    if pressed(_START) or pressed(_BACK):
        return Intent(episode="start" if pressed(_START) else "discard")
    if abs(stick(_PAD_UP)) > 0.5:
        return Intent(episode="success" if stick(_PAD_UP) > 0 else "failure")
    if pressed(_LB) == pressed(_RB):
        return IDLE
    if pressed(_LB):
        return Intent(drive=(stick(1), stick(0)))
    intent = Intent(tip=(stick(1), stick(0), stick(4), 0.0, 0.0, stick(3)))
    if pressed(_Y):
        return replace(IDLE, act="stow")
    return replace(intent, act="close" if pressed(_A) else "open" if pressed(_X) else None)


def obey(body: Body, robot: Robot, intent: Intent, pace: float) -> None:
    """One step, at the share `pace` of the robot's speed limits. Stowing takes as many as it needs."""
    status, limits = body.status(), robot.arm.limits
    if intent.act == "stow":
        moves.stow(body, robot.arm)
    elif any(intent.drive) and robot.base and not status.arm_moving:
        forward, turn = intent.drive
        body.step(Velocity(pace * forward * robot.base.speed_m_s, pace * turn * robot.base.turn_rad_s))
    elif status.base_moving:
        body.step(Velocity())
    elif any(intent.tip) or intent.act:
        step = np.array(intent.tip) * pace * PERIOD_S / max(1.0, math.hypot(*intent.tip[:3]))
        gripper = {"open": 0.0, "close": 1.0}.get(intent.act or "")
        body.step(Delta(step[:3] * limits.tip_speed_m_s, step[3:] * limits.tip_turn_rad_s, PERIOD_S, gripper))
    else:
        body.step()
