"""Real node processes in a private ROS domain, and a plain rclpy node to watch and call them as a user's would."""

import contextlib
import gc
import json
import os
import subprocess
import sys
import threading
import time
from unittest import mock

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_srvs.srv import Trigger

from embodied_ros.action import ExecuteInstruction, ExecuteSkill
from embodied_ros.config import load_yaml
from embodied_ros.description.world import World
from embodied_ros.launching.children import end_children, start_child
from embodied_ros.launching.isolation import private_domain
from embodied_ros.launching.processes import Launch
from embodied_ros.msg import GateStatus, ObjectPoses
from embodied_ros.nodes.messages import from_vector
from embodied_ros.sim.scene import locate
from support import ROBOT, WORLD

ANY_PUBLISHER = QoSProfile(depth=200, reliability=ReliabilityPolicy.BEST_EFFORT)
START_S = 90


@contextlib.contextmanager
def ros_graph(**environment):
    """One at a time, because the domain is set in this process's environment. None unsets a variable."""
    gc.collect()
    gc.freeze()  # With torch loaded, a full collection halts this process for longer than the watchdogs allow.
    with private_domain() as domain, mock.patch.dict(os.environ), contextlib.ExitStack() as stack:
        for name, value in (domain | environment).items():
            os.environ.pop(name, None) if value is None else os.environ.update({name: value})
        yield Graph(stack)


class Messages(list):
    """What came on a topic. `times` holds when, on the steady clock."""

    def __init__(self):
        super().__init__()
        self.times = []

    def add(self, message):
        self.times.append(time.monotonic())
        self.append(message)

    def since(self, time_s):
        return [message for message, at in zip(self[:], self.times, strict=False) if at >= time_s]


class Goal:
    def __init__(self, graph, client, goal):
        self.feedback = []
        self._graph = graph
        sent = graph.in_executor(lambda: client.send_goal_async(goal, lambda it: self.feedback.append(it.feedback)))
        self._handle = graph.result(sent)
        self.accepted = self._handle.accepted
        self._ending = graph.in_executor(self._handle.get_result_async) if self.accepted else None

    def done(self):
        return self._ending.done()

    def cancel(self):
        self._graph.in_executor(self._handle.cancel_goal_async)

    def result(self, timeout_s=120):
        answer = self._graph.result(self._ending, timeout_s)
        self.status = answer.status
        return answer.result


