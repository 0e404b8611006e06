"""Steering a differential drive along a route."""

import math

import numpy as np

from embodied_ros.description.robot import Base
from embodied_ros.motion.commands import Velocity
from embodied_ros.motion.kinematics import Array
from embodied_ros.motion.planar import Pose2, wrap

ARRIVED_M = 0.015
ARRIVED_RAD = 0.015
_PASSED_M = 0.08
_TURN_FIRST_RAD = 0.5
"""With the next point further to the side than this, the base turns on the spot."""


class Driver:
    """Heads for each point of a route in turn, and then turns to the final heading."""

    def __init__(self, base: Base, route: Array, heading_rad: float) -> None:
        self._base = base
        self._route = list(route)
        self._heading_rad = heading_rad

    def velocity(self, pose: Pose2) -> Velocity | None:
        """None on arrival."""
        here = np.array(pose[:2])
        while len(self._route) > 1 and math.dist(here, self._route[0]) < _PASSED_M:
            self._route.pop(0)
        if self._route:
            x, y = self._route[0] - here
            distance_m, bearing_rad = math.hypot(x, y), wrap(math.atan2(y, x) - pose.heading_rad)
            abreast = distance_m < 2 * ARRIVED_M and abs(bearing_rad) > 1
            if distance_m > ARRIVED_M and not abreast:
                speed = min(self._base.speed_m_s, self._speed_for_corner(distance_m, math.atan2(y, x)))
                return Velocity(speed * max(0.0, 1 - abs(bearing_rad) / _TURN_FIRST_RAD), self._turn(bearing_rad))
            self._route.clear()
        error_rad = wrap(self._heading_rad - pose.heading_rad)
        return None if abs(error_rad) < ARRIVED_RAD else Velocity(0.0, self._turn(error_rad))

    def _speed_for_corner(self, distance_m: float, direction_rad: float) -> float:
        """The speed from which the base can slow down in time for the next point's bend."""
        if len(self._route) == 1:
            return min(3 * distance_m, math.sqrt(self._base.acceleration_m_s2 * distance_m))
        x, y = self._route[1] - self._route[0]
        bend = min(1.0, abs(wrap(math.atan2(y, x) - direction_rad)) / (2 * _TURN_FIRST_RAD))
        remaining_m = distance_m + math.hypot(x, y)
        at_corner = min(self._base.speed_m_s * (1 - bend), math.sqrt(self._base.acceleration_m_s2 * remaining_m) / 2)
        return math.sqrt(at_corner**2 + self._base.acceleration_m_s2 * distance_m)

    def _turn(self, error_rad: float) -> float:
        size = abs(error_rad)
        rate = min(self._base.turn_rad_s, 4 * size, math.sqrt(self._base.turn_acceleration_rad_s2 * size))
        return math.copysign(rate, error_rad)
