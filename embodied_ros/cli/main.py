"""Plain-language instructions for ROS 2 mobile manipulators."""

import argparse
import importlib
import json
import keyword
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any

from embodied_ros.errors import CANNOT_START, EmbodiedError

COMMANDS: dict[str, Any] = {
    "demo": "launch a simulated robot, carry out one instruction, and write a report",
    "launch": "run a launch file where `ros2 launch` is absent",
    "do": "send an instruction to a running planner",
    "gate": "arm, disarm, stop or reset the motion gate",
    "doctor": "check a robot before it moves",
    "teleop": "drive the base and the arm from the keyboard or a gamepad",
    "teach": "save where the robot or its arm is now",
    "record": "collect episodes of picking and placing in the simulator",
    "import": "turn bags or a LeRobot dataset into episodes",
    "summary": "what a dataset holds and lacks, and a contact sheet",
    "episode": "start, stop or label an episode of a running recorder",
    "serve": "serve a policy over openpi's websocket protocol",
    "train": {
        "rt1": "a small CNN and transformer policy",
        "rt2": "a policy in a pretrained vision-language model",
        "affordance": "SayCan's value function",
        "value": "a model of progress and success",
        "world": "Genie, from video alone",
        "planner": "the planner's adapter for another language model",
    },
    "value": "the progress and the verdict of a video, or of each episode of a dataset",
    "imagine": "a video of true and imagined frames side by side, and a sheet of the latent actions",
    "play": "steer the world model from the keyboard, in a browser",
    "label": "give videos the actions that the world model sees in them, as a dataset for `train rt1`",
    "eval": {
        "plan": "plan each case of a file against a symbolic world",
        "policy": "picks and places in the simulator",
        "affordance": "how well it foretells a policy's success",
        "value": "verdicts on simulated attempts",
        "world": "rollouts on fresh simulated clips, or on videos",
        "system": "whole instructions through the ROS graph",
    },
    "bench": {
        "saycan": "time the planner's scoring beside a baseline",
        "policy": "time RT-2 beside `generate`",
        "value": "time GVL beside `generate`",
        "world": "time rollouts beside recomputing the context",
    },
}
"""Only the chosen command's module is imported, so that help is instant."""


def main() -> None:
    args = _parser(sys.argv[1:]).parse_args()
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Standard output is for the JSON alone, whatever libraries and child processes print.
    output = os.fdopen(os.dup(1), "w")
    if args.json:
        os.dup2(2, 1)
    try:
        result = args.run(args)
        status = 1 if result.get("error_code") or result.get("ok") is False else 0
    except (EmbodiedError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        result, status = {"ok": False, "error_code": CANNOT_START, "error_msg": str(error)}, CANNOT_START
    except KeyboardInterrupt:
        result, status = {"ok": False, "error_code": 130, "error_msg": "interrupted"}, 130
    if args.json and os.environ.get("RANK", "0") == "0":  # Under torchrun, the first process speaks for all.
        print(json.dumps(result, default=lambda number: number.tolist()), file=output, flush=True)
    sys.exit(status)


def _parser(words: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="embodied-ros", description=__doc__)
    parser.add_argument("--json", action="store_true", help="print one JSON object on standard output")
    _add_commands(parser, COMMANDS, [word for word in words if word != "--json"], ())
    return parser


def _add_commands(
    parser: argparse.ArgumentParser, commands: dict[str, Any], words: list[str], path: tuple[str, ...]
) -> None:
    choices = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, entry in commands.items():
        summary = "; ".join(f"{kind}: {text}" for kind, text in entry.items()) if isinstance(entry, dict) else entry
        command = choices.add_parser(name, help=summary, description=summary)
        if words[:1] != [name]:
            continue
        if isinstance(entry, dict):
            _add_commands(command, entry, words[1:], (*path, name))
            continue
        module = importlib.import_module("embodied_ros.cli." + "_".join([*path, name]) + "_" * keyword.iskeyword(name))
        module.add_arguments(command)
        command.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print one JSON object")
        command.set_defaults(run=module.run)


if __name__ == "__main__":
    main()
