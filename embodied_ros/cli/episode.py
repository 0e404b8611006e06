"""`embodied-ros episode`."""

import argparse
from typing import Any

from embodied_ros.cli.options import add_namespace
from embodied_ros.errors import EmbodiedError
from embodied_ros.nodes.recorder_client import RecorderClient
from embodied_ros.nodes.runtime import running
from embodied_ros.nodes.tool_node import DISCOVERY_S, ToolNode

OUTCOMES = ("success", "failure", "unknown")
WRITING_S = 120.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("start", "stop", "label"))
    parser.add_argument("what", help=f"to start, the task; otherwise {', '.join(OUTCOMES)} or, to stop, discard")
    parser.add_argument("--index", type=int, default=-1, help="the episode to label; default: the last")
    add_namespace(parser)


def run(args: argparse.Namespace) -> dict[str, Any]:
    allowed = OUTCOMES + ("discard",) * (args.action == "stop")
    if (args.action != "start" and args.what not in allowed) or not -1 <= args.index < 2**31:
        raise EmbodiedError(f"the outcome must be one of {', '.join(allowed)}, and the index -1 or more")
    with running(lambda: ToolNode("episode", args.namespace)) as node:
        recorder = RecorderClient(node)
        if not node.spin_until(recorder.ready, DISCOVERY_S):
            raise EmbodiedError("no recorder answers; launch with record:=FOLDER, and check --namespace")
        if args.action == "label":
            answer = recorder.label(args.index, args.what)
        else:
            answer = recorder.start(args.what) if args.action == "start" else recorder.stop(args.what)
        if not node.spin_until(answer.done, WRITING_S):
            raise EmbodiedError(f"the recorder did not answer within {WRITING_S:g} s")
    print(answer.result().message)
    return {"ok": answer.result().success, "message": answer.result().message}
