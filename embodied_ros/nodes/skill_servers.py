"""The planner's side of the skill servers. Everything here blocks, within deadlines, in the planner's worker thread."""

import secrets
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from rclpy.action import ActionClient

from embodied_ros.action import ExecuteSkill
from embodied_ros.msg import Heartbeat, PlanStep
from embodied_ros.nodes.actions import RemoteGoal
from embodied_ros.nodes.detector_client import Detector
from embodied_ros.nodes.runtime import BaseNode
from embodied_ros.planning.outcomes import Code, PlanError, SkillResult, Verdict
from embodied_ros.planning.skills import Option
from embodied_ros.planning.state import WorldState
from embodied_ros.srv import EstimateAffordance

POLL_S = 0.02
HEARTBEAT_S = 0.1
PING_S = 0.5
ASK_AGAIN_S = 1.0
_Result = ExecuteSkill.Result
_ENDS_THE_PLAN = {
    _Result.STOPPED: Code.STOPPED,
    _Result.CANCELED: Code.CANCELED,
    _Result.INVALID_GOAL: Code.SKILL_FAILED,
}


def to_step(option: Option) -> PlanStep:
    return PlanStep(skill=option.skill, target=option.target or option.argument, text=option.text, place=option.place)


class SkillServers:
    """The connections, which last as long as the node."""

    def __init__(self, node: BaseNode, names: Iterable[str], wait_s: float, detector: Detector | None) -> None:
        self.node = node
        self.wait_s = wait_s
        self.detector = detector
        self.actions = {name: ActionClient(node, ExecuteSkill, name) for name in sorted(names)}
        self.estimators = {
            name: node.create_client(EstimateAffordance, f"{name}/estimate_affordance") for name in self.actions
        }
        self.heartbeat = node.create_publisher(Heartbeat, "planner_heartbeat", 10)

    def missing(self) -> list[str]:
        clients = self.actions | ({"judge_progress": self.detector.client} if self.detector else {})
        return [self.node.resolve_topic_name(name) for name, client in clients.items() if not client.server_is_ready()]


