"""The `recorder` node: episodes from the cameras and the joint states of a live graph."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cv2
from sensor_msgs.msg import JointState

from embodied_ros.config import MAX_TASK
from embodied_ros.description.robot import load_robot
from embodied_ros.episodes import layout
from embodied_ros.episodes.layout import MARKS, Episode
from embodied_ros.episodes.take import Rig, Take
from embodied_ros.errors import ConfigError, EmbodiedError
from embodied_ros.image_messages import from_image
from embodied_ros.nodes.cameras import Stream
from embodied_ros.nodes.inbox import Inbox
from embodied_ros.nodes.instruction_client import watch_feedback
from embodied_ros.nodes.messages import seconds
from embodied_ros.nodes.parameters import RecorderParameters
from embodied_ros.nodes.robot_feed import SHARED_TOPIC, read_kinematics
from embodied_ros.nodes.runtime import BaseNode, run_node
from embodied_ros.planning.skills import DONE
from embodied_ros.srv import LabelEpisode, StartEpisode, StopEpisode

POLL_S = 0.05
SILENCE_S = 1.0
_OUTCOMES = {StopEpisode.Request.UNKNOWN: None, StopEpisode.Request.SUCCESS: True, StopEpisode.Request.FAILURE: False}


class Recorder(BaseNode):
    def __init__(self) -> None:
        super().__init__("recorder")
        self._given = given = self.read_parameters(RecorderParameters)
        cv2.setNumThreads(1)
        robot, self._folder = load_robot(given.robot), Path(given.dataset).expanduser()
        size_px = given.width_px, given.height_px
        self._rig = Rig(list(robot.cameras), given.fps, size_px, robot, read_kinematics(self, robot))
        try:
            self._writer = self._rig.writer(self._folder)
        except OSError as error:
            raise ConfigError(f"{self._folder}: {error.strerror}") from None
        self._streams = {name: Stream(self, camera.topic, depth=10) for name, camera in robot.cameras.items()}
        self._joint_states = Inbox(self, JointState, robot.joint_states, SHARED_TOPIC)
        self._joints_topic = self.resolve_topic_name(robot.joint_states)
        self._heard_s = dict.fromkeys([self._joints_topic, *(each.topic for each in self._streams.values())], 0.0)
        self._take: Take | None = None
        self._task, self._started_s, self._by_planner, self._trouble = "", 0.0, False, ""
        self._unwritten: list[Episode] = []
        self.every(POLL_S, self._poll)
        for stream in self._streams.values():
            self.every(0.5, stream.match_publishers)
        self._serve(StartEpisode, "start_episode", lambda request, _: self._start(request.task))
        self._serve(StopEpisode, "stop_episode", self._on_stop)
        self._serve(LabelEpisode, "label_episode", self._on_label)
        if given.runs:
            watch_feedback(self, self._on_step)
        self.publish_diagnostics(self._diagnose)

    def close(self) -> None:
        self._logged(partial(self._end, None, whole=False))

    def _serve(self, kind: Any, name: str, act: Callable[[Any, Any], str]) -> None:
        def serve(request: Any, response: Any) -> Any:
            response.success, response.message = self._logged(lambda: act(request, response))
            return response

        self.create_service(kind, name, serve)

    def _logged(self, act: Callable[[], str]) -> tuple[bool, str]:
        try:
            if message := act():
                self.get_logger().info(message)
            return True, message
        except (EmbodiedError, OSError) as error:
            kept = "; the episode is kept, so make room and stop it again" * bool(self._unwritten)
            self.get_logger().error(message := f"{error}{kept}")
            return False, message

    def _poll(self) -> None:
        pairing, now_s = self._take.pairing if self._take and not self._trouble else None, time.monotonic()
        try:
            for message in self._joint_states:
                self._heard_s[self._joints_topic] = now_s
                if pairing:
                    pairing.joints(seconds(message.header.stamp), message.name, message.position)
            for camera, stream in self._streams.items():
                for message in stream.inbox:
                    self._heard_s[stream.topic] = now_s
                    if pairing:
                        pairing.image(camera, seconds(message.header.stamp), partial(from_image, message))
        except OSError as error:
            self._trouble = f"the episode broke off: {error}"
        if self._take and now_s - self._started_s > self._given.max_episode_s:
            self._logged(partial(self._end, None, whole=False))

    def _start(self, task: str, by_planner: bool = False) -> str:
        if self._take or self._unwritten:
            raise EmbodiedError(f"{self._task!r} has not been stopped yet")
        if not 0 < len(task.strip()) <= MAX_TASK:
            raise EmbodiedError(f"an episode needs a task of 1 to {MAX_TASK} characters; in teleop, give --task")
        self._poll()
        self._diagnose()
        self._take, self._task = Take(self._rig, self._folder), task.strip()
        self._started_s, self._by_planner = time.monotonic(), by_planner
        return f"recording {self._task!r}"

    def _on_stop(self, request: Any, response: Any) -> str:
        if not (self._take or self._unwritten):
            raise EmbodiedError("no episode is being recorded")
        if request.outcome == request.DISCARD:
            self._take, self._unwritten, self._trouble = None, [], ""
            return f"discarded {self._task!r}"
        return self._end(_outcome(request), response=response)

    def _end(self, success: bool | None, whole: bool = True, response: Any = None) -> str:
        """What cannot be written waits for the next try."""
        if take := self._take:
            whole, self._take, self._trouble = whole and not (self._trouble or self._silent()), None, ""
            episodes = take.episodes(self._task, success, whole=whole)
            moved = any(each.notes[layout.IDLE] != len(each.columns[layout.ACTION]) for each in episodes)
            self._unwritten = episodes if moved or not self._by_planner else []
        first = len(self._writer.episodes)
        while self._unwritten:
            self._writer.add(self._unwritten[0])
            del self._unwritten[0]
        rows, total = self._writer.episodes[first:], len(self._writer.episodes)
        frames, gaps = (sum(row[key] for row in rows) for key in ("length", layout.CUT))
        if response:
            response.episodes, response.frames, response.gaps = list(range(first, total)), frames, gaps
        return f"stored {self._task!r}: {frames} frames, {gaps} gaps; the dataset has {total} episodes" if rows else ""

    def _on_label(self, request: Any, _: Any) -> str:
        stored, success = self._writer.episodes, _outcome(request)
        if not (stored and -1 <= request.episode < len(stored)):
            raise EmbodiedError(f"the dataset has {len(stored)} episodes, and none is number {request.episode}")
        if success and stored[request.episode].get(layout.CUT):
            raise EmbodiedError("that episode ends at a gap, so it cannot show a success")
        self._writer.mark(index := request.episode % len(stored), success)
        return f"episode {index} is marked {MARKS[success]}"

    def _on_step(self, feedback: Any) -> None:
        chosen = feedback.status == feedback.CHOSEN
        if self._take and self._by_planner:
            success = None if chosen or feedback.verdict == "unknown" else feedback.status == feedback.SUCCEEDED
            self._logged(partial(self._end, success, whole=not chosen))
        if chosen and feedback.step.skill != DONE.skill and not self._take:
            self._logged(partial(self._start, feedback.step.text, by_planner=True))

    def _silent(self) -> list[str]:
        return [topic for topic, heard_s in self._heard_s.items() if time.monotonic() - heard_s > SILENCE_S]

    def _diagnose(self) -> str:
        if self._trouble or self._silent():
            raise EmbodiedError(self._trouble or f"nothing comes on {', '.join(self._silent())}")
        return f"recording {self._task!r}" if self._take else f"idle; {len(self._writer.episodes)} episodes"


def _outcome(request: Any) -> bool | None:
    if request.outcome not in _OUTCOMES:
        raise EmbodiedError(f"unknown outcome {request.outcome}")
    return _OUTCOMES[request.outcome]


if __name__ == "__main__":
    run_node(Recorder, hung_s=None)  # Writing a long episode blocks it.
