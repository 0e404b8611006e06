"""A user's own sender of motion commands, written against the gate's documented interface."""

import contextlib
import threading

from geometry_msgs.msg import Vector3
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Header

from embodied_ros.msg import BaseVelocity, EndEffectorDelta, GateStatus, Heartbeat, JointTarget
from embodied_ros.srv import AcquireLease, ReleaseLease


class Sender:
    def __init__(self, graph, sim_time=True):
        self._graph = graph
        self._clock = graph.record(Clock, "/clock") if sim_time else None
        self.statuses = graph.record(GateStatus, "gate_status")
        self._heartbeat = graph.publisher(Heartbeat, "heartbeat")
        self._deltas = graph.publisher(EndEffectorDelta, "ee_delta")
        self._targets = graph.publisher(JointTarget, "joint_target")
        self._velocities = graph.publisher(BaseVelocity, "base_velocity")
        graph.wait(lambda: self.statuses and (self._clock is None or self._clock))
        self.id = self._sent = 0

    def header(self, frame="base_link"):
        stamp = self._clock[-1].clock if self._clock else self._graph.node.get_clock().now().to_msg()
        return Header(stamp=stamp, frame_id=frame)

    @contextlib.contextmanager
    def lease(self, each_beat=lambda: None):
        """Yields an event that silences the sender when set."""
        self._graph.wait(lambda: not (self.statuses[-1].arm_moving or self.statuses[-1].base_moving))
        answer = self._graph.call(AcquireLease, "acquire_lease", owner="test")
        assert answer.error_code == 0, answer.error_msg
        self.id, self._sent = answer.lease, 0
        silent = threading.Event()

        def beat():
            while not silent.wait(0.05):
                self._heartbeat.publish(Heartbeat(id=answer.lease))
                each_beat()

        thread = threading.Thread(target=beat, daemon=True)
        thread.start()
        try:
            yield silent
        finally:
            abandoned = silent.is_set()
            silent.set()
            thread.join()
            if not abandoned and self.fault() is None:
                self._graph.call(ReleaseLease, "release_lease", lease=self.id)

    def delta(self, translation=(0, 0, 0), rotation=(0, 0, 0), duration=0.2, frame="base_link", **fields):
        vectors = [Vector3(x=float(x), y=float(y), z=float(z)) for x, y, z in (translation, rotation)]
        fields = {"header": self.header(frame), "lease": self.id, "duration": float(duration)} | fields
        self._send(self._deltas, EndEffectorDelta(translation=vectors[0], rotation=vectors[1], **fields))

    def joints(self, trajectory):
        self._send(self._targets, JointTarget(header=self.header(), lease=self.id, trajectory=trajectory))

    def drive(self, forward=0.0, turn=0.0):
        self._send(self._velocities, BaseVelocity(header=self.header(), lease=self.id, forward=forward, turn=turn))

    def fault(self):
        """The status, once the gate has ended this lease."""
        return self.statuses[-1] if self.statuses[-1].ended_lease == self.id else None

    def settle(self, timeout_s=20):
        """Until all that was sent has been carried out, or the lease has ended. Returns the status."""

        def settled():
            status = self.statuses[-1]
            taken = status.lease == self.id and status.commands >= self._sent
            return self.fault() or (
                taken and not status.arm_moving and status.gripper != status.GRIPPER_MOVING and status
            )

        return self._graph.wait(settled, timeout_s)

    def _send(self, publisher, message):
        self._sent += 1
        publisher.publish(message)
