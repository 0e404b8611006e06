"""Trains a world model on real videos, and measures it on the last video of each folder, which is left out.

Usage: python benchmarks/world_real.py VIDEOS FOLDER [--steps 1000] [--fps 2]
"""

import argparse
import itertools
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
from support.commands import in_process


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", default="1000", help="for each part")
    parser.add_argument("--fps", default="2")
    args = parser.parse_args()
    videos = sorted(args.videos.rglob("*.mp4"))
    groups = [list(group) for _, group in itertools.groupby(videos, lambda path: path.parent)]
    left_out = [group[-1] for group in groups if len(group) > 1]
    steps = [word for option in ("--tokenizer-steps", "--action-steps", "--steps") for word in (option, args.steps)]
    seen = [path for path in videos if path not in left_out]
    in_process("train world", *seen, *steps, "--fps", args.fps, "--out", args.folder)
    print(f"trained on {len(seen)} videos, and measured on {len(left_out)}")
    in_process("eval world", "--model", args.folder, "--videos", *left_out)


if __name__ == "__main__":
    main()
