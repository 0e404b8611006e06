"""For soak.py: stands between the simulator's sensors and the graph, and watches the robot and its commands."""

import contextlib
import math
import time
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient
from rclpy.qos import QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, JointState
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory

from embodied_ros.action import ExecuteInstruction, ExecuteSkill
from embodied_ros.config import load_yaml
from embodied_ros.description.robot import load_robot
from embodied_ros.description.world import World
from embodied_ros.motion.kinematics import Kinematics
from embodied_ros.msg import EndEffectorDelta, GateStatus, ObjectPlace, ObjectPoses, WorldState
from embodied_ros.nodes.actions import RemoteGoal
from embodied_ros.nodes.inbox import Inbox
from embodied_ros.nodes.messages import from_joint_trajectory, from_vector, seconds, to_time
from embodied_ros.nodes.robot_feed import SHARED_TOPIC
from embodied_ros.nodes.runtime import LATCHED, LATEST
from embodied_ros.nodes.tool_node import ToolNode
from embodied_ros.policy.control import LOOK_AHEAD_S
from embodied_ros.sim.scene import locate
from embodied_ros.srv import CorrectWorldState
from support import ROBOT

CAMERAS = ("head_camera/image_raw", "wrist_camera/image_raw")
SENSORS = {"joint_states": JointState, "odom": Odometry} | dict.fromkeys(CAMERAS, Image)
STILL_M_S, STILL_RAD_S = 0.02, 0.05
DELAY_S, JUMP_S = 1.0, 5.0


