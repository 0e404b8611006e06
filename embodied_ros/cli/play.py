"""`embodied-ros play`."""

import argparse
import contextlib
import signal
import sys
from typing import Any

from embodied_ros.cli.world_options import add_start, add_world_model, read_start
from embodied_ros.pages.play import PlayPage
from embodied_ros.pages.server import PageServer
from embodied_ros.world_model.genie import WorldModel


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_start(parser)
    parser.add_argument(
        "--port", type=int, default=8765, help="on loopback, or the next free one; default: %(default)s"
    )
    add_world_model(parser)


def run(args: argparse.Namespace) -> dict[str, Any]:
    model = WorldModel(args.model, args.device)
    views, server = read_start(args, model, 0)[0], PageServer("The world model", args.port, width_px=720)
    PlayPage(server, model, views)
    print(f"Open {server.url} and end with Ctrl-C.", file=sys.stderr, flush=True)
    with contextlib.suppress(KeyboardInterrupt):
        signal.pause()
    server.stop()
    return {"url": server.url}
