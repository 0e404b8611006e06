"""What a dataset holds and lacks."""

from collections import Counter
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from embodied_ros.episodes import layout
from embodied_ros.episodes.dataset import Dataset
from embodied_ros.files import write_atomically
from embodied_ros.pictures import Rgb, captioned, resized
from embodied_ros.value.clips import chosen, spread

SHEET_EPISODES, SHEET_FRAMES = 8, 8
_TILE_PX = (160, 120)


def lacking(dataset: Dataset) -> tuple[list[str], list[int]]:
    """The files that are missing, and the episodes that are whole."""
    missing = [dataset.missing(index) for index in range(len(dataset.episodes))]
    files = dict.fromkeys(str(file.relative_to(dataset.root)) for each in missing for file in each)
    return list(files), [index for index, each in enumerate(missing) if not each]


def listed(items: list[Any], most: int = 6) -> str:
    return ", ".join(map(str, items[:most])) + (f" and {len(items) - most} more" if len(items) > most else "") or "none"


def summarise(dataset: Dataset) -> dict[str, Any]:
    rows, (missing, whole) = dataset.episodes, lacking(dataset)
    frames = sum(row["length"] for row in rows)
    return {
        "dataset": str(dataset.root.absolute()),
        "episodes": len(rows),
        "frames": frames,
        "fps": dataset.fps,
        "seconds": round(frames / dataset.fps, 2),
        "cameras": {name: dataset.features[key]["shape"] for name, key in dataset.cameras.items()},
        "tasks": dict(Counter(task for row in rows for task in row["tasks"]).most_common()),
        "marks": dict(Counter(layout.MARKS[row.get("success")] for row in rows)),
        "gaps": sum(bool(row.get(layout.CUT)) for row in rows),
        "trains_policies": dataset.recording is not None,
        "missing": missing,
        "whole": whole,
    }


def in_words(summary: dict[str, Any]) -> str:
    def counts(key: str) -> str:
        return listed([f"{name!r}: {value}" for name, value in summary[key].items()])

    lines = [
        "{dataset}: {episodes} episodes, {frames} frames, {seconds:g} s at {fps} a second, {gaps} gaps".format(
            **summary
        ),
        *(f"{key}: {counts(key)}" for key in ("cameras", "tasks", "marks")),
    ]
    if not summary["trains_policies"]:
        lines.append("It declares no robot, so it serves `value` and `train world`; import with --robot for a policy.")
    if summary["missing"]:
        lines += [f"missing: {listed(summary['missing'])}", f"whole episodes: {listed(summary['whole'], 20)}"]
    return "\n".join(lines)


def write_contact_sheet(dataset: Dataset, episodes: list[int], path: Path) -> None:
    """Evenly spaced frames of evenly spaced episodes, with a row for each camera."""
    blocks = []
    for index in dict.fromkeys(episodes[each] for each in spread(len(episodes), SHEET_EPISODES)):
        row = dataset.episodes[index]
        strips = [_strip(dataset, index, camera) for camera in dataset.cameras]
        blocks.append(captioned(np.vstack(strips), f"{index}: {row['tasks'][0]} ({layout.MARKS[row.get('success')]})"))
    write_atomically(path, cv2.imencode(".jpg", np.vstack(blocks)[..., ::-1])[1].tobytes())


def _strip(dataset: Dataset, index: int, camera: str) -> Rgb:
    images = chosen(dataset.frames(index, camera), spread(dataset.episodes[index]["length"], SHEET_FRAMES))
    strip = np.hstack([resized(image, _TILE_PX) for image in images])
    return np.pad(strip, ((0, 0), (0, SHEET_FRAMES * _TILE_PX[0] - strip.shape[1]), (0, 0)))
