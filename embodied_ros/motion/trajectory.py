"""Joint trajectories, interpolated as ros2_control's trajectory controller does."""

from dataclasses import dataclass

import numpy as np

from embodied_ros.motion.kinematics import Array


@dataclass(frozen=True)
class Trajectory:
    """Positions and velocities, one row for each of the increasing `times_s`."""

    times_s: Array
    positions: Array
    velocities: Array

    @classmethod
    def at_rest(cls, time_s: float, positions: Array) -> "Trajectory":
        return cls(np.array([time_s]), np.array([positions]), np.zeros((1, len(positions))))

    def held_until(self, time_s: float) -> "Trajectory":
        """The same motion, with a last point at about `time_s` or later."""
        if time_s < self.times_s[-1] + 0.005:
            return self
        rows = [*range(len(self.times_s)), -1]
        return Trajectory(np.append(self.times_s, time_s), self.positions[rows], self.velocities[rows])

    def sample(self, time_s: float) -> tuple[Array, Array]:
        """Position and velocity on the cubic through the neighbouring points; at rest outside the trajectory."""
        after = int(np.searchsorted(self.times_s, time_s, side="right"))
        if after in (0, len(self.times_s)):
            return self.positions[max(after - 1, 0)], np.zeros(self.positions.shape[1])
        span, elapsed = self.times_s[after] - self.times_s[after - 1], time_s - self.times_s[after - 1]
        first, last = self.velocities[after - 1], self.velocities[after]
        mean = (self.positions[after] - self.positions[after - 1]) / span
        quadratic, cubic = (3 * mean - 2 * first - last) / span, (first + last - 2 * mean) / span**2
        position = self.positions[after - 1] + elapsed * (first + elapsed * (quadratic + elapsed * cubic))
        return position, first + elapsed * (2 * quadratic + 3 * elapsed * cubic)
