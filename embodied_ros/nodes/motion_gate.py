"""The `motion_gate` node: the only one that commands the robot."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from std_srvs.srv import Trigger

from embodied_ros.description.robot import load_robot
from embodied_ros.motion.base_guard import REST
from embodied_ros.motion.commands import Command, Fault, GateError, Mode, Output, Status
from embodied_ros.motion.gate import TICK_S, Gate
from embodied_ros.motion.record import Record
from embodied_ros.msg import GateStatus, Heartbeat
from embodied_ros.nodes.adapters.controllers import TWISTS, Outputs, check_nav2_wiring, dry_run_robot
from embodied_ros.nodes.adapters.servo import ServoSolver
from embodied_ros.nodes.messages import COMMAND_TOPICS, from_command_message, from_twist, seconds, to_gate_status
from embodied_ros.nodes.parameters import GateParameters
from embodied_ros.nodes.robot_feed import feed, read_kinematics
from embodied_ros.nodes.runtime import LATCHED, LATEST, BaseNode, run_node
from embodied_ros.srv import AcquireLease, ReleaseLease

STATUS_S = 0.2


class MotionGate(BaseNode):
    def __init__(self) -> None:
        super().__init__("motion_gate")
        parameters = self.read_parameters(GateParameters)
        robot = load_robot(parameters.robot)
        kinematics = read_kinematics(self, robot)
        self._servo = ServoSolver(self, robot.arm.servo, kinematics, robot.arm.limits) if robot.arm.servo else None
        self._gate = gate = Gate(robot, kinematics, self._servo)
        on_gripper_answer = gate.gripper.answered if gate.gripper else lambda: None
        self._outputs = Outputs(self, robot, kinematics.names, self._abort, on_gripper_answer)
        self._dry_run = Outputs(self, dry_run_robot(robot), kinematics.names, self._abort, on_gripper_answer)
        self._record = Record(Path(parameters.record_file).expanduser()) if parameters.record_file else None
        self._base, self._nav2_lease = robot.base, 0
        self._published: tuple[Status | None, float] = None, 0.0
        self._status = self.create_publisher(GateStatus, "gate_status", LATCHED)

        feed(self, robot, gate.senses)
        for kind, topic in COMMAND_TOPICS.items():
            self.create_subscription(kind, topic, self._on_command, 10)
        if robot.base and robot.base.driver == "nav2":
            kind = TWISTS[robot.base.nav2_interface]
            self.create_subscription(kind, robot.base.nav2_velocity, self._on_nav2_velocity, LATEST)
        self.create_subscription(Heartbeat, "heartbeat", lambda beat: gate.heartbeat(beat.id, self.now()), 10)
        self.create_service(AcquireLease, "acquire_lease", self._on_acquire)
        self.create_service(ReleaseLease, "release_lease", self._on_release)
        self._trigger("arm", self._arm)
        self._trigger("disarm", lambda: gate.set_armed(False, self.now()))
        self._trigger("stop", lambda: gate.stop(self.now()))
        self._trigger("reset", gate.reset)
        self.publish_diagnostics(self._diagnose)
        self.every(TICK_S, self._tick)
        gate.set_armed(parameters.armed, self.now())

    def close(self) -> None:
        armed = self._gate.mode is Mode.ARMED
        self._gate.stop(self.now())
        if armed and self._outputs.base:
            self._outputs.base.send(REST, self.now().ros_s)
        self.spin_until(lambda: False, 0.1)  # Ticks send the braking trajectory, and DDS delivers it.
        if self._record:
            self._record.close()

    def _tick(self) -> None:
        now = self.now()
        output = self._gate.tick(now)
        if output.arm is not None or output.gripper is not None or output.base is not None:
            (self._dry_run if output.dry_run else self._outputs).send(output, now.ros_s)
            if output.dry_run:
                self.get_logger().info(f"dry run, not sent: {_describe(output)}", throttle_duration_sec=0.5)
            if self._record:
                self._record.add(now.ros_s, output)

        status, (before, published_s) = self._gate.status(now), self._published
        if status != before or now.steady_s - published_s > STATUS_S:
            self._status.publish(to_gate_status(status, now.ros_s))
            self._published = status, now.steady_s
        if before and status.ended_lease != before.ended_lease and status.error_code:
            self.get_logger().warning(f"stopped {before.owner or 'a sender'}: {status.error_msg}")
            if self._record:
                self._record.add(now.ros_s, status)

    def _abort(self, error: GateError) -> None:
        self._gate.abort(error, self.now())

    def _take(self, lease: int, stamp_s: float, read: Callable[[], Command]) -> None:
        if not self._gate.holds(lease):
            return
        now = self.now()
        try:
            command = read()
        except GateError as error:
            self._abort(error)
            return
        self._gate.command(lease, command, stamp_s, now)
        if self._record:
            self._record.add(now.ros_s, command, stamp_s=stamp_s, joints=self._gate.senses.joints)

    def _on_command(self, message: Any) -> None:
        if not self._gate.holds(message.lease):
            self.get_logger().warning("ignored a command without the current lease", throttle_duration_sec=5.0)
        self._take(message.lease, seconds(message.header.stamp), lambda: from_command_message(message))

    def _on_nav2_velocity(self, message: Any) -> None:
        twist = getattr(message, "twist", message)
        # As for diff_drive_controller, a zero stamp means now.
        stamp_s = (0.0 if twist is message else seconds(message.header.stamp)) or self.now().ros_s

        def read() -> Command:
            if twist.linear.y:
                raise GateError(Fault.INVALID_COMMAND, "Nav2 asks for a sideways velocity; use a differential model")
            return from_twist(twist)

        self._take(self._nav2_lease, stamp_s, read)

    def _on_acquire(self, request: Any, response: Any) -> Any:
        try:
            if self._gate.mode is Mode.ARMED:
                self._outputs.check()
            if request.nav2 and self._base:
                check_nav2_wiring(self, self._base)
            response.lease = self._gate.acquire(request.owner or "an unnamed sender", self.now())
            self._nav2_lease = response.lease if request.nav2 else 0
        except GateError as error:
            response.error_code, response.error_msg = error.fault, str(error)
        return response

    def _on_release(self, request: Any, response: Any) -> Any:
        self._gate.release(request.lease, self.now())
        self._tick()
        return response

    def _arm(self) -> None:
        self._gate.check_senses(self.now())
        self._outputs.check()
        self._gate.set_armed(True, self.now())

    def _trigger(self, name: str, act: Callable[[], None]) -> None:
        def serve(_: Any, response: Any) -> Any:
            try:
                act()
                response.success, response.message = True, f"the gate is {self._gate.mode.name.lower()}"
            except GateError as error:
                response.message = str(error)
            self._tick()
            self.get_logger().info(f"{name}: {response.message}")
            return response

        self.create_service(Trigger, name, serve)

    def _diagnose(self) -> str:
        self._outputs.check()
        if self._servo:
            self._servo.check()
        if self._base and self._base.driver == "nav2":
            check_nav2_wiring(self, self._base)
        self._gate.check_senses(self.now())
        return self._gate.mode.name.lower()


def _describe(output: Output) -> str:
    parts = []
    if output.arm is not None:
        parts.append(f"arm to {output.arm.positions[-1].round(3).tolist()}")
    if output.gripper is not None:
        parts.append(f"gripper to {output.gripper:g}")
    if output.base is not None:
        parts.append(f"base at {output.base.forward_m_s:.2f} m/s and {output.base.turn_rad_s:.2f} rad/s")
    return ", ".join(parts)


if __name__ == "__main__":
    run_node(MotionGate)
