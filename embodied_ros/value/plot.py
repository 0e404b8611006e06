"""A picture of an attempt's progress."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from embodied_ros.pictures import Rgb, shrunk
from embodied_ros.value.clips import side_by_side, spread
from embodied_ros.value.judging import Judgement


def plot_progress(path: Path, task: str, frames: Sequence[Rgb], judgement: Judgement) -> None:
    figure = Figure(figsize=(10, 4.5), layout="constrained")
    strip, axes = figure.subplots(2, height_ratios=(1, 2.5))
    strip.imshow(side_by_side([shrunk(frames[index], 400) for index in spread(len(frames), 6)]))
    strip.axis("off")
    strip.set_title(f"{task[:80]}: {judgement.verdict.value}, VOC {judgement.voc:.2f}", parse_math=False)
    axes.plot(np.linspace(0, 100, len(judgement.values)), judgement.values, ".-")
    axes.set(xlabel="time, % of the clip", ylabel="progress, %", xlim=(-2, 102), ylim=(-4, 104))
    figure.savefig(path, format="png")
