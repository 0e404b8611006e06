"""The arm's part of the gate: commands in, short trajectories within all limits out.

Each trajectory starts from the state that the previous one has reached, changes speed, and brakes to rest within
HORIZON_S. It is sent only if the place where it comes to rest is allowed, so the arm is safe whenever sending ends.
"""

import numpy as np
import pinocchio as pin

from embodied_ros.description.robot import Arm
from embodied_ros.errors import ConfigError, unknown
from embodied_ros.motion.collision import SelfCollision
from embodied_ros.motion.commands import Delta, Fault, GateError, JointPath
from embodied_ros.motion.kinematics import BRAKE_S, Array, Kinematics, Posture, displaced, pose_distance
from embodied_ros.motion.references import PURSUIT_S, DeltaSolver, PinkSolver, TipLine, Waypoints
from embodied_ros.motion.trajectory import Trajectory

RAMP_S = 0.04
COAST_S = 0.015
HORIZON_S = RAMP_S + COAST_S + BRAKE_S
MAX_DELTA_S = 10.0
MAX_WAYPOINTS = 10_000
MAX_LEAD_STEPS = 1.5
REACHED_M = 0.01
"""A tip that comes to rest further than this from its target could not reach it."""
SETTLE_S = 5.0
_STILL = 1e-3
"""Metres or radians a second."""


