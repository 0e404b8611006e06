"""The checks of `embodied-ros doctor` on a running robot."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import GetParameters
from rclpy.action import ActionClient
from rclpy.parameter import parameter_value_to_python
from rclpy.qos import DurabilityPolicy
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from embodied_ros.action import ExecuteInstruction, ExecuteSkill
from embodied_ros.description.robot import Robot
from embodied_ros.description.world import World
from embodied_ros.errors import EmbodiedError
from embodied_ros.image_messages import from_image
from embodied_ros.motion.commands import Mode
from embodied_ros.motion.planar import Pose2
from embodied_ros.motion.senses import check_stamp
from embodied_ros.msg import ObjectPoses
from embodied_ros.nodes.actions import RemoteGoal
from embodied_ros.nodes.adapters.controllers import TWISTS, rivals, type_name
from embodied_ros.nodes.gate_client import GateClient
from embodied_ros.nodes.images import image_type
from embodied_ros.nodes.messages import seconds
from embodied_ros.nodes.robot_feed import SHARED_TOPIC
from embodied_ros.nodes.sim_time import clock_sources
from embodied_ros.nodes.tool_node import DISCOVERY_S, ToolNode
from embodied_ros.planning.skills import CLASSICAL_SERVER, POLICY_SERVER
from embodied_ros.preflight.checks import Caution, Checklist
from embodied_ros.preflight.jog import Jog, jogs

LISTEN_S = 2.5
MAX_BASE_TIMEOUT_S = 0.5
SLOW_STEP_S = 10.0
PLAN_S = 120.0
_UNNAMED = "_NODE_NAME_UNKNOWN_"
_OUR_NODES = (
    "motion_gate",
    "navigate_skill",
    "arm_skills",
    "vla_controller",
    "gvl_detector",
    "moveit_skills",
    "marker_poses",
    "saycan_planner",
)


class _Heard:
    """When messages came on a topic, and the latest."""

    def __init__(self, kind: Any) -> None:
        self.kind = kind
        self.times_s: list[float] = []
        self.latest: Any = None


class Doctor(ToolNode):
    def __init__(self, namespace: str, robot: Robot, world: World, checks: Checklist) -> None:
        super().__init__("doctor", namespace)
        self._robot, self._world, self._checks = robot, world, checks
        self._heard: dict[str, _Heard] = {}
        self._diagnostics: dict[str, DiagnosticStatus] = {}

    def examine(self, body: GateClient, servers: Iterable[str], base_timeout_s: float | None) -> None:
        robot, run, ages = self._robot, self._checks.run, self._robot.watchdog
        skills = {name: ActionClient(self, ExecuteSkill, name) for name in sorted(servers)}
        classical = skills.get(CLASSICAL_SERVER) or ActionClient(self, ExecuteSkill, CLASSICAL_SERVER)
        planner = ActionClient(self, ExecuteInstruction, "execute_instruction")
        self._listen()
        if POLICY_SERVER in skills and not (
            skills[POLICY_SERVER].server_is_ready() or POLICY_SERVER in self._diagnostics
        ):
            del skills[POLICY_SERVER]  # With no policy launched, the planner uses the classical skills.
            skills[CLASSICAL_SERVER] = classical
        image_s = ages.image_s if POLICY_SERVER in skills else ages.object_poses_s
        run("clock", lambda: self._clock_check(body))
        run("joint states", lambda: self._stream(robot.joint_states, ages.joint_states_s, lambda _: body.posture()))
        run("arm controller", partial(self._controller, robot.arm, JointTrajectory))
        if robot.gripper:
            run("gripper controller", partial(self._controller, robot.gripper, JointTrajectory))
        if base := robot.base:
            run("odometry", lambda: self._stream(base.odometry, ages.odometry_s, self._odometry_frame))
            if run("base controller", partial(self._controller, base, TWISTS[base.interface])):
                run("base time-out", lambda: self._base_timeout(base.name, base_timeout_s))
            run("places", lambda: self._located(body))
        for name, camera in robot.cameras.items():
            run(f"camera {name}", partial(self._stream, camera.topic, image_s, from_image))
            run(f"camera {name} frame", partial(self._camera_frame, body, camera.frame))
        if CLASSICAL_SERVER in skills:
            run("object poses", lambda: self._stream("object_poses", ages.object_poses_s, lambda _: None))
        for name, client in skills.items():
            run(f"server {name}", partial(self._served, name, client))
        for name in _OUR_NODES:
            if name == "motion_gate" or name in self._diagnostics:
                run(f"node {name}", partial(self._diagnosed, name))
        run("model latency", lambda: self._latency(planner))

    def jog(self, body: GateClient, confirm: Callable[[str], bool | None]) -> None:
        """`confirm` asks whether a person saw something; None if there is nobody to ask."""

        def perform(jog: Jog) -> str:
            if body.status().mode is not Mode.ARMED:
                raise EmbodiedError("the gate is not armed; arm it with `embodied-ros gate arm`")
            with body.lease(self.check_closing):
                measured = jog.perform(body)
            if (seen := confirm(jog.expectation)) is False:
                raise EmbodiedError(
                    f"it was not seen that {jog.expectation}; check the URDF's axes and the driver's signs"
                )
            return f"{measured}; {'seen' if seen else 'watch to confirm'}: {jog.expectation}"

        for jog in jogs(self._robot, lambda: Pose2.of(body.senses.odometry(self.now()).pose)):
            if not self._checks.run(f"jog {jog.name}", partial(self.in_thread, partial(perform, jog))):
                break

    def _listen(self) -> None:
        robot = self._robot
        topics = {robot.joint_states: JointState, "object_poses": ObjectPoses}
        topics |= {camera.topic: image_type(camera.topic) for camera in robot.cameras.values()}
        topics |= {robot.base.odometry: Odometry} if robot.base else {}

        def hear(heard: _Heard, message: Any) -> None:
            heard.times_s.append(time.monotonic())
            heard.latest = message

        def on_diagnostics(message: DiagnosticArray) -> None:
            for status in message.status:
                if status.hardware_id == self.get_namespace():
                    self._diagnostics[status.name.rpartition("/")[2]] = status

        for topic, kind in topics.items():
            self._heard[topic] = _Heard(kind)
            self.create_subscription(kind, topic, partial(hear, self._heard[topic]), SHARED_TOPIC)
        self.create_subscription(DiagnosticArray, "/diagnostics", on_diagnostics, SHARED_TOPIC)
        self.spin_until(self.closing.is_set, LISTEN_S)
        self.spin_until(lambda: self.closing.is_set() or self._discovered(), DISCOVERY_S)

    def _discovered(self) -> bool:
        """On a busy machine, the gate and the publishers' names can take longer to show up."""
        publishers = self.get_publishers_info_by_topic(self.resolve_topic_name(self._robot.arm.name))
        return "motion_gate" in self._diagnostics and all(each.node_name != _UNNAMED for each in publishers)

    def _clock_check(self, body: GateClient) -> str:
        if (sources := clock_sources(self)) > 1:
            raise EmbodiedError(f"/clock has {sources} publishers; keep one, and make any bridge of it one-way")
        body.time_s()
        return "simulated time, so launch with use_sim_time:=true" if sources else "the system's time"

    def _stream(self, topic: str, max_age_s: float, inspect: Callable[[Any], Any]) -> str:
        heard, name = self._heard[topic], self.resolve_topic_name(topic)
        publishers = self.get_publishers_info_by_topic(name)
        if wrong := {each.topic_type for each in publishers} - {type_name(heard.kind)}:
            raise EmbodiedError(f"{name} carries {min(wrong)}, not {type_name(heard.kind)}")
        if len(heard.times_s) < 2:
            cause = (
                "is published, but nothing arrives"
                if publishers
                else "has no publisher; check its name in the robot file"
            )
            raise EmbodiedError(f"{name} {cause}")
        self.spin_until(lambda: False, 0.05)
        inspect(heard.latest)
        check_stamp(name, seconds(heard.latest.header.stamp), self.now(), max_age_s)
        period_s = (heard.times_s[-1] - heard.times_s[0]) / (len(heard.times_s) - 1)
        if period_s > max_age_s / 2:
            raise EmbodiedError(
                f"{name} comes at {1 / period_s:.1f} Hz; the watchdog needs at least {2 / max_age_s:.1f}"
            )
        qualities = {each.qos_profile.reliability.name.lower() for each in publishers}
        return f"{name} at {1 / period_s:.0f} Hz, {' and '.join(sorted(qualities))}"

    def _odometry_frame(self, message: Odometry) -> None:
        if message.child_frame_id != self._robot.base_frame:
            raise Caution(f"the odometry is of {message.child_frame_id!r}, which is taken to coincide with base_frame")

    def _controller(self, part: Any, kind: Any) -> str:
        name = self.resolve_topic_name(part.name)
        if part.interface not in ("trajectory_topic", *TWISTS):
            wanted = part.interface.title().replace("_", "")
            served = [
                types for service, types in self.get_service_names_and_types() if service == f"{name}/_action/send_goal"
            ]
            if not (served and self.count_publishers(f"{name}/_action/status")):
                raise EmbodiedError(f"nothing serves the action {name}; is the controller active?")
            if other := set(served[0]) - {f"control_msgs/action/{wanted}_SendGoal"}:
                raise EmbodiedError(f"{name} is {min(other).removesuffix('_SendGoal')}, not {wanted}; change interface")
            return f"{name} serves {wanted}"
        subscribers = self.get_subscriptions_info_by_topic(name)
        if not subscribers:
            raise EmbodiedError(f"nothing listens on {name}; is the controller active, and is that its topic?")
        for peer in subscribers:
            if peer.topic_type != type_name(kind):
                raise EmbodiedError(f"{peer.node_name} takes {peer.topic_type} on {name}; change interface to match")
            if peer.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL:
                raise EmbodiedError(f"{peer.node_name} asks for transient-local QoS on {name}; make it volatile")
        if others := rivals(self, name):
            raise EmbodiedError(f"{', '.join(others)} can command {name} past the gate; remap its output")
        return f"{', '.join(sorted({peer.node_name for peer in subscribers}))} listens on {name}"

    def _base_timeout(self, topic: str, stated_s: float | None) -> str:
        """It alone stops the base if the gate is killed."""
        timeout_s = stated_s
        for peer in self.get_subscriptions_info_by_topic(self.resolve_topic_name(topic)):
            client = self.create_client(
                GetParameters, f"{peer.node_namespace.rstrip('/')}/{peer.node_name}/get_parameters"
            )
            for name in ("cmd_vel_timeout", "timeout") if self.spin_until(client.service_is_ready, 2.0) else ():
                answer = self.call(client, GetParameters.Request(names=[name]))
                for value in answer.result().values if self.spin_until(answer.done, 2.0) else ():
                    if isinstance(number := parameter_value_to_python(value), float | int):
                        timeout_s = number
        if timeout_s is None:
            raise EmbodiedError(
                "the base's controller has no cmd_vel_timeout parameter; look it up, and give --base-timeout"
            )
        if not 0 < timeout_s <= MAX_BASE_TIMEOUT_S:
            raise EmbodiedError(
                f"the base's command time-out is {timeout_s:g} s; set it above 0, to {MAX_BASE_TIMEOUT_S:g} s at most"
            )
        return f"the base stops {timeout_s:g} s after its last command"

    def _located(self, body: GateClient) -> str:
        x, y, heading = self.once_it_works(body.base_pose, 2.0)
        return f"the base is at {x:.2f}, {y:.2f}, heading {heading:.2f}, in {self._world.frame}"

    def _camera_frame(self, body: GateClient, frame: str) -> str:
        return f"{frame} is at {self.once_it_works(lambda: body.frame_pose(frame), 2.0).translation.round(2).tolist()}"

    def _served(self, name: str, client: ActionClient) -> str:
        if not client.server_is_ready():
            raise EmbodiedError(f"the skills file names {self.resolve_topic_name(name)}, which nothing serves")
        return "is served"

    def _diagnosed(self, name: str) -> str:
        if (status := self._diagnostics.get(name)) is None:
            raise EmbodiedError("is not running; start robot.launch.xml, which moves nothing until it is armed")
        if status.level != DiagnosticStatus.OK:
            raise EmbodiedError(status.message)
        return str(status.message)

    def _latency(self, planner: ActionClient) -> str:
        if not planner.server_is_ready():
            raise EmbodiedError(
                "no planner serves execute_instruction; is it still loading, or on a machine out of reach?"
            )
        decided_s: list[float] = []
        request = ExecuteInstruction.Goal(instruction=f"go to the {list(self._world.places)[-1]}", plan_only=True)
        started_s = time.monotonic()
        goal = RemoteGoal(self, planner, request, lambda _: decided_s.append(time.monotonic()))
        if not self.spin_until(lambda: goal.ended.is_set() or self.closing.is_set(), PLAN_S) or self.closing.is_set():
            goal.cancel()
            raise EmbodiedError(f"no plan came within {PLAN_S:g} s; choose a smaller model, or a server for it")
        if not goal.accepted:
            raise Caution("not measured, because the planner is busy")
        if goal.result.error_code not in (0, goal.result.IMPOSSIBLE):
            raise EmbodiedError(goal.result.error_msg)
        if (took_s := (decided_s or [time.monotonic()])[0] - started_s) > SLOW_STEP_S:
            raise Caution(f"the first decision took {took_s:.0f} s; a smaller model, a GPU or a server would be faster")
        return f"the first decision took {took_s:.1f} s"
