"""Other ways to run a command than in one process of its own."""

import argparse
import importlib
import os
import subprocess
import sys


def in_process(command, *words):
    """Without the seconds that a new process takes to import torch."""
    module, parser = importlib.import_module(f"embodied_ros.cli.{command.replace(' ', '_')}"), argparse.ArgumentParser()
    module.add_arguments(parser)
    return module.run(parser.parse_args(list(map(str, words))))


def in_two_processes(*words):
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node", "2", "--standalone", "--local-addr", "127.0.0.1"]
    subprocess.run([sys.executable, *torchrun, *words], check=True, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"})
