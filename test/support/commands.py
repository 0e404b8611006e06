"""A command's own code, without the seconds that a new process takes to import torch."""

import argparse
import importlib


def in_process(command, *words):
    module, parser = importlib.import_module(f"embodied_ros.cli.{command.replace(' ', '_')}"), argparse.ArgumentParser()
    module.add_arguments(parser)
    return module.run(parser.parse_args(list(map(str, words))))
