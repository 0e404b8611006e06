"""What the skill servers share: the action, the affordance service, the lease and the reasons to end."""

import contextlib
import math
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from embodied_ros.action import ExecuteSkill
from embodied_ros.config import load_yaml
from embodied_ros.description.robot import load_robot
from embodied_ros.description.world import World
from embodied_ros.errors import EmbodiedError, unknown
from embodied_ros.motion.commands import GateError, Grip, Mode
from embodied_ros.motion.planar import Pose2, wrap
from embodied_ros.msg import Heartbeat, PlanStep
from embodied_ros.nodes.actions import GoalServer, Job
from embodied_ros.nodes.gate_client import GateClient
from embodied_ros.nodes.parameters import SkillParameters
from embodied_ros.nodes.robot_feed import SHARED_TOPIC, read_kinematics
from embodied_ros.nodes.runtime import BaseNode
from embodied_ros.skills.body import SkillCode, SkillError, UnknownLoadError
from embodied_ros.srv import EstimateAffordance

SUPERVISOR_SILENCE_S = 0.4
DRY_RUN_S = 1.5
"""A disarmed robot never gets anywhere, so a skill shows its first commands for this long and ends."""
MAX_ESTIMATES = 20_000
_HANDS = {
    Grip.CONTACT: ExecuteSkill.Result.HAND_FULL,
    Grip.OPEN: ExecuteSkill.Result.HAND_EMPTY,
    Grip.CLOSED: ExecuteSkill.Result.HAND_EMPTY,
}


class SkillNode(BaseNode):
    """A subclass calls `serve` at the end of its constructor. The action has the node's name."""

    def __init__(self, name: str, section: type[SkillParameters] = SkillParameters) -> None:
        super().__init__(name)
        self.parameters = parameters = self.read_parameters(section)
        self.robot = load_robot(parameters.robot)
        self.world = load_yaml(parameters.world, World)
        self.body = GateClient(self, self.robot, read_kinematics(self, self.robot), self.world.frame)
        self._timeout_s = parameters.timeout_s
        self._supervisor = 0
        self._supervisor_heard_s = 0.0

    def serve(self, skills: Mapping[str, Callable[[Any], None]], nav2: bool = False) -> None:
        """Each skill is given the goal, runs under the lease, and raises SkillError unless it succeeds."""
        self._skills, self._nav2 = skills, nav2
        self.create_subscription(Heartbeat, "planner_heartbeat", self._on_heartbeat, SHARED_TOPIC)
        self.create_service(EstimateAffordance, f"{self.get_name()}/estimate_affordance", self._on_estimate)
        self._server = GoalServer(self, ExecuteSkill, self.get_name(), self._run, SkillCode.STOPPED)
        self.publish_diagnostics(self._diagnose)

    def estimate(self, steps: Sequence[PlanStep]) -> Sequence[tuple[float, str]]:
        """Each step's probability of success, and the reason if it is zero."""
        return [self._estimate_one(step) for step in steps]

    def check(self, step: PlanStep) -> None:
        """For the default `estimate`: raise SkillError unless the step can start."""

    def check_inputs(self) -> None:
        """Raise unless everything that the skills need is arriving."""
        self.body.posture()
        self.body.status()

    def describe(self) -> str:
        """For the diagnostics, while all is well."""
        return "running a skill" if self._server.busy else "idle"

    def _estimate_one(self, step: PlanStep) -> tuple[float, str]:
        try:
            self._skill(step.skill)
            self.check(step)
        except SkillError as error:
            return 0.0, str(error)
        return 1.0, ""

    def _skill(self, name: str) -> Callable[[Any], None]:
        if name not in self._skills:
            raise SkillError(SkillCode.INVALID_GOAL, f"{self.get_name()}: {unknown('skill', name, self._skills)}")
        return self._skills[name]

    def _diagnose(self) -> str:
        self.check_inputs()
        return self.describe()

    def _on_heartbeat(self, message: Heartbeat) -> None:
        if message.id == self._supervisor:
            self._supervisor_heard_s = time.monotonic()

    def _on_estimate(self, request: Any, response: Any) -> Any:
        try:
            if len(request.skills) > MAX_ESTIMATES:
                raise EmbodiedError(f"more than the limit of {MAX_ESTIMATES} skills in one request")
            if request.skills:
                self.check_inputs()
                estimates = self.estimate(request.skills)
                response.probabilities = [probability for probability, _ in estimates]
                response.reasons = [reason for _, reason in estimates]
        except EmbodiedError as error:
            response.error_msg = str(error)
        return response

    def _run(self, job: Job) -> Any:
        goal, result, start = job.request, ExecuteSkill.Result(), self._odometry()
        hand_tells, self.body.drove = True, False
        try:
            skill = self._skill(goal.skill)
            if not 0 <= goal.timeout < math.inf:
                raise SkillError(SkillCode.INVALID_GOAL, f"timeout must be zero or more seconds, not {goal.timeout}")
            with self.body.lease(self._reasons_to_end(job), self._nav2):
                skill(goal)
                self._require_armed()
        except EmbodiedError as error:
            result.error_code = error.code if isinstance(error, SkillError) else SkillCode.STOPPED
            result.error_msg = str(error)
            hand_tells = not isinstance(error, UnknownLoadError)
        with contextlib.suppress(GateError):
            result.hand = _HANDS.get(self.body.status().gripper if hand_tells else Grip.UNKNOWN, result.HAND_UNKNOWN)
        result.moved = self.body.drove
        if start and (end := self._odometry()):
            result.moved = math.dist(start[:2], end[:2]) > 0.05 or abs(wrap(end.heading_rad - start.heading_rad)) > 0.1
        return result

    def _reasons_to_end(self, job: Job) -> Callable[[], None]:
        goal, started_s = job.request, time.monotonic()
        self._supervisor, self._supervisor_heard_s = goal.supervisor, started_s
        timeout_s = goal.timeout or self._timeout_s

        def check() -> None:
            now_s = time.monotonic()
            if self.closing.is_set():
                raise SkillError(SkillCode.STOPPED, f"{self.get_name()} is shutting down")
            if job.cancelled():
                raise SkillError(SkillCode.CANCELED, "cancelled")
            if goal.supervisor and now_s - self._supervisor_heard_s > SUPERVISOR_SILENCE_S:
                raise SkillError(SkillCode.STOPPED, "the planner's heartbeat stopped")
            if now_s - started_s > timeout_s:
                raise SkillError(SkillCode.TIMEOUT, f"{goal.skill} did not finish within {timeout_s:g} s")
            if now_s - started_s > DRY_RUN_S:
                self._require_armed()

        return check

    def _require_armed(self) -> None:
        if self.body.status().mode is Mode.DISARMED:
            raise SkillError(SkillCode.STOPPED, "the gate is disarmed, so this was a dry run; call `arm` to move")

    def _odometry(self) -> Pose2 | None:
        try:
            return Pose2.of(self.body.senses.odometry(self.now()).pose)
        except GateError:
            return None
