"""The client behind `embodied-ros do` and `demo`."""

import os
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.action import ActionClient
from sensor_msgs.msg import Image

from embodied_ros.action import ExecuteInstruction
from embodied_ros.description.world import World
from embodied_ros.errors import EmbodiedError
from embodied_ros.image_messages import from_image
from embodied_ros.motion.kinematics import Array
from embodied_ros.msg import ObjectPlace, ObjectPoses
from embodied_ros.nodes.actions import RemoteGoal
from embodied_ros.nodes.images import image_type
from embodied_ros.nodes.inbox import Inbox
from embodied_ros.nodes.messages import from_vector
from embodied_ros.nodes.robot_feed import SHARED_TOPIC
from embodied_ros.nodes.runtime import LATEST, BaseNode
from embodied_ros.pictures import Rgb
from embodied_ros.planning.steps import step_json
from embodied_ros.report.run import Decision, Run, Score
from embodied_ros.report.video import RATE_HZ, Video
from embodied_ros.srv import CorrectWorldState

ANSWER_S = 10.0
"""For the planner to accept a goal, or to confirm a cancel."""
_NEEDED = ("motion_gate", "vla_controller", "gvl_detector")


class InstructionClient(BaseNode):
    def __init__(self, namespace: str = "", cameras: Sequence[str] = ()) -> None:
        super().__init__(f"instruction_client_{os.getpid()}", namespace=namespace, use_global_arguments=False)
        self._planner = ActionClient(self, ExecuteInstruction, "execute_instruction")
        self._cameras, self._sightings = cameras, Inbox(self, ObjectPoses, "object_poses", LATEST)
        self._positions: dict[str, Array] = {}
        self._images: dict[str, Rgb] = {}

    def planner_ready(self) -> bool:
        return bool(self._planner.server_is_ready())

    def wait_for_robot(self, nodes: Sequence[str], waiting: Callable[[], Any], timeout_s: float) -> None:
        """Until the planner serves, and those of `nodes` that it needs report that all is well. `waiting` may raise."""
        unwell = dict.fromkeys(set(nodes) & set(_NEEDED), "has not started")

        def on_diagnostics(message: DiagnosticArray) -> None:
            for status in message.status:
                if (name := status.name.rpartition("/")[2]) in unwell:
                    unwell[name] = "" if status.level == DiagnosticStatus.OK else status.message

        subscription = self.create_subscription(DiagnosticArray, "/diagnostics", on_diagnostics, SHARED_TOPIC)
        deadline_s = time.monotonic() + timeout_s
        while any(unwell.values()) or not self.planner_ready():
            waiting()
            if self.spin_until(self.closing.is_set, 0.05):
                raise KeyboardInterrupt
            if time.monotonic() > deadline_s:
                reasons = "".join(f"; {name}: {reason}" for name, reason in unwell.items() if reason)
                raise EmbodiedError(f"the robot and the planner were not ready after {timeout_s:g} s{reasons}")
        self.destroy_subscription(subscription)

    def believe(self, world: World) -> None:
        """Tell the planner that all is as in this world file."""
        client = self.create_client(CorrectWorldState, "correct_world_state")
        objects = [ObjectPlace(name=name, place=item.at) for name, item in world.objects.items()]
        self.spin_until(client.service_is_ready, ANSWER_S)
        answer = self.call(client, CorrectWorldState.Request(robot_at=world.robot_at, hand_empty=True, objects=objects))
        if not (self.spin_until(answer.done, ANSWER_S) and answer.result().success):
            raise EmbodiedError("the planner did not take the correction of its world state")
        self.soon(lambda: self.destroy_client(client))

    def object_positions(self) -> dict[str, Array]:
        """As last published."""
        for message in self._sightings:
            self._positions = {item.name: from_vector(item.pose.position) for item in message.objects}
        return self._positions

    def carry_out(
        self, run: Run, on_change: Callable[[Decision], None], waiting: Callable[[], Any] = lambda: None
    ) -> None:
        """Fill in `run`. Closing the node cancels the goal."""
        started_s = time.monotonic()
        self._watch(run)
        request = ExecuteInstruction.Goal(instruction=run.instruction, plan_only=run.plan_only)
        goal = RemoteGoal(
            self,
            self._planner,
            request,
            lambda feedback: on_change(note(run, feedback, self._video.frames / RATE_HZ)),
            remind=True,
        )
        while not self.spin_until(goal.ended.is_set, 0.1):
            waiting()
            if self.closing.is_set():
                goal.cancel()
                if not self.spin_until(goal.ended.is_set, ANSWER_S):
                    raise EmbodiedError("the planner did not confirm the cancel")
            elif not self.planner_ready() or (goal.accepted is None and time.monotonic() - started_s > ANSWER_S):
                goal.cancel()
                raise EmbodiedError("the planner stopped answering")
        if not goal.accepted:
            raise EmbodiedError("the planner refused the goal, because another instruction is running")
        self.spin_until(lambda: False, 0.05)  # The last feedback can trail the result.
        run.error_code, run.error_msg = goal.result.error_code, goal.result.error_msg
        if not (goal.succeeded or run.error_code):
            run.error_code, run.error_msg = goal.result.INTERNAL_ERROR, "the planner lost the goal"
        run.steps = [step_json(step.skill, step.target) for step in goal.result.steps]
        self.destroy_timer(self._filming)
        run.seconds, run.video = time.monotonic() - started_s, self._video.finish()

    def _watch(self, run: Run) -> None:
        """Film from the first decision on. The subscriptions start then too, because they cost the simulator time."""
        waiting = [] if run.plan_only else list(self._cameras)
        self._video, self._filmed_ticks = Video(), 0

        def film() -> None:
            while run.decisions and waiting:
                topic = waiting.pop()
                self.create_subscription(image_type(topic), topic, partial(self._on_image, topic), LATEST)
            # The tiles would jump about if the video began before each camera has shown up.
            self._filmed_ticks += bool(self._images)
            if self._images and (len(self._images) == len(self._cameras) or self._filmed_ticks > RATE_HZ):
                self._video.add([self._images[topic] for topic in self._cameras if topic in self._images])

        self._filming = self.every(1 / RATE_HZ, film)

    def _on_image(self, topic: str, message: Image) -> None:
        try:
            self._images[topic] = from_image(message)
        except EmbodiedError as error:
            self.get_logger().warning(f"{topic}: {error}", once=True)


def watch_feedback(node: BaseNode, on_feedback: Callable[[Any], None]) -> None:
    """Of every instruction, whoever sent it."""
    kind = ExecuteInstruction.Impl.FeedbackMessage
    node.create_subscription(kind, "execute_instruction/_action/feedback", lambda each: on_feedback(each.feedback), 20)


def note(run: Run, feedback: Any, video_s: float = 0.0) -> Decision:
    """Add the planner's feedback to the run."""
    if feedback.status == feedback.CHOSEN or not run.decisions:
        step, options = (
            feedback.step,
            [Score(each.step.text, each.say, each.can, each.combined) for each in feedback.options],
        )
        run.decisions.append(Decision(step.skill, step.target, step.place, step.text, options, video_s))
    decision = run.decisions[-1]
    if feedback.status != feedback.CHOSEN:
        decision.status = "succeeded" if feedback.status == feedback.SUCCEEDED else "failed"
        decision.message, decision.verdict, decision.progress = (
            feedback.message,
            feedback.verdict,
            list(feedback.progress),
        )
    return decision
