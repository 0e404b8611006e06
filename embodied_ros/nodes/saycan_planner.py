"""The `saycan_planner` node: serves instructions, and holds the world state."""

import dataclasses
from pathlib import Path
from typing import Any

from std_msgs.msg import String

from embodied_ros import msg
from embodied_ros.action import ExecuteInstruction
from embodied_ros.config import load_yaml
from embodied_ros.description.world import World
from embodied_ros.errors import EmbodiedError
from embodied_ros.files import ros_home
from embodied_ros.nodes.actions import GoalServer, Job
from embodied_ros.nodes.detector_client import Detector
from embodied_ros.nodes.parameters import PlannerParameters
from embodied_ros.nodes.runtime import LATCHED, BaseNode, run_node
from embodied_ros.nodes.skill_servers import ServedRobot, SkillServers, to_step
from embodied_ros.planning.outcomes import Code, Event, PlanError, Status
from embodied_ros.planning.planner import Planner
from embodied_ros.planning.skills import DONE, load_skills
from embodied_ros.planning.state import WorldState
from embodied_ros.planning.store import load_state, save_state
from embodied_ros.srv import CorrectWorldState


class SayCanPlanner(BaseNode):
    def __init__(self) -> None:
        super().__init__("saycan_planner")
        parameters = self.read_parameters(PlannerParameters)
        self._world = load_yaml(parameters.world, World)
        skills = load_skills(parameters.skills).with_policy_on(parameters.policy_server)
        default = ros_home() / "embodied_ros" / self.get_namespace().strip("/") / "world_state.json"
        self._state_file = Path(parameters.state_file or default).expanduser()
        self._state = load_state(self._state_file, self._world)
        skills.check(self._state)
        detector = (
            Detector(self, parameters.server_wait_s, parameters.verdict_timeout_s) if parameters.detector else None
        )
        self._servers = SkillServers(self, skills.servers, parameters.server_wait_s, detector)
        self._states = self.create_publisher(msg.WorldState, "world_state", LATCHED)
        save_state(self._state_file, self._state, self._world)
        self._believe(self._state)

        self.get_logger().info(f"loading {parameters.model}")
        self._planner = Planner(parameters, skills)
        self._planner.warm_up(self._state)
        self.create_service(CorrectWorldState, "correct_world_state", self._on_correction)
        self._server = GoalServer(self, ExecuteInstruction, "execute_instruction", self._run, Code.INTERNAL_ERROR)
        self.create_subscription(String, "robot_place", self._on_place, LATCHED)
        self.publish_diagnostics(self._diagnose)
        self.get_logger().info("ready for instructions")

    def _run(self, job: Job) -> Any:
        self.get_logger().info(f"instruction: {job.request.instruction[:200]!r}")
        robot = None if job.request.plan_only else ServedRobot(self._servers, lambda: self._state, job.cancelled)
        try:
            if robot:
                robot.require_servers()
        except PlanError as error:
            return ExecuteInstruction.Result(error_code=error.code, error_msg=error.message)

        def on_event(event: Event) -> None:
            if robot:
                self._follow(event)
            job.feedback(_to_feedback(event, job.request.instruction))
            self.get_logger().info(f"{event.status.name.lower()}: {event.option.text} {event.message}")

        outcome = self._planner.run(
            job.request.instruction, self._state, robot, on_event=on_event, cancelled=job.cancelled
        )
        message = outcome.message
        if robot:
            self._believe(outcome.state)
            if robot.reasons and outcome.code in (Code.IMPOSSIBLE, Code.SKILL_FAILED):
                message += f" ({'; '.join(dict.fromkeys(robot.reasons))})"
        steps = [to_step(option) for option in outcome.steps]
        return ExecuteInstruction.Result(error_code=outcome.code, error_msg=message, steps=steps)

    def _follow(self, event: Event) -> None:
        """A drive is saved as being nowhere, in case the planner dies before it ends."""
        leaving = (
            event.status is Status.CHOSEN
            and event.option.skill != DONE.skill
            and event.option.place != event.state.robot_at
        )
        self._believe(dataclasses.replace(event.state, robot_at="") if leaving else event.state)

    def _believe(self, state: WorldState) -> None:
        """A disk that fails must not also make the planner forget."""
        changed, self._state = state != self._state, state
        self._states.publish(_to_message(state))
        try:
            if changed:
                save_state(self._state_file, state, self._world)
        except EmbodiedError as error:
            self.get_logger().error(str(error))

    def _on_place(self, message: String) -> None:
        if not self._server.busy and message.data in ("", *self._state.places):
            self._believe(dataclasses.replace(self._state, robot_at=message.data))

    def _on_correction(self, request: Any, response: Any) -> Any:
        try:
            if self._server.busy:
                raise EmbodiedError("an instruction is running; cancel it first")
            if request.hand_empty and request.holding:
                raise EmbodiedError("give either holding or hand_empty")
            corrected = self._state.corrected(
                robot_at=request.robot_at or None,
                holding="" if request.hand_empty else request.holding or None,
                objects={item.name: item.place for item in request.objects},
                facts=dict.fromkeys(request.true_facts, True) | dict.fromkeys(request.false_facts, False),
            )
            self._believe(corrected)
            response.success = True
        except EmbodiedError as error:
            response.message = str(error)
        response.state = _to_message(self._state)
        return response

    def _diagnose(self) -> str:
        if missing := self._servers.missing():
            raise EmbodiedError(f"no skill server is running for {', '.join(missing)}")
        return "running an instruction" if self._server.busy else "idle"


def _to_message(state: WorldState) -> Any:
    objects = [msg.ObjectPlace(name=name, place=place) for name, place in state.objects]
    return msg.WorldState(robot_at=state.robot_at, holding=state.holding, objects=objects, facts=sorted(state.facts))


def _to_feedback(event: Event, instruction: str) -> Any:
    options = [
        msg.OptionScore(
            step=to_step(each.option), say=float(each.say), can=float(each.can), combined=float(each.combined)
        )
        for each in event.options
    ]
    return ExecuteInstruction.Feedback(
        index=event.index,
        status=event.status,
        step=to_step(event.option),
        options=options,
        message=event.message,
        verdict=event.review.verdict.value if event.review else "",
        progress=event.review.progress if event.review else (),
        instruction=instruction,
    )


if __name__ == "__main__":
    run_node(SayCanPlanner)
