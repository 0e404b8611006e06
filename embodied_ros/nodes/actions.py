"""Both ends of an action, without the races and blocking calls that rclpy leaves to its users."""

import threading
import traceback
from collections.abc import Callable
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.task import Future

from embodied_ros.nodes.runtime import BaseNode

_RESULT_KEPT_S = 60
_REMINDER_S = 2.0


class Job:
    """An accepted goal, as its worker thread sees it."""

    def __init__(self, node: BaseNode, handle: Any) -> None:
        self.request = handle.request
        self._node = node
        self._handle = handle

    def cancelled(self) -> bool:
        """By the client, or because the node is closing."""
        return self._node.cancelled.is_set() or self._node.closing.is_set()

    def feedback(self, message: Any) -> None:
        self._handle.publish_feedback(message)


class GoalServer:
    """Runs one goal at a time in a thread, and rejects others meanwhile. The result's code decides the status."""

    def __init__(self, node: BaseNode, action: Any, name: str, work: Callable[[Job], Any], crash_code: int) -> None:
        self.busy = False
        self._node = node
        self._action = action
        self._work = work
        self._crash_code = crash_code
        self._server = ActionServer(
            node,
            action,
            name,
            self._execute,
            goal_callback=self._consider,
            cancel_callback=self._cancel,
            result_timeout=_RESULT_KEPT_S,
        )

    def _consider(self, _: Any) -> Any:
        if self.busy or self._node.closing.is_set():
            self._node.get_logger().warning("rejected a goal, because another one is running")
            return GoalResponse.REJECT
        self._node.cancelled.clear()
        return GoalResponse.ACCEPT

    def _cancel(self, _: Any) -> Any:
        self._node.cancelled.set()
        return CancelResponse.ACCEPT

    async def _execute(self, handle: Any) -> Any:
        # The executor starts this before it takes another request, so no second goal slips in.
        self.busy = True
        self._node.jobs += 1
        finished = Future()

        def work() -> None:
            try:
                result = self._work(Job(self._node, handle))
            except Exception as error:
                self._node.get_logger().error(traceback.format_exc())
                result = self._action.Result(error_code=self._crash_code, error_msg=f"internal error: {error!r}")
            self._node.soon(lambda: finished.set_result(result))

        threading.Thread(target=work, daemon=True).start()
        await finished
        result = finished.result()
        self.busy = False
        if result.error_code == 0:
            handle.succeed()
        elif result.error_code == result.CANCELED and handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        self._node.soon(lambda: self._node.soon(self._retire))  # After rclpy's own task has sent the result.
        return result

    def _retire(self) -> None:
        self._node.jobs -= 1


class RemoteGoal:
    """A goal sent to a server. Any thread may make, watch and cancel it."""

    def __init__(
        self,
        node: BaseNode,
        client: Any,
        goal: Any,
        on_feedback: Callable[[Any], None] | None = None,
        on_end: Callable[["RemoteGoal"], None] | None = None,
        remind: bool = False,
    ) -> None:
        """With `remind`, it ends as `lost`, with a blank result, if its server is started again meanwhile."""
        self.accepted: bool | None = None
        self.result: Any = None
        self.succeeded = self.lost = False
        self.ended = threading.Event()
        """Set on a result, or on rejection."""
        self._node, self._client, self._reminds = node, client, remind
        self._handle: Any = None
        self._cancel_wanted = False
        self._on_end = on_end
        relay = (lambda message: on_feedback(message.feedback)) if on_feedback else None
        node.soon(lambda: client.send_goal_async(goal, relay).add_done_callback(self._answered))

    def cancel(self) -> None:
        """Also works before the server has accepted the goal."""
        self._node.soon(self._cancel)

    def _cancel(self) -> None:
        if not self._cancel_wanted and self._handle and not self.ended.is_set():
            self._handle.cancel_goal_async()
        self._cancel_wanted = True

    def _answered(self, future: Any) -> None:
        handle = future.result()
        self.accepted = handle.accepted
        if not handle.accepted:
            self._end()
            return
        self._handle = handle
        self._reminder = self._node.every(_REMINDER_S, self._remind) if self._reminds else None
        handle.get_result_async().add_done_callback(self._finished)
        if self._cancel_wanted:
            handle.cancel_goal_async()

    def _remind(self) -> None:
        """A server that died never answers. The next one says that it has no such goal."""
        if self._client.server_is_ready():
            self._handle.get_result_async().add_done_callback(self._finished)

    def _finished(self, future: Any) -> None:
        if self.ended.is_set():
            return
        if self._reminder:
            self._node.destroy_timer(self._reminder)
        self.result, self.lost = future.result().result, future.result().status == GoalStatus.STATUS_UNKNOWN
        self.succeeded = future.result().status == GoalStatus.STATUS_SUCCEEDED
        self._end()

    def _end(self) -> None:
        self.ended.set()
        if self._on_end:
            self._on_end(self)
