"""The recorder's services, for `teleop` and `episode`. Any thread may call them."""

from concurrent.futures import Future

from embodied_ros.nodes.runtime import BaseNode
from embodied_ros.srv import LabelEpisode, StartEpisode, StopEpisode


class RecorderClient:
    """An outcome is the name of one of the request's constants, in lower case."""

    def __init__(self, node: BaseNode) -> None:
        self._node = node
        self._start = node.create_client(StartEpisode, "start_episode")
        self._stop = node.create_client(StopEpisode, "stop_episode")
        self._label = node.create_client(LabelEpisode, "label_episode")

    def ready(self) -> bool:
        return all(client.service_is_ready() for client in (self._start, self._stop, self._label))

    def start(self, task: str) -> Future:
        return self._node.call(self._start, StartEpisode.Request(task=task))

    def stop(self, outcome: str) -> Future:
        return self._node.call(self._stop, StopEpisode.Request(outcome=getattr(StopEpisode.Request, outcome.upper())))

    def label(self, episode: int, outcome: str) -> Future:
        code = getattr(LabelEpisode.Request, outcome.upper())
        return self._node.call(self._label, LabelEpisode.Request(episode=episode, outcome=code))
