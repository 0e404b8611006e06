"""Simulated time, read when it is needed. Waking a Python node for each tick would cost more than all else it does."""

import threading
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock

from embodied_ros.nodes.inbox import Inbox

_NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


def _topics(node: Node) -> list[str]:
    """A simulator in the node's own namespace comes first, so that two can run side by side."""
    return list(dict.fromkeys(map(node.resolve_topic_name, ("clock", "/clock"))))


def clock_sources(node: Node) -> int:
    """How many publish the clock that this node would follow."""
    return next(filter(None, map(node.count_publishers, _topics(node))), 0)


class SimTime:
    def __init__(self, node: Node, set_clock: Callable[[Any], None]) -> None:
        self._inboxes = [Inbox(node, Clock, topic, _NEWEST) for topic in _topics(node)]
        self._set_clock, self._lock = set_clock, threading.Lock()

    @classmethod
    def of(cls, node: Node) -> "SimTime | None":
        """Takes over the subscription that rclpy makes for `use_sim_time`, if there is one."""
        for subscription in node.subscriptions:
            if subscription.msg_type is Clock:
                node.destroy_subscription(subscription)
                return cls(node, subscription.callback)
        return None

    def update(self) -> None:
        """From any thread."""
        with self._lock:
            for rank, inbox in enumerate(self._inboxes):
                for message in inbox:
                    del self._inboxes[rank + 1 :]
                    self._set_clock(message)
