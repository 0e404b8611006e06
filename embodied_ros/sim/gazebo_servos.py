"""Between the shared controllers and Gazebo's joints."""

from collections.abc import Mapping

from embodied_ros.sim.controllers import Controllers

CONTROL_PERIOD_S = 0.02
_GAIN_PER_S = 10.0
"""Stable with up to 0.15 s between a measurement and its command."""
_LEAD_S = 0.015
"""From a measurement to the middle of the period in which its command acts."""
_SETTLED = 2e-5


class Servos:
    """Fingers are sent a position. The other joints are sent a speed, as ros2_control's velocity interface is.

    Gazebo starts every joint at zero, so its model is built with each joint's zero at `start`.
    """

    def __init__(self, controllers: Controllers) -> None:
        self.controllers = controllers
        wheels = controllers.wheels
        self.start = {wheels.left: 0.0, wheels.right: 0.0, **controllers.joint_targets(0.0)[0]}
        self._time_s: float | None = None

    def positions(self, measured: Mapping[str, float]) -> dict[str, float]:
        """Gazebo's positions, as the URDF counts them."""
        return {name: position + self.start.get(name, 0.0) for name, position in measured.items()}

    def commands(self, time_s: float, positions: Mapping[str, float]) -> list[float]:
        """In the order of `start`, given the URDF's positions at `time_s`."""
        controllers = self.controllers
        period_s, self._time_s = (0.0 if self._time_s is None else time_s - self._time_s), time_s
        commands = dict(controllers.wheel_speeds(time_s, period_s))
        speeds = controllers.joint_targets(time_s + _LEAD_S)[1]
        for name, target in controllers.joint_targets(time_s)[0].items():
            if name in controllers.fingers:
                commands[name] = target - self.start[name]
            else:
                error = target - positions[name]
                commands[name] = speeds[name] + (_GAIN_PER_S * error if abs(error) > _SETTLED else 0.0)
        return [float(commands[name]) for name in self.start]
