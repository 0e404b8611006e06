"""`embodied-ros serve`."""

import argparse
import contextlib
import os
import sys
from typing import Any

from embodied_ros.cli.options import count, read_settings
from embodied_ros.config import read_key
from embodied_ros.policy.deployable import open_policy
from embodied_ros.policy.serving import PolicyServer, require_private
from embodied_ros.policy.settings import PolicyOptions

_DEFAULTS = PolicyOptions()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "policy", nargs="?", default="rt1", help="rt1, rt2, a checkpoint or a policy file; default: rt1"
    )
    parser.add_argument("--port", type=int, default=8000, help="0 takes a free one; default: %(default)s")
    parser.add_argument("--host", default="127.0.0.1", help="any other than loopback needs a key; default: %(default)s")
    parser.add_argument(
        "--key-variable", default=_DEFAULTS.key_variable, metavar="NAME", help="holds the key; default: %(default)s"
    )
    parser.add_argument("--statistics", default="", help="their key, for a checkpoint that has several")
    parser.add_argument("--plan", action="store_true", help="rt2 writes a plan before each chunk")
    parser.add_argument("--token-by-token", action="store_true", help="rt2 decodes as in the paper")
    parser.add_argument("--device", default="auto")
    parser.add_argument(
        "--threads", type=count, default=len(os.sched_getaffinity(0)), help="default: one for each core"
    )


def run(args: argparse.Namespace) -> dict[str, Any]:
    options = read_settings(args, PolicyOptions)
    require_private(args.host, key := read_key(options.key_variable), options.key_variable)
    policy = open_policy(args.policy, options)
    policy.require_trained()
    with PolicyServer(policy, key).listen(args.host, args.port) as server, contextlib.suppress(KeyboardInterrupt):
        url = f"ws://{args.host}:{server.socket.getsockname()[1]}"
        print(f"Serving {policy.name} on {url}; end with Ctrl-C.", file=sys.stderr, flush=True)
        server.serve_forever()
    return {"url": url}
