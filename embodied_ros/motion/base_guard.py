"""The base's part of the gate."""

import math

from embodied_ros.description.robot import Base
from embodied_ros.motion.commands import Fault, GateError, Now, Velocity

COMMAND_LIFE_S = 0.25
ZEROS_S = 0.5
"""Zero is repeated for this long after a stop. Then the gate falls silent, and leaves the topic to others."""
REST = Velocity()
_STILL = Velocity(0.02, 0.05)
_ROCKING = Velocity(0.1, 0.3)
"""The arm's own motion can rock a standing base this much."""


def _faster(measured: Velocity, than: Velocity) -> bool:
    return bool(abs(measured.forward_m_s) > than.forward_m_s or abs(measured.turn_rad_s) > than.turn_rad_s)


class BaseGuard:
    """Limits speed and acceleration by scaling both components alike, which keeps the path's curvature."""

    def __init__(self, base: Base) -> None:
        self._base = base
        self._wanted = self._sent = REST
        self._expires_s = self._silent_s = -math.inf
        self._ticked_s = 0.0
        self._coasting = False

    @property
    def driving(self) -> bool:
        return self._sent != REST or self._wanted != REST

    def moving(self, measured: Velocity) -> bool:
        """From being driven until it is measured at rest, and whenever something else moves it."""
        self._coasting = self.driving or (self._coasting and _faster(measured, _STILL))
        return self._coasting or _faster(measured, _ROCKING)

    def command(self, velocity: Velocity, now: Now) -> None:
        forward, turn = velocity.forward_m_s, velocity.turn_rad_s
        if not (abs(forward) <= 5 and abs(turn) <= 10):
            message = f"a base velocity of {forward:.3g} m/s and {turn:.3g} rad/s is absurd; check its units"
            raise GateError(Fault.INVALID_COMMAND, message)
        excess = max(1.0, abs(forward) / self._base.speed_m_s, abs(turn) / self._base.turn_rad_s)
        self._wanted, self._expires_s = Velocity(forward / excess, turn / excess), now.steady_s + COMMAND_LIFE_S

    def halt(self) -> None:
        self._wanted = self._sent = REST

    def tick(self, now: Now) -> Velocity | None:
        elapsed_s, self._ticked_s = min(now.ros_s - self._ticked_s, 0.1), now.ros_s
        if now.steady_s > self._expires_s:
            self.halt()
        if self.driving:
            self._silent_s = now.steady_s + ZEROS_S
            forward = self._wanted.forward_m_s - self._sent.forward_m_s
            turn = self._wanted.turn_rad_s - self._sent.turn_rad_s
            needed_s = max(abs(forward) / self._base.acceleration_m_s2, abs(turn) / self._base.turn_acceleration_rad_s2)
            if needed_s <= elapsed_s:
                self._sent = self._wanted
            elif elapsed_s > 0:
                share = elapsed_s / needed_s
                self._sent = Velocity(self._sent.forward_m_s + share * forward, self._sent.turn_rad_s + share * turn)
        return self._sent if now.steady_s < self._silent_s else None