class ServedRobot:
    """The planner's `Robot` for one instruction."""

    def __init__(self, servers: SkillServers, state: Callable[[], WorldState], cancelled: Callable[[], bool]) -> None:
        self.reasons: list[str] = []
        """Why the affordances last asked for were zero, as far as their servers said."""
        self._servers = servers
        self._node, self._wait_s = servers.node, servers.wait_s
        self._state = state
        self._cancelled = cancelled

    def require_servers(self) -> None:
        """All of them, so that a plan does not start what it cannot finish."""
        deadline_s = time.monotonic() + self._wait_s
        while missing := self._servers.missing():
            self._check_cancel()
            if time.monotonic() > deadline_s:
                raise PlanError(Code.SKILL_UNAVAILABLE, f"no skill server is running for {', '.join(missing)}")
            time.sleep(POLL_S)

    def affordances(self, options: Sequence[Option]) -> list[float]:
        chances: dict[Option, float] = {}
        self.reasons = []
        for server in {option.server for option in options}:
            own = [option for option in options if option.server == server]
            chances.update(zip(own, self._estimate(server, own), strict=True))
        return [chances[option] for option in options]

    def execute(self, option: Option) -> SkillResult:
        if not (option.judged and (detector := self._servers.detector)):
            return self._execute(option)
        detector.announce(option.text)
        try:
            result = self._execute(option)
        finally:
            detector.announce("")
        return (
            result
            if result.verdict is Verdict.FAILURE
            else result.checked(detector.judge(option.text, self._cancelled))
        )

    def _execute(self, option: Option) -> SkillResult:
        self.reasons = []
        self._check_cancel()
        supervisor = 1 + secrets.randbelow(2**32 - 1)
        request = ExecuteSkill.Goal(
            skill=option.skill,
            target=option.target or option.argument,
            text=option.text,
            place=option.place,
            timeout=float(option.timeout_s),
            supervisor=supervisor,
        )
        goal = RemoteGoal(self._node, self._servers.actions[option.server], request)
        try:
            self._supervise(goal, option, supervisor)
        except PlanError as error:
            goal.cancel()
            if error.code is Code.SKILL_UNAVAILABLE:
                raise
            if not goal.ended.wait(self._wait_s):
                message = f"{error}, and {option.server} did not confirm within {self._wait_s:g} s that it has stopped"
                raise PlanError(error.code, message) from None
            raise PlanError(error.code, str(error), self._read(goal, option)) from None
        result = self._read(goal, option)
        if not goal.accepted:
            raise PlanError(Code.SKILL_UNAVAILABLE, f"{option.server} rejected the goal; is it busy?", result)
        if code := _ENDS_THE_PLAN.get(goal.result.error_code):
            raise PlanError(code, f"'{option.text}': {result.message}", result)
        return result

    def _supervise(self, goal: RemoteGoal, option: Option, supervisor: int) -> None:
        """Until the goal ends. DDS takes 20 s to notice a killed server, so one that has answered pings must go on."""
        started_s = beat_s = pinged_s = time.monotonic()
        estimator = self._servers.estimators[option.server]
        ping: Future | None = None
        answers_pings = False
        try:
            while not goal.ended.is_set():
                self._check_cancel()
                now_s = time.monotonic()
                if now_s >= beat_s:
                    self._servers.heartbeat.publish(Heartbeat(id=supervisor))
                    beat_s = now_s + HEARTBEAT_S - POLL_S
                if goal.accepted and (ping is None or (ping.done() and now_s - pinged_s > PING_S)):
                    ping, pinged_s = self._node.call(estimator, EstimateAffordance.Request()), now_s
                answers_pings = answers_pings or bool(ping and ping.done())
                silent = answers_pings and now_s - pinged_s > self._wait_s
                unaccepted = not goal.accepted and now_s - started_s > self._wait_s
                if silent or unaccepted or not self._servers.actions[option.server].server_is_ready():
                    raise PlanError(Code.SKILL_UNAVAILABLE, f"{option.server} stopped answering during '{option.text}'")
                if now_s - started_s > option.timeout_s + self._wait_s:
                    raise PlanError(Code.TIMEOUT, f"'{option.text}' ran past its {option.timeout_s:g} s")
                self._node.cancelled.wait(POLL_S)
        finally:
            if ping:
                ping.cancel()

    def _estimate(self, server: str, options: list[Option]) -> list[float]:
        client = self._servers.estimators[server]
        if not client.service_is_ready():  # The service is optional.
            return [1.0] * len(options)
        request = EstimateAffordance.Request(skills=[to_step(option) for option in options])
        deadline_s = time.monotonic() + self._wait_s
        # A server that has only just started has no data yet.
        while (answer := self._ask(server, request)).error_msg:
            if time.monotonic() > deadline_s:
                raise PlanError(Code.STOPPED, f"{server}: {answer.error_msg}")
            time.sleep(5 * POLL_S)
        if len(answer.probabilities) != len(options):
            message = f"{server} gave {len(answer.probabilities)} affordances for {len(options)} skills"
            raise PlanError(Code.SKILL_UNAVAILABLE, message)
        self.reasons += filter(None, answer.reasons)
        return list(answer.probabilities)

    def _ask(self, server: str, request: Any) -> Any:
        """Again each second: a server that was started anew misses what is sent before it has been discovered."""
        started_s, pending = time.monotonic(), list[Future]()
        try:
            while not (answered := wait(pending, POLL_S, FIRST_COMPLETED).done):
                self._check_cancel()
                if (waited_s := time.monotonic() - started_s) > self._wait_s:
                    raise PlanError(Code.SKILL_UNAVAILABLE, f"{server} does not answer on estimate_affordance")
                if waited_s >= len(pending) * ASK_AGAIN_S:
                    pending.append(self._node.call(self._servers.estimators[server], request))
            return answered.pop().result()
        finally:
            for each in pending:
                each.cancel()

    def _read(self, goal: RemoteGoal, option: Option) -> SkillResult:
        if (result := goal.result) is None:
            return SkillResult(Verdict.FAILURE, "rejected")
        holding = None
        if result.hand == result.HAND_EMPTY:
            holding = ""
        elif result.hand == result.HAND_FULL:
            holding = option.effects.holding or self._state().holding or None
        if result.error_code == result.UNVERIFIED:
            verdict = Verdict.UNKNOWN
        else:
            verdict = Verdict.SUCCESS if goal.succeeded and not result.error_code else Verdict.FAILURE
        return SkillResult(verdict, result.error_msg, holding, result.moved)

    def _check_cancel(self) -> None:
        if self._cancelled():
            raise PlanError(Code.CANCELED, "the instruction was cancelled")