class Bench(ToolNode):
    def __init__(self, world: Path) -> None:
        super().__init__("soak", "")
        self._world, self._robot = load_yaml(world, World), load_robot(ROBOT)
        self._kinematics = Kinematics.of(self._robot)
        self._spoilt = "", ""
        self._latest: dict[str, Any] = {}
        self._well_s: dict[str, float] = {}
        self.moved_s = self._drove_s = self._policy_s = 0.0
        self.commands, self.excesses = 0, list[str]()
        self._relays = [
            (
                topic,
                Inbox(self, kind, f"true/{topic}", QoSProfile(depth=10)),
                self.create_publisher(kind, topic, 2),
                deque(),
            )
            for topic, kind in SENSORS.items()
        ]
        self._clock_out = self.create_publisher(Clock, "clock", 10)
        self._inboxes = {
            self._on_trajectory: Inbox(self, JointTrajectory, self._robot.arm.name, SHARED_TOPIC),
            self._on_velocity: Inbox(self, Twist, self._robot.base.name, SHARED_TOPIC),
            self._on_delta: Inbox(self, EndEffectorDelta, "ee_delta", SHARED_TOPIC),
            self._on_diagnostics: Inbox(self, DiagnosticArray, "/diagnostics", SHARED_TOPIC),
        }
        for kind, topic, qos in (
            (ObjectPoses, "object_poses", LATEST),
            (WorldState, "world_state", LATCHED),
            (GateStatus, "gate_status", LATCHED),
        ):
            self._inboxes[partial(self._latest.__setitem__, topic)] = Inbox(self, kind, topic, qos)
        self.create_subscription(Clock, "true/clock", self._on_clock, LATEST)
        self._servers = {name: ActionClient(self, ExecuteSkill, name) for name in ("navigate_skill", "arm_skills")}
        self._servers["execute_instruction"] = ActionClient(self, ExecuteInstruction, "execute_instruction")
        self._triggers = {name: self.create_client(Trigger, name) for name in ("stop", "disarm", "reset", "arm")}
        self._corrector = self.create_client(CorrectWorldState, "correct_world_state")

    def spoil(self, kind: str, what: str) -> None:
        self._spoilt = kind, what

    def mend(self) -> None:
        self._spoilt = "", ""

    def send(self, server: str, goal: Any) -> RemoteGoal:
        return RemoteGoal(self, self._servers[server], goal, remind=True)

    def instruct(self, text: str) -> RemoteGoal:
        return self.send("execute_instruction", ExecuteInstruction.Goal(instruction=text))

    def ask(self, service: str) -> None:
        self.call(self._triggers[service], Trigger.Request()).result(10)

    def in_main(self, work: Callable[[], Any]) -> None:
        done: Future = Future()
        self.soon(lambda: done.set_result(work()))
        done.result()

    def until(self, condition: Callable[[], Any], timeout_s: float = 120) -> None:
        deadline_s = time.monotonic() + timeout_s
        while not condition():
            if time.monotonic() > deadline_s or self.closing.wait(0.005):
                raise TimeoutError(f"still not so after {timeout_s} s")

    def unwell(self, nodes: Mapping[str, Any], anew: bool = False) -> list[str]:
        """Waits until each runs, and has said from now on that all is well. Returns those that never did."""
        since_s = time.monotonic() + 2 * anew

        def missing() -> list[str]:
            return [name for name, node in nodes.items() if node.restart_s or self._well_s.get(name, 0) <= since_s]

        with contextlib.suppress(TimeoutError):
            self.until(lambda: not missing())
        return missing()

    def moving(self) -> bool:
        return time.monotonic() - self.moved_s < 0.03

    def busy(self, part: str) -> bool:
        return self.moving() and time.monotonic() - (self._policy_s if part == "arm" else self._drove_s) < 0.1

    def distance_m(self, place: str) -> float:
        return math.dist(from_vector(self._latest["odom"].pose.pose.position)[:2], self._world.places[place].pose[:2])

    def places(self) -> dict[str, str]:
        return locate(
            self._world, {it.name: from_vector(it.pose.position) for it in self._latest["object_poses"].objects}
        )

    def knows_grip(self, full: bool) -> bool:
        return (self._latest["gate_status"].gripper == GateStatus.GRIPPER_CONTACT) == full and (
            self._latest["gate_status"].gripper != GateStatus.GRIPPER_UNKNOWN
        )

    def believed(self, name: str) -> str:
        state = self._latest["world_state"]
        return "hand" if state.holding == name else next(each.place for each in state.objects if each.name == name)

    def correct(self, name: str, place: str) -> None:
        fields = {"holding": name} if place == "hand" else {"objects": [ObjectPlace(name=name, place=place)]}
        assert self.call(self._corrector, CorrectWorldState.Request(**fields)).result(10).success

    def _on_clock(self, clock: Clock) -> None:
        """The simulator's tick paces everything."""
        now_s, (kind, what) = time.monotonic(), self._spoilt
        if (kind, what) != ("clock", "stopped"):
            jump_s = {"forward": JUMP_S, "back": -JUMP_S}.get(what, 0.0)
            self._clock_out.publish(Clock(clock=to_time(max(0.001, seconds(clock.clock) + jump_s))))
        for topic, inbox, publisher, waiting in self._relays:
            for message in inbox:
                self._measure(topic, message, now_s)
                if (kind, what) != ("silence", topic):
                    waiting.append((now_s, message))
            while waiting and now_s - waiting[0][0] >= DELAY_S * ((kind, what) == ("delay", topic)):
                publisher.publish(waiting.popleft()[1])
        for take, inbox in self._inboxes.items():
            for message in inbox:
                take(message)

    def _measure(self, topic: str, message: Any, now_s: float) -> None:
        self._latest[topic] = message
        if topic == "odom":
            twist = message.twist.twist
            if abs(twist.linear.x) > STILL_M_S or abs(twist.angular.z) > STILL_RAD_S:
                self.moved_s = self._drove_s = now_s
        elif topic == "joint_states":
            speeds = dict(zip(message.name, message.velocity, strict=True))
            if max(abs(speeds[name]) for name in self._kinematics.names) > STILL_RAD_S:
                self.moved_s = now_s

    def _check(self, within: bool, message: Any) -> None:
        self.commands += 1
        self.excesses += [f"a command outside the limits: {message}"] * (not within)

    def _on_trajectory(self, message: JointTrajectory) -> None:
        path, limits = from_joint_trajectory(message, 0.0), self._kinematics
        accelerations = np.abs(np.diff(path.velocities, axis=0)) / np.diff(path.times_s)[:, None]
        inside = (limits.lower <= path.positions) & (path.positions <= limits.upper)
        slow = np.abs(path.velocities) <= 1.001 * limits.speed
        gentle = accelerations <= 1.001 * limits.acceleration
        self._check(inside.all() and slow.all() and gentle.all() and not path.velocities[-1].any(), message)

    def _on_velocity(self, twist: Twist) -> None:
        base = self._robot.base
        self._check(
            abs(twist.linear.x) <= base.speed_m_s + 1e-9 and abs(twist.angular.z) <= base.turn_rad_s + 1e-9, twist
        )

    def _on_delta(self, delta: EndEffectorDelta) -> None:
        if delta.duration == LOOK_AHEAD_S:
            self._policy_s = time.monotonic()

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        for status in message.status:
            self._well_s[status.name.rpartition("/")[2]] = time.monotonic() * (status.level == status.OK)
