"""How every node runs.

One executor thread makes all rclpy calls except publishing, and no callback blocks. Work that waits (a plan, a
skill) runs in a thread of its own and reaches the executor through `soon` and `call`.
"""

import contextlib
import faulthandler
import gc
import importlib
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from types import ModuleType
from typing import Any, TypeVar

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions

from embodied_ros.config import SectionT, validate
from embodied_ros.errors import CANNOT_START, ConfigError, EmbodiedError, unknown
from embodied_ros.motion.commands import Now
from embodied_ros.nodes.sim_time import SimTime

LATEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""For sensor subscriptions: it matches reliable and best-effort publishers alike."""
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
CLOSING_S = 3.0
HUNG_S = 60.0
_EAGER_S = 1.0
ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
NodeT = TypeVar("NodeT", bound="BaseNode")
_BUILT_IN_PARAMETERS = ("use_sim_time", "start_type_description_service", "qos_overrides")


class BaseNode(Node):
    sim_time: SimTime | None = None

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self.closing = threading.Event()
        """Set once the process has been asked to end."""
        self.cancelled = threading.Event()
        """Set when the goal in progress is. Its thread sleeps on this, so that it stops the robot at once."""
        self.jobs = 0
        """Goals in progress. The node spins on for up to CLOSING_S while there are any."""
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self._own_executor = SingleThreadedExecutor()
        self._own_executor.add_node(self)
        self.every(0.1, self.get_clock)  # This also lets signal handlers run, which Python does only between waits.
        self.sim_time = SimTime.of(self)

    def get_clock(self) -> Any:
        if self.sim_time:
            self.sim_time.update()
        return super().get_clock()

    def now(self) -> Now:
        return Now(self.get_clock().now().nanoseconds * 1e-9, time.monotonic())

    def every(self, period_s: float, callback: Callable[[], Any]) -> Any:
        """A timer on the steady clock, which fires whatever /clock does."""
        return self.create_timer(period_s, callback, clock=self._steady_clock)

    def soon(self, function: Callable[[], Any]) -> None:
        """Run `function` on the executor's thread. Any thread may ask."""
        self._own_executor.create_task(function)

    def call(self, client: Any, request: Any) -> Future:
        """Start a service call from any thread. Cancelling the future forgets the request."""
        answer: Future = Future()

        def deliver(pending: Any) -> None:
            if answer.set_running_or_notify_cancel():
                answer.set_result(pending.result())

        def start() -> None:
            pending = client.call_async(request)
            pending.add_done_callback(deliver)
            answer.add_done_callback(lambda _: self.soon(lambda: client.remove_pending_request(pending)))

        self.soon(start)
        return answer

    def spin_until(self, done: Callable[[], Any], timeout_s: float = float("inf")) -> bool:
        """Run callbacks until `done`, or False after `timeout_s`. For the main thread, outside any callback."""
        deadline_s = time.monotonic() + timeout_s
        while not done():
            if time.monotonic() > deadline_s:
                return False
            self._own_executor.spin_once()
        return True

    def read_parameters(self, section: type[SectionT]) -> SectionT:
        """Declare the section's fields as read-only parameters, and check their values. Empty text means default."""
        given = {name: parameter.value for name, parameter in self._parameter_overrides.items()}
        for name in given:
            if name not in section.model_fields and not name.startswith(_BUILT_IN_PARAMETERS):
                raise ConfigError(unknown("parameter", name, section.model_fields))
        chosen = {name: given[name] for name in section.model_fields if given.get(name, "") != ""}
        parameters = validate(chosen, section, "parameters")
        for name, field in section.model_fields.items():
            descriptor = ParameterDescriptor(description=field.description or "", read_only=True, dynamic_typing=True)
            self.declare_parameter(name, getattr(parameters, name), descriptor, ignore_override=True)
        return parameters

    def publish_diagnostics(self, check: Callable[[], str]) -> None:
        """What `check` returns as OK, or the error that it raises. New errors are also logged.

        Once a second, and faster at the start, when someone is waiting for it.
        """
        publisher = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        status = DiagnosticStatus(name=self.get_fully_qualified_name(), hardware_id=self.get_namespace())

        def publish() -> None:
            try:
                status.level, status.message = DiagnosticStatus.OK, check()
            except EmbodiedError as error:
                if status.level == DiagnosticStatus.OK and status.message:
                    self.get_logger().warning(str(error))
                status.level, status.message = DiagnosticStatus.ERROR, str(error)
            message = DiagnosticArray(status=[status])
            message.header.stamp = self.get_clock().now().to_msg()
            publisher.publish(message)

        self.every(1.0, publish)
        until_s = time.monotonic() + _EAGER_S
        eager = self.every(0.1, lambda: publish() if time.monotonic() < until_s else eager.cancel())

    def close(self) -> None:
        """The last act before the process ends, however it ends. Publishing still works."""


def optional_import(module: str, needed_for: str) -> ModuleType:
    """A ROS package that is not among this one's dependencies."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise ConfigError(f"{needed_for} needs the ROS package {package}, which does not import: {error}") from None


@contextlib.contextmanager
def running(build: Callable[[], NodeT]) -> Iterator[NodeT]:
    """Start ROS and build a node. From then on SIGINT and SIGTERM only set `closing`, so that ROS stays up."""
    before = {number: signal.signal(number, signal.default_int_handler) for number in ENDING_SIGNALS}
    gc.disable()  # Building imports libraries whose many objects all stay.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = build()
        gc.freeze()  # A full collection over a model library's objects would halt the node for longer than a lease.
        gc.enable()
        for number in ENDING_SIGNALS:
            signal.signal(number, lambda *_: node.closing.set())
        try:
            yield node
            node.closing.set()
            node.spin_until(lambda: not node.jobs, CLOSING_S)
        finally:
            node.close()
            node.destroy_node()
    finally:
        gc.enable()
        rclpy.shutdown()
        for number, handler in before.items():
            signal.signal(number, handler)


def run_node(build: Callable[[], BaseNode], hung_s: float | None = HUNG_S) -> None:
    """The `main` of a node. If no callback runs for `hung_s`, it prints its stacks and exits, to be started again."""
    for number in ENDING_SIGNALS:  # Once the node has closed, a second signal must not spoil its exit.
        signal.signal(number, signal.SIG_IGN)
    try:
        with contextlib.suppress(KeyboardInterrupt), running(build) as node:
            if hung_s:
                node.every(hung_s / 60, lambda: faulthandler.dump_traceback_later(hung_s, exit=True))
                faulthandler.dump_traceback_later(hung_s, exit=True)
            node.spin_until(node.closing.is_set)
    except EmbodiedError as error:
        print(f"error: {error}", file=sys.stderr, flush=True)
        sys.exit(CANNOT_START)
