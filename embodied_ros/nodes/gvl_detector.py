"""The `gvl_detector` node: remembers what the cameras saw, publishes live progress, and judges attempts."""

import contextlib
import threading
import time
from pathlib import Path
from typing import Any

import numpy as np
from std_msgs.msg import String

from embodied_ros.action import JudgeProgress
from embodied_ros.config import MAX_TASK
from embodied_ros.description.robot import load_robot
from embodied_ros.errors import ConfigError, EmbodiedError
from embodied_ros.hardware import use_threads
from embodied_ros.msg import Progress
from embodied_ros.nodes.actions import GoalServer, Job
from embodied_ros.nodes.cameras import CameraFeed
from embodied_ros.nodes.messages import seconds, to_header
from embodied_ros.nodes.parameters import DetectorParameters, listed
from embodied_ros.nodes.robot_feed import read_kinematics
from embodied_ros.nodes.runtime import BaseNode, run_node
from embodied_ros.pictures import shrunk
from embodied_ros.planning.skills import load_skills
from embodied_ros.policy.fit import require_fit
from embodied_ros.value.clips import side_by_side
from embodied_ros.value.estimators import Values, read_examples
from embodied_ros.value.judging import PERIODIC_FRAMES, Rule, Task
from embodied_ros.value.memory import FrameMemory, NoFrames
from embodied_ros.value.tuned import TunedValues

Result = JudgeProgress.Result
LIVE_S = 0.5
_LAST_FRAME_WAIT_S = 3.0


class _Cancelled(Exception):
    pass


class GvlDetector(BaseNode):
    def __init__(self) -> None:
        super().__init__("gvl_detector")
        self._given = given = self.read_parameters(DetectorParameters)
        use_threads(given.threads)
        robot, self._skills = load_robot(given.robot), load_skills(given.skills).skills
        folder = Path(given.skills).expanduser().parent
        self._examples = {
            name: read_examples([folder / Path(each).expanduser() for each in skill.examples], skill.text)
            for name, skill in self._skills.items()
        }
        self._job: Job | None = None
        self._values, self._thinking = Values(given, self._poll), threading.Lock()
        cameras = listed(given.cameras) or list(robot.cameras)
        if isinstance(tuned := self._values.estimator(Task()), TunedValues):
            require_fit(tuned.checkpoint, tuned.settings, robot, read_kinematics(self, robot))
            if given.cameras and cameras != tuned.settings.cameras:
                raise ConfigError(f"cameras must be those of the value model: {', '.join(tuned.settings.cameras)}")
            cameras = tuned.settings.cameras
            self._values.judge(Task(tuned.settings.tasks[0]), [np.zeros((32, 32, 3), np.uint8)] * given.frames)
        topics = robot.camera_topics(cameras or ["head"])
        # Models are tried out now, so that a bad one ends the start, and the first verdict does not wait.
        for examples in () if given.vlm else filter(None, self._examples.values()):
            self._values.judge(Task(examples=examples), examples[0])

        self._eyes = CameraFeed(self, topics, robot.watchdog.image_s)
        self._memory = FrameMemory(given.memory_mb * 10**6, 1 / given.rate_hz + 2 * robot.watchdog.image_s)
        self._announced, self._running = ("", 0.0), False
        self._progress = self.create_publisher(Progress, "progress", 10)
        self.create_subscription(String, "task", self._on_task, 10)
        self.every(1 / given.rate_hz, self._remember)
        self._server = GoalServer(self, JudgeProgress, "judge_progress", self._judge, Result.INTERNAL_ERROR)
        self.publish_diagnostics(self._diagnose)
        self._follower = threading.Thread(target=self._follow, daemon=True)
        self._follower.start()

    def close(self) -> None:
        self.closing.set()
        self._follower.join(2.0)

    def _remember(self) -> None:
        with contextlib.suppress(EmbodiedError):
            if (stamp_s := self._eyes.stamp_s()) != self._memory.latest_s:
                images = [shrunk(image, self._given.side_px) for image in self._eyes.images().values()]
                self._memory.add(stamp_s, side_by_side(images))

    def _on_task(self, message: String) -> None:
        self._running = bool(message.data)
        if message.data:
            self._announced = message.data, self.now().ros_s

    def _task(self, text: str) -> tuple[Task, Rule]:
        """With the examples and the rule of the skill that it is the text of."""
        name = max(
            (name for name, skill in self._skills.items() if skill.says(text)),
            key=lambda each: len(self._skills[each].text),
            default="",
        )
        periodic = bool(name) and self._skills[name].periodic
        return Task(text, examples=self._examples.get(name, ())), "periodic" if periodic else "completion"

    def _judge(self, job: Job) -> Any:
        goal, (announced, announced_s), now_s = job.request, self._announced, self.now().ros_s
        start_s, end_s = seconds(goal.start) or announced_s * (announced == goal.task), seconds(goal.end) or now_s
        if not (0 < len(goal.task.strip()) <= MAX_TASK and 0 < start_s <= end_s):
            message = (
                f"a goal needs a task of up to {MAX_TASK} characters, and a start before its end or the task on `task`"
            )
            return Result(error_code=Result.INVALID_GOAL, error_msg=message)
        task, rule = self._task(goal.task)
        self._job, deadline_s = job, time.monotonic() + _LAST_FRAME_WAIT_S
        try:
            while self._memory.latest_s < end_s and time.monotonic() < deadline_s:
                self._poll()
                time.sleep(0.01)
            frames = self._memory.between(start_s, end_s, PERIODIC_FRAMES if rule == "periodic" else self._given.frames)
            with self._thinking:
                found = self._values.judge(task, frames, rule)
        except NoFrames as error:
            return Result(error_code=Result.NO_FRAMES, error_msg=f"{error}{self._trouble()}")
        except _Cancelled:
            return Result(error_code=Result.CANCELED, error_msg="cancelled")
        finally:
            self._job = None
        self.get_logger().info(f"{goal.task[:200]!r}: {found.verdict.value}; {found.reason}")
        return Result(
            verdict=getattr(Result, found.verdict.name), reason=found.reason, values=found.values, voc=found.voc
        )

    def _follow(self) -> None:
        """Only while someone listens. A VLM is too slow for this."""
        while not (self.closing.wait(LIVE_S) or self._given.vlm):
            (text, start_s), stamp_s = self._announced, self._memory.latest_s
            if not (self._running and stamp_s > start_s and self._progress.get_subscription_count()):
                continue
            with contextlib.suppress(EmbodiedError, _Cancelled), self._thinking:
                if estimator := self._values.estimator(task := self._task(text)[0]):
                    anchor, latest = self._memory.between(start_s, stamp_s, 2)
                    value = float(np.clip(estimator.read(task, anchor, [latest]).values[0], 0, 100))
                    self._progress.publish(Progress(header=to_header(stamp_s), task=text, value=value))

    def _poll(self) -> None:
        if (job := self._job) and job.cancelled():
            raise _Cancelled

    def _trouble(self) -> str:
        try:
            self._eyes.stamp_s()
        except EmbodiedError as error:
            return f"; {error}"
        return ""

    def _diagnose(self) -> str:
        self._eyes.stamp_s()
        return "judging" if self._server.busy else "watching"


if __name__ == "__main__":
    run_node(GvlDetector)
