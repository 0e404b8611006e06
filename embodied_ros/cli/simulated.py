"""The whole graph on a simulator, in a ROS domain of its own, for `demo` and `eval system`."""

import argparse
import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from embodied_ros.cli.options import add_files
from embodied_ros.cli.progress import console
from embodied_ros.default_models import UNDER_SHIPPED_WEIGHTS
from embodied_ros.errors import EmbodiedError
from embodied_ros.files import bundled
from embodied_ros.hub import fetch_model
from embodied_ros.launching.isolation import private_domain
from embodied_ros.launching.processes import Launch
from embodied_ros.nodes.instruction_client import InstructionClient
from embodied_ros.nodes.runtime import running
from embodied_ros.planning.settings import PlannerSettings

START_S = 600.0
_QUIET = ("[INFO]", "] error: ", "no skill server", "no image has come")


def add_graph(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default=PlannerSettings().model, help="the planner's; default: %(default)s")
    parser.add_argument(
        "--policy",
        default="auto",
        help="rt1, rt2, your own, or none for the classical skills; default: rt1 in the kitchen",
    )
    parser.add_argument(
        "--detector", default="auto", help="a value model, examples or none; default: value in the kitchen"
    )
    add_files(parser, "robot", "world", "skills")
    parser.add_argument("--verbose", action="store_true", help="show all that the nodes log")


@dataclass(frozen=True)
class Simulated:
    launch: Launch
    client: InstructionClient

    def watch(self) -> None:
        if not self.launch.poll() or any(node.ended for node in self.launch.nodes):
            raise EmbodiedError(f"a node has ended; the logs are in {self.launch.log_directory.parent}")

    def wait(self) -> None:
        self.client.wait_for_robot([node.spec.label for node in self.launch.nodes], self.watch, START_S)


@contextlib.contextmanager
def simulated(
    args: argparse.Namespace, file: str, cameras: Sequence[str] = (), quiet: Sequence[str] = (), **arguments: str
) -> Iterator[Simulated]:
    """Once it is ready for an instruction. Log lines that hold one of `quiet` are not shown."""
    shipped = args.policy != "none" and args.robot == str(bundled("kitchen_robot.yaml"))
    for name in (args.model, *UNDER_SHIPPED_WEIGHTS * shipped):
        fetch_model(name)  # Here, so that the download's progress shows.
    arguments |= {name: getattr(args, name) for name in ("model", "policy", "detector", "robot", "world", "skills")}

    def relay(line: str) -> None:
        if args.verbose or not any(words in line for words in (*_QUIET, *quiet)):
            console.print(line, style="dim")

    with private_domain() as environment:
        os.environ.update(environment)
        console.print(f"Starting the robot and the planner in ROS domain {environment['ROS_DOMAIN_ID']}.")
        with (
            Launch(file, {"world_model": "none"} | arguments, relay, fork=True) as launch,
            running(lambda: InstructionClient("", cameras)) as client,
        ):
            graph = Simulated(launch, client)
            with console.status("loading the models"):
                graph.wait()
            yield graph
