"""Subscriptions that are read on demand.

rclpy's executor takes one message for each costly wake-up. A fast topic then burns a core, and once the node falls
behind, it works through old messages. An inbox wakes nobody, and gives all that is waiting at once.
"""

from collections.abc import Iterator
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.serialization import deserialize_message


class _NeverExecuted(ReentrantCallbackGroup):
    def can_execute(self, entity: Any) -> bool:
        return False


class Inbox:
    def __init__(self, node: Node, kind: Any, topic: str, qos: QoSProfile) -> None:
        self._group = _NeverExecuted()
        self._subscription = node.create_subscription(kind, topic, lambda _: None, qos, callback_group=self._group)
        self._node, self._kind, self._depth = node, kind, qos.depth

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def __iter__(self) -> Iterator[Any]:
        """The messages that have come since the last reading, oldest first.

        They are taken as bytes. A new reliable reader of large messages in Fast DDS 3.2 now and then holds an empty
        one that it cannot remove, and taking that as a message never returns.
        """
        for _ in range(self._depth):
            with self._subscription.handle:
                taken = self._subscription.handle.take_message(self._kind, True)
            if taken is None:
                return
            try:
                message = deserialize_message(taken[0], self._kind)
            except RuntimeError:
                continue
            yield message
