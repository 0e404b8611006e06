"""Poses on the floor."""

import math
from typing import NamedTuple, Self

import numpy as np
import pinocchio as pin


def wrap(angle_rad: float) -> float:
    """The same angle, between -pi and pi."""
    return math.remainder(angle_rad, math.tau)


class Pose2(NamedTuple):
    x_m: float
    y_m: float
    heading_rad: float

    @classmethod
    def of(cls, pose: pin.SE3) -> Self:
        x, y, _ = pose.translation
        return cls(float(x), float(y), math.atan2(pose.rotation[1, 0], pose.rotation[0, 0]))

    def in_space(self, z_m: float = 0.0) -> pin.SE3:
        return pin.SE3(pin.utils.rotate("z", self.heading_rad), np.array([self.x_m, self.y_m, z_m]))
