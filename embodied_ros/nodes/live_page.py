"""The `live_page` node. It reads the robot only while a browser is looking."""

import contextlib
from typing import Any

import numpy as np
import pinocchio as pin
from action_msgs.srv import CancelGoal
from rclpy.action import ActionClient
from sensor_msgs.msg import Image

from embodied_ros.action import ExecuteInstruction, ImagineRollout
from embodied_ros.config import load_yaml
from embodied_ros.description.robot import load_robot
from embodied_ros.description.world import World
from embodied_ros.errors import EmbodiedError
from embodied_ros.image_messages import from_image, pixels_of
from embodied_ros.msg import EndEffectorDelta, Progress
from embodied_ros.nodes.actions import RemoteGoal
from embodied_ros.nodes.cameras import Stream
from embodied_ros.nodes.inbox import Inbox
from embodied_ros.nodes.instruction_client import note, watch_feedback
from embodied_ros.nodes.messages import to_vector
from embodied_ros.nodes.parameters import PageParameters
from embodied_ros.nodes.robot_feed import SHARED_TOPIC, read_kinematics
from embodied_ros.nodes.robot_view import RobotView
from embodied_ros.nodes.runtime import BaseNode, run_node
from embodied_ros.pages.live import WAYS, LivePanels
from embodied_ros.pages.scene import SceneView
from embodied_ros.pages.server import PageServer
from embodied_ros.report.run import Run

PERIOD_S = 0.1
SIMULATORS = ("mujoco_sim", "gazebo_sim")
IMAGINED_STEPS, IMAGINED_STEP_M = 4, 0.04


class LivePage(BaseNode):
    def __init__(self) -> None:
        super().__init__("live_page")
        given = self.read_parameters(PageParameters)
        self._robot, world = load_robot(given.robot), load_yaml(given.world, World)
        self._view = RobotView(self, self._robot, read_kinematics(self, self._robot), world.frame)
        self._view.watch_objects()
        self._planner = ActionClient(self, ExecuteInstruction, "execute_instruction")
        self._canceller = self.create_client(CancelGoal, "execute_instruction/_action/cancel_goal")
        self._world_model = ActionClient(self, ImagineRollout, "imagine_rollout")
        self._server = PageServer("embodied_ros", given.port)
        self._scene = SceneView(self._server.scene, self._view.kinematics, world)
        self._panels = LivePanels(self._server, self._robot.cameras, self._instruct, self._cancel, self._imagine)
        self._run = Run("")
        self._streams: dict[str, Stream] = {}
        self._progress: Inbox | None = None
        watch_feedback(self, self._on_feedback)
        self.create_subscription(Image, "imagined_frames", self._on_imagined, 10)
        self.every(PERIOD_S, self._refresh)
        self.publish_diagnostics(lambda: self._server.url)
        self.get_logger().info(f"the live page is at {self._server.url}")

    def close(self) -> None:
        self._server.stop()

    def _simulated(self) -> bool:
        """Asked anew for each command: the joint states come from one of our simulators, and from nothing else."""
        sources = self.get_publishers_info_by_topic(self.resolve_topic_name(self._robot.joint_states))
        return bool(sources) and all(source.node_name in SIMULATORS for source in sources)

    def _instruct(self, text: str) -> None:
        def ended(result: Any) -> str:
            return f"Ended with code {result.error_code}: {result.error_msg}" if result.error_code else "Carried out."

        if self._simulated():
            self._send(self._planner, "planner", ExecuteInstruction.Goal(instruction=text), ended)

    def _cancel(self) -> None:
        if self._simulated():
            self.call(self._canceller, CancelGoal.Request())  # With no id, it is for whichever goal is running.

    def _imagine(self, way: str) -> None:
        step = EndEffectorDelta(translation=to_vector(IMAGINED_STEP_M * np.array(WAYS[way])))
        goal = ImagineRollout.Goal(deltas=[step] * IMAGINED_STEPS)
        self._send(self._world_model, "world model", goal, lambda result: result.error_msg)

    def _send(self, client: Any, server: str, goal: Any, in_words: Any) -> None:
        def on_end(sent: RemoteGoal) -> None:
            trouble = f"The {server} {'lost the goal' if sent.lost else 'is busy'}."
            self._panels.show_notice(in_words(sent.result) if sent.accepted and not sent.lost else trouble)

        ready = client.server_is_ready()
        self._panels.show_notice("" if ready else f"No {server} is running yet.")
        if ready:
            RemoteGoal(self, client, goal, on_end=on_end, remind=True)

    def _on_feedback(self, feedback: Any) -> None:
        if (
            feedback.index == 0 and feedback.status == feedback.CHOSEN
        ) or feedback.instruction != self._run.instruction:
            self._run = Run(feedback.instruction)
        note(self._run, feedback)
        self._panels.show_plan(self._run)

    def _on_imagined(self, message: Image) -> None:
        with contextlib.suppress(EmbodiedError):
            self._panels.show_imagined(pixels_of(message))

    def _refresh(self) -> None:
        self._listen(bool(self._server.get_clients()))
        if not self._progress:
            return
        try:
            status = f"The gate is {self._view.status().mode.name.lower()}"
            base = self._view.base_pose().in_space() if self._robot.base else pin.SE3.Identity()
            self._scene.show(base, self._view.posture(), self._objects())
        except EmbodiedError as error:
            status = str(error)
        self._panels.show_status(status, self._simulated())
        for name, stream in self._streams.items():
            stream.match_publishers()
            with contextlib.suppress(EmbodiedError):
                for message in list(stream.inbox)[-1:]:
                    self._panels.show_camera(name, from_image(message))
        for message in self._progress:
            for step in self._run.decisions[-1:]:
                if step.status == "chosen" and step.text == message.task:
                    step.progress.append(message.value)
                    self._panels.show_plan(self._run)

    def _objects(self) -> dict[str, pin.SE3]:
        try:
            return self._view.objects() or {}
        except EmbodiedError:
            return {}

    def _listen(self, wanted: bool) -> None:
        """Cameras and live progress cost their publishers time."""
        if wanted and not self._progress:
            self._streams = {name: Stream(self, camera.topic) for name, camera in self._robot.cameras.items()}
            self._progress = Inbox(self, Progress, "progress", SHARED_TOPIC)
        elif self._progress and not wanted:
            self._progress.close()
            for stream in self._streams.values():
                stream.close()
            self._streams, self._progress = {}, None


if __name__ == "__main__":
    run_node(LivePage)
