"""The gate's outputs: ros2_control's trajectory, gripper and drive controllers."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.action import ActionClient
from trajectory_msgs.msg import JointTrajectory

from embodied_ros.description.robot import Base, Gripper, Robot
from embodied_ros.motion.commands import Fault, GateError, Output, Velocity
from embodied_ros.motion.gripper_guard import gripper_trajectory
from embodied_ros.motion.trajectory import Trajectory
from embodied_ros.nodes.actions import RemoteGoal
from embodied_ros.nodes.messages import to_header, to_joint_trajectory, to_twist
from embodied_ros.nodes.runtime import BaseNode, optional_import

OnFault = Callable[[GateError], None]
TWISTS = {"twist": Twist, "twist_stamped": TwistStamped}
_ACCEPTANCE_S = 0.5
_SHORTEST_S = 0.18


def type_name(kind: Any) -> str:
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"


def rivals(node: BaseNode, topic: str) -> list[str]:
    """The nodes other than the gate that can publish on a controller's topic."""
    publishers = node.get_publishers_info_by_topic(node.resolve_topic_name(topic))
    return sorted({each.node_name for each in publishers} - {"motion_gate"})


def check_nav2_wiring(node: BaseNode, base: Base) -> None:
    """A Nav2 that still drives the base directly would move it past every limit, and even in a dry run."""
    topic, wanted = node.resolve_topic_name(base.nav2_velocity), type_name(TWISTS[base.nav2_interface])
    types = {each.topic_type for each in node.get_publishers_info_by_topic(topic)}
    if others := rivals(node, base.name):
        problem = f"{', '.join(others)} can drive the base directly on {base.name}; remap that output to {topic}"
    elif not types:
        problem = f"Nav2 does not publish on {topic}; remap its last velocity output there"
    elif wanted not in types:
        problem = f"Nav2 publishes {min(types)} on {topic}; change base.nav2_interface"
    else:
        return
    raise GateError(Fault.CONTROLLER, problem)


class Topic:
    def __init__(self, node: BaseNode, kind: Any, name: str, setting: str) -> None:
        self._node, self._kind, self._setting = node, kind, setting
        self.publisher = node.create_publisher(kind, name, 1)

    def check(self) -> None:
        topic, ours = self.publisher.topic_name, type_name(self._kind)
        for peer in self._node.get_subscriptions_info_by_topic(topic):
            if peer.topic_type != ours:
                message = f"{peer.node_name} takes {peer.topic_type} on {topic}, not {ours}; change {self._setting}"
                raise GateError(Fault.CONTROLLER, message)


class Action:
    def __init__(self, node: BaseNode, kind: str, name: str, on_fault: OnFault) -> None:
        self.kind = getattr(optional_import("control_msgs.action", kind), kind)
        self._client = ActionClient(node, self.kind, name)
        self._node, self._name, self._on_fault = node, node.resolve_topic_name(name), on_fault
        self._latest: RemoteGoal | None = None
        self._unanswered: tuple[RemoteGoal, float] | None = None

    def check(self) -> None:
        if not self._client.server_is_ready():
            raise GateError(Fault.CONTROLLER, f"nothing serves {self._name} as {self.kind.__name__}")

    def send(self, goal: Any, judge: Callable[[RemoteGoal, bool], str]) -> None:
        """`judge` gets the ended goal and whether it is still the latest, and names the fault if there is one."""

        def on_end(ended: RemoteGoal) -> None:
            if problem := judge(ended, ended is self._latest) if ended.accepted else "rejected a goal; is it active?":
                self._on_fault(GateError(Fault.CONTROLLER, f"{self._name} {problem}"))

        self._latest = RemoteGoal(self._node, self._client, goal, on_end=on_end)
        if self._unanswered is None or self._unanswered[0].accepted is not None:
            self._unanswered = self._latest, time.monotonic()
        elif time.monotonic() - self._unanswered[1] > _ACCEPTANCE_S:
            self._unanswered = None
            self._on_fault(GateError(Fault.CONTROLLER, f"{self._name} does not answer"))


