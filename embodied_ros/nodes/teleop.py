"""The node behind `embodied-ros teleop`."""

import sys
import time

from sensor_msgs.msg import Joy
from std_srvs.srv import Trigger

from embodied_ros.description.robot import Robot
from embodied_ros.errors import EmbodiedError
from embodied_ros.motion.commands import Mode
from embodied_ros.nodes.recorder_client import RecorderClient
from embodied_ros.nodes.runtime import LATEST
from embodied_ros.nodes.tool_node import DISCOVERY_S, ToolNode
from embodied_ros.skills.body import PERIOD_S, SkillCode, SkillError
from embodied_ros.skills.teleop import IDLE, Intent, from_joy, obey

INTENT_S = 0.25
"""A key or a Joy message counts for this long. Keyboards and joy_node repeat faster than that."""
IDLE_S = 1.0
"""The lease is given back after this long without input, so that skills can run."""
_NO_RECORDER = "No recorder is running; launch with record:=FOLDER"


class Teleop(ToolNode):
    def __init__(self, robot: Robot, namespace: str, pace: float, joy_topic: str | None, task: str) -> None:
        super().__init__("teleop", namespace)
        self._robot, self._pace = robot, pace
        self._latest = self._heard = IDLE, 0.0
        self._recorder, self._task = RecorderClient(self), task
        self._stop = self.create_client(Trigger, "stop")
        self._body = self.connect(robot)
        if task and not self.spin_until(self._recorder.ready, DISCOVERY_S):
            raise EmbodiedError(f"--task is for the recorder. {_NO_RECORDER}")
        if joy_topic:
            self.create_subscription(Joy, joy_topic, lambda joy: self.want(from_joy(joy.axes, joy.buttons)), LATEST)
        if self.once_it_works(self._body.status).mode is not Mode.ARMED:
            print("The gate is not armed, so nothing will move. Arm it with: embodied-ros gate arm", file=sys.stderr)

    def want(self, intent: Intent) -> None:
        """From any thread."""
        if intent.act == "quit":
            self.closing.set()
        elif intent.act == "stop":
            self.call(self._stop, Trigger.Request())
        elif intent.episode and (intent != self._heard[0] or time.monotonic() - self._heard[1] > INTENT_S):
            self._record(intent.episode)
        self._heard = intent, time.monotonic()
        self._latest = IDLE if intent.act == "stop" or intent.episode else intent, time.monotonic()

    def _record(self, what: str) -> None:
        if not self._recorder.ready():
            print(_NO_RECORDER, file=sys.stderr)
            return
        answer = self._recorder.start(self._task) if what == "start" else self._recorder.stop(what)
        answer.add_done_callback(lambda done: print(done.result().message, file=sys.stderr, flush=True))

    def follow(self) -> None:
        """Until the node closes. For a worker thread."""
        while not self.closing.wait(PERIOD_S / 2):
            if self._intent() == IDLE:
                continue
            try:
                with self._body.lease(self.check_closing):
                    active_s = time.monotonic()
                    while time.monotonic() - active_s < IDLE_S:
                        intent = self._intent()
                        obey(self._body, self._robot, intent, self._pace)
                        active_s = active_s if intent == IDLE else time.monotonic()
            except EmbodiedError as error:
                if not (isinstance(error, SkillError) and error.code is SkillCode.CANCELED):
                    print(error, file=sys.stderr)
                while self._intent() != IDLE and not self.closing.wait(PERIOD_S):
                    pass  # The operator must let go before anything moves again.

    def _intent(self) -> Intent:
        intent, given_s = self._latest
        return intent if time.monotonic() - given_s < INTENT_S else IDLE
