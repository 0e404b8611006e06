"""`embodied-ros play`."""

import argparse
import contextlib
import sys
from typing import Any

from embodied_ros.cli.world_options import add_start, add_world_model, read_start
from embodied_ros.world_model.genie import WorldModel
from embodied_ros.world_model.page import PlayServer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_start(parser)
    parser.add_argument("--port", type=int, default=8765, help="on loopback; 0 takes a free one; default: %(default)s")
    add_world_model(parser)


def run(args: argparse.Namespace) -> dict[str, Any]:
    model = WorldModel(args.model, args.device)
    with PlayServer(model, read_start(args, model, 0)[0], args.port) as server, contextlib.suppress(KeyboardInterrupt):
        print(f"Open {server.url} and end with Ctrl-C.", file=sys.stderr, flush=True)
        server.serve_forever()
    return {"url": server.url}
