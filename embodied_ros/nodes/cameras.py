"""A robot's cameras, read on demand."""

import threading
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Self

from rclpy.qos import QoSProfile, ReliabilityPolicy

from embodied_ros.errors import EmbodiedError
from embodied_ros.image_messages import from_image
from embodied_ros.motion.commands import Fault, GateError
from embodied_ros.motion.senses import check_stamp
from embodied_ros.nodes.images import image_type
from embodied_ros.nodes.inbox import Inbox
from embodied_ros.nodes.messages import seconds
from embodied_ros.nodes.runtime import BaseNode
from embodied_ros.pictures import Rgb

_KEPT = 3


class Stream:
    """One camera. It holds the last `depth` messages until they are read."""

    def __init__(self, node: BaseNode, topic: str, depth: int = 2) -> None:
        self._node, self._given, self.topic = node, topic, node.resolve_topic_name(topic)
        self._reliability, self._trouble, self._depth = ReliabilityPolicy.BEST_EFFORT, "", depth
        self.inbox = self._subscribe()
        self.frames: deque[tuple[float, Rgb]] = deque(maxlen=_KEPT)

    def _subscribe(self) -> Inbox:
        qos = QoSProfile(depth=self._depth, reliability=self._reliability)
        return Inbox(self._node, image_type(self._given), self._given, qos)

    def match_publishers(self) -> None:
        """Best effort hears every publisher, but loses most large images. So reliable ones are heard reliably."""
        offered = {each.qos_profile.reliability for each in self._node.get_publishers_info_by_topic(self.topic)}
        wanted = (
            ReliabilityPolicy.RELIABLE if offered == {ReliabilityPolicy.RELIABLE} else ReliabilityPolicy.BEST_EFFORT
        )
        if wanted != self._reliability:
            self._reliability, former = wanted, self.inbox
            self.inbox = self._subscribe()
            former.close()

    def close(self) -> None:
        self.inbox.close()

    def latest(self) -> tuple[float, Rgb]:
        for message in self.inbox:
            try:
                self.frames.append((seconds(message.header.stamp), from_image(message)))
                self._trouble = ""
            except EmbodiedError as error:
                self._trouble = f"; its images are dropped: {error}"
        if not self.frames:
            raise GateError(Fault.STALE_DATA, f"no image has come on {self.topic}{self._trouble}")
        return self.frames[-1]

    def latest_s(self, max_age_s: float) -> float:
        stamp_s, _ = self.latest()
        try:
            check_stamp(f"the last image on {self.topic}", stamp_s, self._node.now(), max_age_s)
        except GateError as error:
            raise GateError(error.fault, f"{error}{self._trouble}") from None
        return stamp_s


class Glance:
    """Listens to some cameras only inside its `with` block, which a goal's thread may enter."""

    def __init__(self, node: BaseNode, topics: Sequence[str]) -> None:
        self._node, self._topics, self._lock = node, topics, threading.Lock()
        self._streams: list[Stream] = []

    def __enter__(self) -> Self:
        self._node.soon(self._open)
        return self

    def __exit__(self, *_: object) -> None:
        self._node.soon(self._close)

    def images(self) -> list[Rgb]:
        """The latest of each. Raises until all have sent one."""
        with self._lock:
            if not self._streams:
                raise EmbodiedError("the node was too busy to listen to the cameras")
            return [stream.latest()[1] for stream in self._streams]

    def _open(self) -> None:
        with self._lock:
            self._streams = [Stream(self._node, topic) for topic in self._topics]
            for stream in self._streams:
                stream.match_publishers()

    def _close(self) -> None:
        for stream in self._streams:
            stream.close()


class CameraFeed:
    """A policy's `Eyes`. Any thread may read it."""

    def __init__(self, node: BaseNode, topics: Mapping[str, str], max_age_s: float) -> None:
        self._streams = {name: Stream(node, topic) for name, topic in topics.items()}
        self._max_age_s, self._stamp_s = max_age_s, 0.0
        self._lock = threading.Lock()
        node.every(0.5, self._match_publishers)

    def stamp_s(self) -> float:
        with self._lock:
            self._stamp_s = min(stream.latest_s(self._max_age_s) for stream in self._streams.values())
            return self._stamp_s

    def images(self) -> dict[str, Rgb]:
        """Each camera's nearest to the stamp last given."""
        with self._lock:
            return {
                name: min(stream.frames, key=lambda frame: abs(frame[0] - self._stamp_s))[1]
                for name, stream in self._streams.items()
            }

    def _match_publishers(self) -> None:
        with self._lock:
            for stream in self._streams.values():
                stream.match_publishers()
