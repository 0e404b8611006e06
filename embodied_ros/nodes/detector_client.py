"""The planner's side of `gvl_detector`. Whatever goes wrong with it, the verdict is unknown."""

import time
from collections.abc import Callable

from rclpy.action import ActionClient
from std_msgs.msg import String

from embodied_ros.action import JudgeProgress
from embodied_ros.nodes.actions import RemoteGoal
from embodied_ros.nodes.runtime import BaseNode
from embodied_ros.planning.outcomes import Review, Verdict

_POLL_S = 0.01


class Detector:
    def __init__(self, node: BaseNode, wait_s: float, timeout_s: float) -> None:
        self.client = ActionClient(node, JudgeProgress, "judge_progress")
        self._node, self._wait_s, self._timeout_s = node, wait_s, timeout_s
        self._tasks = node.create_publisher(String, "task", 10)

    def announce(self, task: str) -> None:
        """It begins now; empty when it has ended."""
        self._tasks.publish(String(data=task))

    def judge(self, task: str, cancelled: Callable[[], bool]) -> Review:
        """Of the attempt from its announcement until now. Blocks."""
        goal, started_s = (
            RemoteGoal(self._node, self.client, JudgeProgress.Goal(task=task), remind=True),
            time.monotonic(),
        )
        while not goal.ended.wait(_POLL_S):
            limit_s = self._timeout_s if goal.accepted else self._wait_s
            if cancelled() or time.monotonic() - started_s > limit_s or not self.client.server_is_ready():
                goal.cancel()
                return Review(Verdict.UNKNOWN, "cancelled" if cancelled() else "gvl_detector did not answer")
        if (result := goal.result) is None or result.error_code or not goal.succeeded:
            return Review(
                Verdict.UNKNOWN,
                f"gvl_detector: {(result.error_msg or 'it was started again') if result else 'it is busy'}",
            )
        verdicts = {result.SUCCESS: Verdict.SUCCESS, result.FAILURE: Verdict.FAILURE}
        return Review(verdicts.get(result.verdict, Verdict.UNKNOWN), result.reason, tuple(result.values))
