"""Odometry that drifts, as a real base's does."""

import pinocchio as pin

from embodied_ros.motion.planar import Pose2


class DriftingOdometry:
    """Overstates every distance and turn by the share `drift`, and veers by `drift` radians a metre."""

    def __init__(self, start: Pose2, drift: float) -> None:
        self._drift = drift
        self._true = self._estimate = start.in_space()

    def update(self, true: pin.SE3) -> pin.SE3:
        """The estimated pose, given the true one."""
        if not self._drift:
            return true
        planar = Pose2.of(true).in_space()
        x, y, turn = Pose2.of(self._true.actInv(planar))
        scale = 1 + self._drift
        self._true = planar
        self._estimate = self._estimate * Pose2(scale * x, scale * y, scale * turn + self._drift * x).in_space()
        return self._estimate
