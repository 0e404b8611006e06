"""The `vla_controller` node: picking and placing by a learned policy, and their learned affordances."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2

from embodied_ros.config import MAX_TASK
from embodied_ros.errors import ConfigError, unknown
from embodied_ros.motion.kinematics import Array
from embodied_ros.motion.record import Record
from embodied_ros.msg import PlanStep
from embodied_ros.nodes.actions import Job
from embodied_ros.nodes.cameras import CameraFeed
from embodied_ros.nodes.parameters import PolicyParameters
from embodied_ros.nodes.runtime import run_node
from embodied_ros.nodes.skill_node import SkillNode
from embodied_ros.policy.deployable import open_policy
from embodied_ros.policy.observation import Observation, Policy, robot_state
from embodied_ros.policy.settings import probability
from embodied_ros.policy.skills import PICK_TEXT, PLACE_TEXT, PolicySkills
from embodied_ros.skills.body import SkillCode, SkillError
from embodied_ros.skills.manipulation import prepare_hand, require_hand, surface_ahead


@dataclass(frozen=True)
class Inference:
    """A line of the record, whose time is the images' stamp."""

    text: str
    state: Array
    actions: Array
    latency_s: float


class VlaController(SkillNode):
    parameters: PolicyParameters

    def __init__(self) -> None:
        super().__init__("vla_controller", PolicyParameters)
        given, robot = self.parameters, self.robot
        cv2.setNumThreads(1)
        self._policy = open_policy(given.policy, given, given.max_age_s)
        self._policy.require_fit(robot, self.body.kinematics)
        self._affordance = None if given.affordance == "none" else self._load_affordance()
        cameras = [*self._policy.robot.cameras, *(self._affordance.settings.cameras if self._affordance else ())]
        self._eyes = CameraFeed(self, robot.camera_topics(cameras), robot.watchdog.image_s)
        self._thinker, self._record = (
            ThreadPoolExecutor(1),
            Record(Path(given.record_file).expanduser()) if given.record_file else None,
        )
        self._acting: Policy = self._looking_ahead() if given.candidates > 1 else self._policy
        self._policy_skills = PolicySkills(
            robot, self._eyes, self._acting, given.deadline_s, self._submit, given.max_age_s, self._policy.terminates
        )
        self._picked, self._latency_s = "", 0.0
        self._warm_up(cameras)
        self.serve({"pick": self._pick, "place": self._place, "perform": self._perform})

    def _load_affordance(self) -> Any:
        """These imports bring torch, which a client of a remote policy does without."""
        from embodied_ros.hardware import use_threads
        from embodied_ros.policy.affordance import Affordance
        from embodied_ros.policy.fit import require_fit

        use_threads(self.parameters.threads)
        affordance = Affordance(self.parameters.affordance, self.parameters.device)
        require_fit(affordance.checkpoint, affordance.settings, self.robot, self.body.kinematics)
        return affordance

    def _looking_ahead(self) -> Policy:
        from embodied_ros.policy.fit import require_fit
        from embodied_ros.policy.learned import LearnedPolicy
        from embodied_ros.value.tuned import TunedValues
        from embodied_ros.world_model.genie import WorldModel
        from embodied_ros.world_model.look_ahead import LookAhead

        given = self.parameters
        if not isinstance(self._policy, LearnedPolicy):
            raise ConfigError("candidates are drawn only from an rt1 or an rt2 that runs in this node")
        values = TunedValues(given.value_model, given.device)
        require_fit(values.checkpoint, values.settings, self.robot, self.body.kinematics)
        return LookAhead(self._policy, WorldModel(given.world_model, given.device), values, given.candidates)

    def _run(self, job: Job) -> Any:
        try:
            return super()._run(job)
        finally:
            self._policy.abandon()

    def close(self) -> None:
        self._policy.abandon()
        self._thinker.shutdown(wait=False, cancel_futures=True)
        if self._record:
            self._record.close()

    def check_inputs(self) -> None:
        super().check_inputs()
        self._eyes.stamp_s()

    def describe(self) -> str:
        return f"{super().describe()}; {self._policy.name} takes {1000 * self._latency_s:.0f} ms for a chunk"

    def check(self, step: PlanStep) -> None:
        self._text(step)
        if step.skill != "perform":
            require_hand(self.body.status().gripper, full=step.skill == "place")
        if step.skill == "place":
            surface_ahead(self.body, self.robot, self.world, step.place)

    def estimate(self, steps: Sequence[PlanStep]) -> Sequence[tuple[float, str]]:
        """As in SayCan, picking has a learned value, and placing always works."""
        estimates = list(super().estimate(steps))
        picks = [index for index, step in enumerate(steps) if step.skill == "pick" and estimates[index][0]]
        if self._affordance and picks:
            assert self.robot.gripper
            self._eyes.stamp_s()
            state = robot_state(self.body.posture(), self.body.status().gripper, self.robot.gripper)
            values = self._affordance.values(
                Observation(self._eyes.images(), state, ""), [self._text(steps[i]) for i in picks]
            )
            for index, chance in zip(picks, map(probability, values), strict=True):
                wanted = f"the {steps[index].target}" if steps[index].target else "it"
                estimates[index] = chance, "" if chance else f"the cameras do not show {wanted} within reach"
        return estimates

    def _pick(self, goal: Any) -> None:
        """A policy that is asked for what is not there may take something else, so its affordance is asked first."""
        text = self._text(goal)
        self.check_inputs()
        prepare_hand(self.body, self.robot.arm, full=False)
        ((chance, reason),) = self.estimate([goal])
        if not chance:
            raise SkillError(SkillCode.FAILED, reason)
        self._picked = goal.target
        self._policy_skills.pick(self.body, text)

    def _place(self, goal: Any) -> None:
        self.check_inputs()
        self.check(goal)
        self._policy_skills.place(self.body, self._text(goal))

    def _perform(self, goal: Any) -> None:
        self.check_inputs()
        self._policy_skills.perform(self.body, self._text(goal))

    def _text(self, step: Any) -> str:
        if step.skill != "perform" and step.target and step.target not in self.world.objects:
            raise SkillError(SkillCode.INVALID_GOAL, unknown("object", step.target, self.world.objects))
        name = step.target or (self._picked if step.skill == "place" else "")
        text = step.text.strip() or (name and {"pick": PICK_TEXT, "place": PLACE_TEXT}.get(step.skill, "").format(name))
        if not 0 < len(text) <= MAX_TASK:
            raise SkillError(
                SkillCode.INVALID_GOAL, f"{step.skill} needs a target, or a text of up to {MAX_TASK} characters"
            )
        return str(text)

    def _submit(self, act: Callable[[Observation], Array], observation: Observation) -> Future:
        def think() -> Array:
            started_s = time.monotonic()
            actions = act(observation)
            self._latency_s = time.monotonic() - started_s
            if self._record:
                self._record.add(
                    observation.stamp_s, Inference(observation.text, observation.state, actions, self._latency_s)
                )
            return actions

        return self._thinker.submit(think)

    def _warm_up(self, cameras: list[str]) -> None:
        """The first pass through a network is several times slower than the rest."""
        blank = self._policy.example(cameras)
        for _ in range(2):
            self._submit(self._acting.act, blank).result()
        if self._affordance:
            self._affordance.values(blank, [PICK_TEXT.format(name) for name in list(self.world.objects)[:1000]] or [""])


if __name__ == "__main__":
    run_node(VlaController)
