"""Checks of an arm's description, with no robot running."""

import numpy as np

from embodied_ros.description.robot import Robot
from embodied_ros.errors import EmbodiedError
from embodied_ros.motion.arm_guard import ArmGuard
from embodied_ros.motion.kinematics import Kinematics, Posture
from embodied_ros.preflight.checks import Caution, Checklist

_TRIALS = 30


def check_kinematics(checks: Checklist, kinematics: Kinematics) -> None:
    random = np.random.default_rng(0)
    low, high = np.maximum(kinematics.lower, kinematics.upper.clip(max=np.pi) - 2 * np.pi), kinematics.upper
    high = np.minimum(high, low + 2 * np.pi)
    postures = [kinematics.posture(low + random.uniform(0.1, 0.9, len(low)) * (high - low)) for _ in range(_TRIALS)]

    def chain() -> str:
        ranges = [
            f"{name} ({'continuous' if endless else f'{lower:.3g} to {upper:.3g}'})"
            for name, lower, upper, endless in zip(
                kinematics.names, kinematics.lower, kinematics.upper, kinematics.continuous, strict=True
            )
        ]
        return f"from {kinematics.base_frame} to {kinematics.tip}: {', '.join(ranges)}"

    def freedom() -> str:
        rank = max(int(np.linalg.matrix_rank(posture.jacobian, 1e-6)) for posture in postures)
        if rank < 6:
            raise Caution(f"the tip has {rank} of 6 degrees of freedom; other deltas are followed as nearly as it can")
        return "the tip has all 6 degrees of freedom"

    def inverse() -> str:
        solved = sum(_returns(posture, random.uniform(-0.03, 0.03, len(low)) * (high - low)) for posture in postures)
        if solved < 0.9 * _TRIALS:
            raise EmbodiedError(
                f"only {solved} of {_TRIALS} reachable poses were found; check the URDF's units and axes"
            )
        return f"{solved} of {_TRIALS} reachable poses were found to within 0.5 mm"

    checks.run("chain", chain)
    checks.run("freedom", freedom)
    checks.run("inverse kinematics", inverse)


def _returns(posture: Posture, offset: np.ndarray) -> bool:
    return posture.kinematics.solve(posture.moved_to(posture.positions + offset), posture.tip, 0.0005) is not None


def check_guard(checks: Checklist, robot: Robot, kinematics: Kinematics) -> None:
    """What the gate checks when it starts."""

    def guard() -> str:
        collision = ArmGuard(robot.arm, kinematics).collision
        notes = []
        if not len(collision):
            notes.append("no collision shapes can meet, so self-collision is not checked; add them to the URDF")
        if collision.approximated:
            notes.append(f"{len(collision.approximated)} links lack their meshes and are taken as capsules")
        if collision.touching:
            pairs = ", ".join(f"{first} and {second}" for first, second in sorted(collision.touching)[:8])
            notes.append(f"{len(collision.touching)} pairs touch in the stow pose and are never checked: {pairs}")
        if notes:
            raise Caution("; ".join(notes))
        return f"the poses are within limits, and {len(collision)} pairs of shapes are kept apart"

    checks.run("limits and collision", guard)
