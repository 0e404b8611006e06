"""A graph whose processes, and no others, can import the peers' interfaces."""

import contextlib
import os
import sys
from pathlib import Path

import peer_interfaces
from std_msgs.msg import String

from support.graph import ros_graph

HERE = Path(__file__).parent


@contextlib.contextmanager
def peer_graph(world, *peers):
    variables = peer_interfaces.environment()
    paths = [str(HERE / "modules"), variables.get("PYTHONPATH") or os.environ.get("PYTHONPATH")]
    with ros_graph(**variables | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}) as graph:
        for peer in peers:
            words = [HERE / "peer_nodes.py", peer, world, "--ros-args", "-p", "use_sim_time:=true"]
            graph.start(peer, sys.executable, *words)
        graph.events = graph.record(String, "peer_events", 100)
        graph.faults = graph.publisher(String, "peer_fault")
        graph.wait(lambda: graph.faults.get_subscription_count() == len(peers), 90)
        yield graph


def events(graph, since=0):
    return [event.data for event in graph.events[since:]]


@contextlib.contextmanager
def fault(graph, peer, name):
    def set_to(text):
        mark = len(graph.events)
        graph.faults.publish(String(data=text))
        graph.wait(lambda: f"{peer} fault {text}" in events(graph, mark))

    set_to(name)
    try:
        yield
    finally:
        set_to("")


def succeed(graph, *words, **fields):
    result = graph.skill(*words, **fields).result()
    assert result.error_code == 0, result.error_msg
    return result