class Graph:
    def __init__(self, stack):
        self._stack = stack
        self._launches = []
        self._children = {}
        self._clients = {}
        context = rclpy.Context()
        context.init(domain_id=int(os.environ["ROS_DOMAIN_ID"]))
        stack.callback(context.shutdown)
        self.node = rclpy.create_node("test_probe", context=context)
        stack.callback(self.node.destroy_node)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        finished = threading.Event()
        spinner = threading.Thread(target=self._spin, args=[finished], daemon=True)
        spinner.start()
        stack.callback(lambda: (finished.set(), spinner.join()))
        stack.callback(lambda: end_children(list(self._children.values())))

    def _spin(self, finished):
        while not finished.is_set():
            self._executor.spin_once(0.05)

    def launch(self, file, **arguments):
        launch = self._stack.enter_context(Launch(file, {name: str(value) for name, value in arguments.items()}))
        self._launches.append(launch)
        return launch

    def start(self, label, *command, **options):
        """Any program, until the graph ends or another takes its label."""
        if label in self._children:
            end_children([self._children[label]])
        self._children[label] = start_child([str(word) for word in command], **options)
        return self._children[label]

    def start_node(self, name, *remaps, **parameters):
        """One of the package's nodes. The simulator's time is the default."""
        parameters = {"use_sim_time": name not in ("mujoco_sim", "saycan_planner")} | parameters
        words = [
            word for key, value in parameters.items() for word in ("-p", f"{key}:={json.dumps(value, default=str)}")
        ]
        words += [word for remap in remaps for word in ("-r", remap)]
        return self.start(name, sys.executable, "-m", f"embodied_ros.nodes.{name}", "--ros-args", *words)

    def start_robot(self, robot=ROBOT, world=WORLD, skills=("navigate_skill", "arm_skills"), **gate):
        """The simulator, an armed gate and the skill servers, each on its own so that a test can replace it."""
        self.start_node("mujoco_sim", robot=robot, world=world)
        self.start_node("motion_gate", **{"robot": robot, "armed": True} | gate)
        for name in skills:
            self.start_node(name, robot=robot, world=world)
        self.wait_for_robot(*skills)

    def wait_for_robot(self, *servers, gate=True, namespace=""):
        """Until the gate has joint states, and each of `servers` reports that all is well."""
        with self.recording(DiagnosticArray, "/diagnostics") as reports:

            def ready():
                latest = {
                    status.name.removeprefix(f"{namespace}/"): status
                    for report in reports[:]
                    for status in report.status
                }
                self.state = {name: status.message for name, status in latest.items()}
                return all(
                    name in latest and latest[name].level == b"\0" for name in ["motion_gate"] * gate + [*servers]
                )

            self.wait(ready, START_S, lambda: self.state)

    def process(self, label):
        launched = {node.spec.label: node.process for launch in self._launches for node in launch.nodes}
        return (launched | self._children)[label]

    def wait(self, condition, timeout_s=30, detail=lambda: ""):
        deadline_s = time.monotonic() + timeout_s
        while not (value := condition()):
            assert time.monotonic() < deadline_s, f"still not so after {timeout_s} s {detail()}"
            for launch in self._launches:
                launch.poll()
            time.sleep(0.005)
        return value

    def in_executor(self, function):
        task = self._executor.create_task(function)
        return self.result(task)

    def result(self, future, timeout_s=30):
        self.wait(future.done, timeout_s)
        return future.result()

    def record(self, kind, topic, qos=ANY_PUBLISHER):
        messages = Messages()
        messages.subscription = self.in_executor(lambda: self.node.create_subscription(kind, topic, messages.add, qos))
        return messages

    @contextlib.contextmanager
    def recording(self, kind, topic):
        messages = self.record(kind, topic)
        try:
            yield messages
        finally:
            self.in_executor(lambda: self.node.destroy_subscription(messages.subscription))

    def next(self, kind, topic):
        with self.recording(kind, topic) as messages:
            return self.wait(lambda: messages)[-1]

    def publisher(self, kind, topic, qos=10):
        """Once someone listens."""
        publisher = self.in_executor(lambda: self.node.create_publisher(kind, topic, qos))
        self.wait(publisher.get_subscription_count, START_S)
        return publisher

    def _client(self, name, make):
        if name not in self._clients:
            self._clients[name] = self.in_executor(make)
        return self._clients[name]

    def call(self, kind, name, **fields):
        client = self._client(name, lambda: self.node.create_client(kind, name))
        self.wait(client.service_is_ready, START_S)
        return self.result(self.in_executor(lambda: client.call_async(kind.Request(**fields))))

    def trigger(self, name):
        return self.call(Trigger, name)

    def send(self, kind, name, **fields):
        client = self._client(name, lambda: ActionClient(self.node, kind, name))
        self.wait(client.server_is_ready, START_S)
        return Goal(self, client, kind.Goal(**fields))

    def instruct(self, instruction, **fields):
        return self.send(ExecuteInstruction, "execute_instruction", instruction=instruction, **fields)

    def skill(self, skill, target="", server=None, **fields):
        server = server or ("navigate_skill" if skill in ("go_to", "find") else "arm_skills")
        return self.send(ExecuteSkill, server, skill=skill, target=target, **fields)

    def gate_status(self):
        return self.next(GateStatus, "gate_status")

    def places(self, world=WORLD, topic="object_poses"):
        """Where the simulator has each object."""
        objects = self.next(ObjectPoses, topic).objects
        return locate(load_yaml(world, World), {item.name: from_vector(item.pose.position) for item in objects})


def command_line(*words, timeout_s=200, **options):
    """Run `embodied-ros --json`, and return the process with its `json`."""
    command = [sys.executable, "-m", "embodied_ros.cli.main", *map(str, words), "--json"]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=timeout_s, **options)
    assert "Traceback" not in finished.stderr, finished.stderr
    finished.json = json.loads(finished.stdout)
    return finished
