"""Moving the robot through motion_gate, from a worker thread."""

import contextlib
import time
from collections.abc import Callable, Iterator

from rclpy.duration import Duration

from embodied_ros.description.robot import Robot
from embodied_ros.motion.commands import Command, Fault, GateError, Grip, Status, Velocity
from embodied_ros.motion.kinematics import Kinematics
from embodied_ros.msg import Heartbeat
from embodied_ros.nodes.messages import COMMAND_TOPICS, to_command_message, to_header
from embodied_ros.nodes.robot_view import GATE_SILENCE_S, RobotView
from embodied_ros.nodes.runtime import BaseNode
from embodied_ros.skills.body import PERIOD_S, SkillCode, SkillError
from embodied_ros.srv import AcquireLease, ReleaseLease

_COMING_TO_REST_S = 1.5
_REPAIR_S = 4.0
"""What a gate missed while it was silent is sent again by DDS within this time, and holds up all that follows it."""


class GateClient(RobotView):
    """A skill's `Body`, inside `lease`. Heartbeats come from `step`, so a skill that hangs loses the robot."""

    def __init__(self, node: BaseNode, robot: Robot, kinematics: Kinematics, world_frame: str = "") -> None:
        super().__init__(node, robot, kinematics, world_frame)
        self._acquire = node.create_client(AcquireLease, "acquire_lease")
        self._release = node.create_client(ReleaseLease, "release_lease")
        self._heartbeat = node.create_publisher(Heartbeat, "heartbeat", 10)
        self._commands = {kind: node.create_publisher(kind, topic, 10) for kind, topic in COMMAND_TOPICS.items()}
        self._lease = self._sent = 0
        self._unanswered = False
        self.drove = False
        """The base has been told to move since this was last set to False."""
        self._check: Callable[[], None] = lambda: None

    def connected(self) -> bool:
        publishers = (self._heartbeat, *self._commands.values())
        return self._acquire.service_is_ready() and all(each.get_subscription_count() for each in publishers)

    @contextlib.contextmanager
    def lease(self, check: Callable[[], None] = lambda: None, nav2: bool = False) -> Iterator[None]:
        """Own the robot. `check` runs at each step and may raise. On the way out, the robot comes to rest."""
        deadline_s = time.monotonic() + GATE_SILENCE_S
        while not self.connected() and time.monotonic() < deadline_s:
            time.sleep(PERIOD_S)
        publishers = (self._heartbeat, *self._commands.values())
        while self._unanswered and time.monotonic() < deadline_s + _REPAIR_S:
            self._unanswered = not all(each.wait_for_all_acked(Duration(seconds=0)) for each in publishers)
            check()
            time.sleep(PERIOD_S)
        check()
        pending = self.node.call(self._acquire, AcquireLease.Request(owner=self.node.get_name(), nav2=nav2))
        try:
            answer = pending.result(GATE_SILENCE_S)
        except TimeoutError:
            pending.cancel()
            raise SkillError(SkillCode.STOPPED, "motion_gate does not answer on acquire_lease") from None
        if answer.error_code:
            raise SkillError(SkillCode.STOPPED, f"the gate refused: {answer.error_msg}")
        self._lease, self._sent, self._check = answer.lease, 0, check
        self.drove |= nav2
        try:
            self._await_gate()
            yield
        finally:
            released = self.node.call(self._release, ReleaseLease.Request(lease=self._lease))
            self._unanswered = True
            with contextlib.suppress(GateError):
                self._wait(self._at_rest, _COMING_TO_REST_S)
                self._unanswered = self.status().error_code is Fault.LEASE_LAPSED
            released.cancel()

    def step(self, command: Command | None = None) -> None:
        started_s = time.monotonic()
        self._check()
        self._heartbeat.publish(Heartbeat(id=self._lease))
        if command is not None:
            message = to_command_message(command, self._lease, to_header(self.time_s(), self.robot.base_frame))
            self._commands[type(message)].publish(message)
            self._sent += 1
            self.drove |= isinstance(command, Velocity)
        if self.node.cancelled.wait(max(0.0, started_s + PERIOD_S - time.monotonic())):
            self._check()
        self._await_gate()

    def _await_gate(self) -> None:
        """Until the gate's status accounts for everything sent. Raises if the gate has ended the lease."""

        def caught_up(status: Status) -> bool:
            return status.ended_lease == self._lease or (status.lease == self._lease and status.commands >= self._sent)

        if not self._wait(caught_up, GATE_SILENCE_S):
            raise SkillError(SkillCode.STOPPED, "motion_gate does not acknowledge commands")
        if (status := self.status()).ended_lease == self._lease:
            raise SkillError(SkillCode.STOPPED, f"the gate stopped the motion: {status.error_msg}")

    def _at_rest(self, status: Status) -> bool:
        moving = status.arm_moving or status.base_moving or status.gripper is Grip.MOVING
        return status.lease != self._lease and not moving

    def _wait(self, done: Callable[[Status], bool], timeout_s: float) -> bool:
        with self.gate_changed:
            return self.gate_changed.wait_for(lambda: done(self.status()), timeout_s)
