"""The node behind the commands that work on a running robot."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from embodied_ros.description.robot import Robot
from embodied_ros.errors import EmbodiedError
from embodied_ros.nodes.gate_client import GateClient
from embodied_ros.nodes.robot_feed import read_kinematics
from embodied_ros.nodes.runtime import BaseNode
from embodied_ros.nodes.sim_time import SimTime, clock_sources
from embodied_ros.skills.body import SkillCode, SkillError

DISCOVERY_S = 5.0
T = TypeVar("T")


class ToolNode(BaseNode):
    """Its methods are for the main thread, unless they say otherwise."""

    def __init__(self, name: str, namespace: str) -> None:
        super().__init__(f"{name}_{os.getpid()}", namespace=namespace, use_global_arguments=False)

    def connect(self, robot: Robot, world_frame: str = "") -> GateClient:
        """Wait a while for the robot, and follow a simulator's clock if there is one."""
        body = GateClient(self, robot, read_kinematics(self, robot, DISCOVERY_S), world_frame)

        def heard() -> bool:
            body.senses.refresh()
            return bool(body.senses.joints)

        self.spin_until(heard, DISCOVERY_S)
        if self.spin_until(lambda: clock_sources(self), 0.5):
            self.set_parameters([Parameter("use_sim_time", value=True)])
            self.sim_time = SimTime.of(self)
        return body

    def once_it_works(self, read: Callable[[], T], timeout_s: float = DISCOVERY_S) -> T:
        """What `read` returns once its data has come, or its last error."""
        values: list[T] = []

        def attempt() -> bool:
            try:
                values.append(read())
            except EmbodiedError:
                return False
            return True

        return values[0] if self.spin_until(attempt, timeout_s) else read()

    def in_thread(self, work: Callable[[], T]) -> T:
        """Run blocking work while the node spins."""
        outcome: Future[T] = Future()

        def run() -> None:
            try:
                outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        self.spin_until(outcome.done)
        return outcome.result()

    def check_closing(self) -> None:
        """For a lease, in any thread."""
        if self.closing.is_set():
            raise SkillError(SkillCode.CANCELED, "interrupted")

    def trigger(self, service: str) -> tuple[bool, str]:
        client = self.create_client(Trigger, service)
        if self.spin_until(client.service_is_ready, DISCOVERY_S):
            answer = self.call(client, Trigger.Request())
            if self.spin_until(answer.done, DISCOVERY_S):
                return answer.result().success, answer.result().message
        raise EmbodiedError(f"no gate answers on {client.service_name}; check --namespace and ROS_DOMAIN_ID")
