"""How fast `embodied-ros import` reads two 640x480 cameras at 30 Hz, and its peak memory at ten times the length.

Usage: PYTHONPATH=test python benchmarks/importing.py [--seconds 30] [--jpeg] [--kind mcap|sqlite3|ros1]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from embodied_ros.description.robot import load_robot
from embodied_ros.pictures import read_picture, resized
from support import ROBOT
from support.bags import streams, write_bag

SIZE_PX = 640, 480


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--jpeg", action="store_true")
    parser.add_argument("--kind", default="mcap")
    args = parser.parse_args()
    scene = resized(read_picture(Path(__file__).parents[1] / "docs" / "kitchen.jpg"), SIZE_PX)
    scene = (scene + np.random.default_rng(0).normal(0, 3, scene.shape)).clip(0, 255).astype(np.uint8)
    for seconds in (args.seconds, 10 * args.seconds):
        with tempfile.TemporaryDirectory() as folder:
            messages = streams(load_robot(ROBOT), seconds, SIZE_PX, jpeg=args.jpeg, scene=scene)
            bag = write_bag(Path(folder, "run.bag" if args.kind == "ros1" else "run"), messages, args.kind)
            words = ["import", bag, "--robot", ROBOT, "--task", "swing", "--out", Path(folder, "out")]
            started_s = time.monotonic()
            process = subprocess.Popen(
                [sys.executable, "-m", "embodied_ros.cli.main", *words], stdout=subprocess.DEVNULL
            )
            _, status, usage = os.wait4(process.pid, 0)
            took_s = time.monotonic() - started_s
        assert status == 0
        print(
            f"{seconds:g} s in {took_s:.1f} s, start-up included: {seconds / took_s:.1f} times real time; "
            f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss / 1000:.0f} MB"
        )


if __name__ == "__main__":
    main()