class TrajectoryOutput:
    """joint_trajectory_controller, by its topic or its action."""

    def __init__(
        self,
        node: BaseNode,
        interface: str,
        name: str,
        joints: Sequence[str],
        on_fault: OnFault,
        may_stall: bool = False,
    ) -> None:
        self._joints, self._may_stall = joints, may_stall
        self.channel: Topic | Action = (
            Topic(node, JointTrajectory, name, "its interface in the robot file")
            if interface == "trajectory_topic"
            else Action(node, "FollowJointTrajectory", name, on_fault)
        )

    def send(self, trajectory: Trajectory, time_s: float) -> None:
        # A controller rejects a trajectory that has ended by the time it arrives, as a very short one may have.
        message = to_joint_trajectory(self._joints, trajectory.held_until(time_s + _SHORTEST_S), time_s)
        if isinstance(self.channel, Topic):
            self.channel.publisher.publish(message)
        else:
            self.channel.send(self.channel.kind.Goal(trajectory=message), self._judge)

    def _judge(self, goal: RemoteGoal, latest: bool) -> str:
        result = goal.result
        missed = result.error_code in (result.PATH_TOLERANCE_VIOLATED, result.GOAL_TOLERANCE_VIOLATED)
        # A goal that the next one replaces ends with INVALID_GOAL, which is no fault.
        if (missed and self._may_stall) or not (missed or (latest and not goal.succeeded)):
            return ""
        return f"gave up with code {result.error_code} {result.error_string}"


class GripperOutput:
    """Calls `on_answer` when a gripper action has ended as reached or as stalled."""

    def __init__(self, node: BaseNode, gripper: Gripper, on_fault: OnFault, on_answer: Callable[[], None]) -> None:
        self._gripper, self._on_answer = gripper, on_answer
        self._trajectory: TrajectoryOutput | None = None
        self.channel: Topic | Action
        if kind := {"gripper_command": "GripperCommand", "parallel_gripper_command": "ParallelGripperCommand"}.get(
            gripper.interface
        ):
            self.channel = Action(node, kind, gripper.name, on_fault)
        else:
            self._trajectory = TrajectoryOutput(node, gripper.interface, gripper.name, [gripper.joint], on_fault, True)
            self.channel = self._trajectory.channel

    def send(self, position: float, time_s: float) -> None:
        if self._trajectory:
            self._trajectory.send(gripper_trajectory(position, time_s), time_s)
            return
        assert isinstance(self.channel, Action)
        goal, gripper = self.channel.kind.Goal(), self._gripper
        if gripper.interface == "gripper_command":
            goal.command.position, goal.command.max_effort = position, gripper.max_effort
        else:
            goal.command.name, goal.command.position, goal.command.effort = (
                [gripper.joint],
                [position],
                [gripper.max_effort],
            )
        self.channel.send(goal, self._judge)

    def _judge(self, goal: RemoteGoal, latest: bool) -> str:
        if not latest:
            return ""
        if not (goal.succeeded or goal.result.stalled):  # Closing on an object ends ABORTED, with `stalled` set.
            return "ended its goal neither reached nor stalled"
        self._on_answer()
        return ""


class BaseOutput:
    def __init__(self, node: BaseNode, base: Base, frame: str) -> None:
        self._stamped, self._frame = base.interface == "twist_stamped", frame
        self.channel = Topic(node, TWISTS[base.interface], base.name, "base.interface")

    def send(self, velocity: Velocity, time_s: float) -> None:
        twist = to_twist(velocity)
        message = TwistStamped(header=to_header(time_s, self._frame), twist=twist) if self._stamped else twist
        self.channel.publisher.publish(message)


class Outputs:
    """The controllers of one robot."""

    def __init__(
        self,
        node: BaseNode,
        robot: Robot,
        joints: Sequence[str],
        on_fault: OnFault,
        on_gripper_answer: Callable[[], None],
    ) -> None:
        self.arm = TrajectoryOutput(node, robot.arm.interface, robot.arm.name, joints, on_fault)
        self.gripper = GripperOutput(node, robot.gripper, on_fault, on_gripper_answer) if robot.gripper else None
        self.base = BaseOutput(node, robot.base, robot.base_frame) if robot.base else None

    def check(self) -> None:
        """Raise if it is known that something sent would have no effect."""
        for output in (self.arm, self.gripper, self.base):
            if output:
                output.channel.check()

    def send(self, output: Output, time_s: float) -> None:
        if self.base and output.base is not None:
            self.base.send(output.base, time_s)
        if output.arm is not None:
            self.arm.send(output.arm, time_s)
        if self.gripper and output.gripper is not None:
            self.gripper.send(output.gripper, time_s)


def dry_run_robot(robot: Robot) -> Robot:
    """The same robot, with topics under `dry_run/` in place of its controllers."""
    topic = {"interface": "trajectory_topic"}
    return robot.model_copy(
        update={
            "arm": robot.arm.model_copy(update=topic | {"name": "dry_run/arm"}),
            "gripper": robot.gripper and robot.gripper.model_copy(update=topic | {"name": "dry_run/gripper"}),
            "base": robot.base and robot.base.model_copy(update={"name": "dry_run/cmd_vel"}),
        }
    )