class ArmGuard:
    def __init__(self, arm: Arm, kinematics: Kinematics, solver: DeltaSolver | None = None) -> None:
        self._arm = arm
        self._kinematics = kinematics
        self._solver = solver or PinkSolver()
        self._stow = kinematics.vector(arm.stow, "arm.stow")
        for name, positions in arm.poses.items():
            kinematics.vector(positions, f"arm.poses.{name}")
        stowed = kinematics.posture(self._stow)
        if self._outside_m(stowed.tip) > 0:
            raise ConfigError(f"arm.stow puts the tip at {stowed.tip.translation.round(3)}, outside arm.workspace")
        self.collision = SelfCollision(kinematics, arm.collision, stowed)
        self._tracking = np.where(kinematics.prismatic, arm.limits.tracking_m, arm.limits.tracking_rad)
        self._sent: Trajectory | None = None
        self._reference: TipLine | Waypoints | None = None
        self._target: pin.SE3 | None = None

    def moving(self, time_s: float) -> bool:
        return self._reference is not None or (self._sent is not None and bool(time_s < self._sent.times_s[-1]))

    def stowed(self, measured: Array) -> bool:
        return bool((np.abs(self._kinematics.difference(measured, self._stow)) < self._tracking / 2).all())

    def commanded(self, measured: Posture, time_s: float) -> Posture:
        """Where the arm has been told to be. At rest, an arm that was moved by other means is taken where it is."""
        if self._sent is not None and not self.moving(time_s):
            drift = self._kinematics.difference(measured.positions, self._sent.positions[-1])
            if (np.abs(drift) > self._tracking / 10).any():
                self.forget()
        if self._sent is None:
            self._sent = Trajectory.at_rest(time_s, measured.positions)
        return measured.moved_to(self._sent.sample(time_s)[0])

    def follow_delta(self, delta: Delta, measured: Posture, time_s: float) -> None:
        limits = self._arm.limits
        length_m, angle_rad = float(np.linalg.norm(delta.translation_m)), float(np.linalg.norm(delta.rotation_rad))
        if not (length_m <= limits.step_m and angle_rad <= limits.step_rad):
            raise GateError(
                Fault.INVALID_COMMAND,
                f"a delta of {length_m:.3g} m and {angle_rad:.3g} rad is not within the limits of {limits.step_m:g} m "
                f"and {limits.step_rad:g} rad; check its units and scale",
            )
        if not 0 < delta.duration_s <= MAX_DELTA_S:
            message = f"a delta's duration must be above 0 and at most {MAX_DELTA_S:g} s, not {delta.duration_s:g}"
            raise GateError(Fault.INVALID_COMMAND, message)
        frame = self._kinematics.base_frame if delta.frame is None else delta.frame
        if frame not in self._kinematics.links:
            raise GateError(Fault.INVALID_COMMAND, f"a delta has the {unknown('frame', frame, self._kinematics.links)}")
        if length_m == angle_rad == 0 and not delta.from_measured:
            return

        commanded = self.commanded(measured, time_s)
        anchor = measured.tip if delta.from_measured else self._target or commanded.tip
        axes = anchor.rotation if frame == self._kinematics.tip else commanded.pose(frame).rotation
        goal = displaced(anchor, axes @ delta.translation_m, axes @ delta.rotation_rad)
        self._check_workspace(anchor, goal)
        lead_m, lead_rad = pose_distance(measured.tip, goal)
        if lead_m > MAX_LEAD_STEPS * limits.step_m or lead_rad > MAX_LEAD_STEPS * limits.step_rad:
            message = (
                f"the deltas' target is {lead_m:.2f} m and {lead_rad:.2f} rad ahead of the arm, which cannot keep up"
            )
            raise GateError(Fault.BLOCKED, message)

        chained = isinstance(self._reference, TipLine) and not delta.from_measured
        start = self._reference.at(time_s) if chained else commanded.tip  # type: ignore[union-attr]
        way_m, way_rad = pose_distance(start, goal)
        duration_s = max(delta.duration_s, way_m / limits.tip_speed_m_s, way_rad / limits.tip_turn_rad_s)
        # A delta from the measured pose replaces what is left of the last one, so its reference makes up the lag.
        start_s = time_s - (PURSUIT_S if delta.from_measured else 0.0)
        self._reference, self._target = TipLine(start, goal, start_s, start_s + duration_s), goal

    def follow_path(self, path: JointPath, measured: Posture, time_s: float) -> None:
        kinematics = self._kinematics
        if sorted(path.names) != sorted(kinematics.names):
            message = (
                f"a joint target must name exactly {', '.join(kinematics.names)}, not {', '.join(path.names)[:300]}"
            )
            raise GateError(Fault.INVALID_COMMAND, message)
        if not 0 < len(path.times_s) <= MAX_WAYPOINTS or path.positions.shape != (len(path.times_s), len(path.names)):
            message = f"a joint target needs 1 to {MAX_WAYPOINTS} points, each with a position for every joint"
            raise GateError(Fault.INVALID_COMMAND, message)
        if not (np.isfinite(path.positions).all() and np.isfinite(path.times_s).all()):
            raise GateError(Fault.INVALID_COMMAND, "a joint target holds a value that is not finite")
        positions = path.positions[:, [path.names.index(name) for name in kinematics.names]]
        for i in np.flatnonzero(((positions < kinematics.lower) | (positions > kinematics.upper)).any(axis=0)):
            message = f"{kinematics.names[i]} must stay between {kinematics.lower[i]:g} and {kinematics.upper[i]:g}"
            raise GateError(Fault.JOINT_LIMIT, message)
        commanded = self.commanded(measured, time_s)
        self._check_workspace(commanded.tip, measured.moved_to(positions[-1]).tip)
        positions = np.vstack([commanded.positions, positions])
        positions[1:] = positions[0] + np.cumsum(kinematics.difference(positions[1:], positions[:-1]), axis=0)
        self._solver.rest()
        # A path that replaces what is left of another makes up the lag, as a delta from the measured pose does.
        start_s = time_s - (PURSUIT_S if isinstance(self._reference, Waypoints) else 0.0)
        self._reference = Waypoints(positions, np.append(0.0, path.times_s), kinematics.speed, start_s)
        self._target = None

    def check_measured(self, measured: Posture, age_s: float, time_s: float) -> None:
        """Raise if the real arm has left its command, or the workspace."""
        if self._reference is None:
            return
        commanded = self.commanded(measured, time_s)
        error = np.abs(self._kinematics.difference(measured.positions, commanded.positions))
        for i in np.flatnonzero(error > self._tracking + self._kinematics.speed * age_s):
            message = (
                f"{self._kinematics.names[i]} is {error[i]:.2f} from its command: the arm is blocked or not driven"
            )
            raise GateError(Fault.BLOCKED, message)
        if self._outside_m(commanded.tip) == 0 and self._outside_m(measured.tip) > 3 * REACHED_M:
            raise GateError(
                Fault.WORKSPACE, f"the tip is measured outside the workspace, at {measured.tip.translation}"
            )

    def tick(self, measured: Posture, time_s: float) -> Trajectory | None:
        """The next trajectory, while there is a command to follow."""
        if (reference := self._reference) is None:
            return None
        posture = self.commanded(measured, time_s)
        assert self._sent is not None
        velocity = self._sent.sample(time_s)[1]
        if isinstance(reference, Waypoints):
            wanted, finished = reference.velocity(posture.positions, time_s), reference.finished
        elif (solved := self._solver.velocity(posture, reference.at(time_s))) is None:
            return None
        else:
            wanted, finished = solved, time_s >= reference.end_s + 2 * PURSUIT_S
        if not np.isfinite(wanted).all():
            raise GateError(Fault.INVALID_COMMAND, "the joint velocity for this command is not finite")

        if finished and max(np.abs(wanted).max(), np.abs(velocity).max()) < _STILL:
            self._reference = None
        if isinstance(reference, TipLine) and (self._reference is None or time_s > reference.end_s + SETTLE_S):
            self._reference = None
            if (short_m := pose_distance(posture.tip, reference.goal)[0]) > REACHED_M:
                message = f"the tip stays {short_m:.3f} m short of its target: it is out of reach, or at a joint limit"
                raise GateError(Fault.UNREACHABLE, message)
        if self._reference is None:
            return None

        trajectory = self._towards(posture.positions, velocity, self._within_speed(wanted, posture), time_s)
        self._check_rest(posture, posture.moved_to(trajectory.positions[-1]))
        self._sent = trajectory
        return trajectory

    def brake(self, time_s: float) -> Trajectory | None:
        """Drop the command, and stop as fast as the acceleration limits allow."""
        self._reference = self._target = None
        self._solver.rest()
        if self._sent is None or not self._sent.times_s[0] <= time_s < self._sent.times_s[-1]:
            return None
        positions, velocity = self._sent.sample(time_s)
        self._sent = _accelerate(time_s, positions, [velocity, 0 * velocity], [self._braking_s(velocity)])
        return self._sent

    def give_way(self, measured: Posture, time_s: float) -> Trajectory:
        """Command the measured position, so that a blocked arm stops pushing."""
        positions = self.commanded(measured, time_s).positions
        rest = positions + self._kinematics.difference(measured.positions, positions)
        self._sent = Trajectory(
            time_s + np.array([0, HORIZON_S]), np.stack([positions, rest]), np.zeros((2, len(rest)))
        )
        return self._sent

    def forget(self) -> None:
        """Start the next motion from the measured position."""
        self._sent = self._reference = self._target = None

    def _within_speed(self, velocity: Array, posture: Posture) -> Array:
        twist, limits = posture.jacobian @ velocity, self._arm.limits
        return velocity / max(
            1.0,
            float((np.abs(velocity) / self._kinematics.speed).max()),
            float(np.linalg.norm(twist[:3])) / limits.tip_speed_m_s,
            float(np.linalg.norm(twist[3:])) / limits.tip_turn_rad_s,
        )

    def _towards(self, positions: Array, velocity: Array, wanted: Array, time_s: float) -> Trajectory:
        change = wanted - velocity
        cruise = velocity + change / max(1.0, float((np.abs(change) / self._kinematics.acceleration).max()) / RAMP_S)
        spans_s = [RAMP_S, COAST_S, self._braking_s(cruise)]
        return _accelerate(time_s, positions, [velocity, cruise, cruise, 0 * cruise], spans_s)

    def _braking_s(self, velocity: Array) -> float:
        return max(0.01, float((np.abs(velocity) / self._kinematics.acceleration).max()))

    def _check_rest(self, posture: Posture, rest: Posture) -> None:
        kinematics = self._kinematics
        lower, upper = np.minimum(kinematics.lower, posture.positions), np.maximum(kinematics.upper, posture.positions)
        for i in np.flatnonzero((rest.positions < lower - 1e-9) | (rest.positions > upper + 1e-9)):
            raise GateError(Fault.JOINT_LIMIT, f"{kinematics.names[i]} would pass its limit")
        self._check_workspace(posture.tip, rest.tip)
        if links := self.collision.closing_in(posture, rest):
            raise GateError(Fault.COLLISION, f"{links[0]} would hit {links[1]}")

    def _outside_m(self, tip: pin.SE3) -> float:
        box = self._arm.workspace
        return float(np.linalg.norm(tip.translation - np.clip(tip.translation, box.min_m, box.max_m)))

    def _check_workspace(self, start: pin.SE3, end: pin.SE3) -> None:
        if self._outside_m(end) > self._outside_m(start) + 1e-6:
            box = self._arm.workspace
            message = f"the tip would leave the workspace, {box.min_m} to {box.max_m}, at {end.translation.round(3)}"
            raise GateError(Fault.WORKSPACE, message)


def _accelerate(time_s: float, positions: Array, velocities: list[Array], spans_s: list[float]) -> Trajectory:
    """Constant acceleration from each velocity to the next."""
    speeds, spans = np.stack(velocities), np.array(spans_s)
    steps = (speeds[:-1] + speeds[1:]) / 2 * spans[:, None]
    return Trajectory(time_s + np.append(0.0, spans.cumsum()), np.vstack([positions, steps]).cumsum(axis=0), speeds)
