"""Values on real videos, given one other successful episode of the task, beside two baselines.

INDEX is JSON lines of `video`, `task` and `success`. A video's example is the next success of its task in the file,
or with --all-pairs each in turn. Everything is resampled to 30 frames.
Usage: python benchmarks/value_real.py INDEX [--all-pairs] [--vlm ID]
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import numpy as np

from embodied_ros.planning.outcomes import Verdict
from embodied_ros.value.clips import FRAMES, read_clip
from embodied_ros.value.estimators import Values
from embodied_ros.value.judging import Task
from embodied_ros.value.measures import voc
from embodied_ros.value.settings import ValueSettings


def resampled(frames: list) -> list:
    return [frames[index] for index in np.linspace(0, len(frames) - 1, FRAMES).round().astype(int)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path)
    parser.add_argument("--all-pairs", action="store_true")
    parser.add_argument("--vlm", help="also zero-shot GVL, with this model")
    args = parser.parse_args()

    rows = sorted(map(json.loads, args.index.read_text().splitlines()), key=lambda row: row["task"])
    ours, zero_shot = Values(), Values(ValueSettings(vlm=args.vlm)) if args.vlm else None
    figures: dict[str, list[float]] = defaultdict(list)
    for index, row in enumerate(rows):
        others = [each for each in rows[index + 1 :] + rows[:index] if each["success"] and each["task"] == row["task"]]
        whole, own = read_clip(args.index.parent / row["video"], 2 * FRAMES), defaultdict(list)
        clip = resampled(read_clip(args.index.parent / row["video"]))
        for other in others[: None if args.all_pairs else 1]:
            task = Task(row["task"], examples=[resampled(read_clip(args.index.parent / other["video"]))])
            found = ours.judge(task, clip)
            print(f"{row['video']} by {other['video']}: {found.verdict.value}, VOC {found.voc:.2f}", flush=True)
            own[f"{'successes' if row['success'] else 'failures'} called successes"].append(
                found.verdict is Verdict.SUCCESS
            )
            if row["success"]:
                own["successes called failures"].append(found.verdict is Verdict.FAILURE)
                own["VOC"].append(found.voc)
                own["VOC, reversed"].append(ours.judge(task, clip[::-1]).voc)
                own["halves called successes"].append(
                    ours.judge(task, resampled(whole[: len(whole) // 2])).verdict is Verdict.SUCCESS
                )
        if others and row["success"]:
            own["VOC of pixel distance"].append(
                voc(np.array([np.linalg.norm(each - clip[0].astype(float)) for each in clip]))
            )
        if others and row["success"] and zero_shot:
            found = zero_shot.judge(Task(row["task"]), clip)
            own["VOC of zero-shot GVL"].append(found.voc)
            own["zero-shot GVL says unknown"].append(found.verdict is Verdict.UNKNOWN)
        for name, values in own.items():
            figures[name].append(float(np.mean(values)))
    for name, values in figures.items():
        print(f"{name}: {np.mean(values):.2f} over {len(values)} videos")


if __name__ == "__main__":
    main()
