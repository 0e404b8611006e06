"""`embodied-ros gate`: the gate's services, for where `ros2 service call` is absent."""

import argparse
from typing import Any

from embodied_ros.cli.options import add_namespace
from embodied_ros.nodes.runtime import running
from embodied_ros.nodes.tool_node import ToolNode


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("service", choices=["arm", "disarm", "stop", "reset"])
    add_namespace(parser)


def run(args: argparse.Namespace) -> dict[str, Any]:
    with running(lambda: ToolNode("gate_command", args.namespace)) as node:
        success, message = node.trigger(args.service)
    print(message)
    return {"ok": success, "message": message}
