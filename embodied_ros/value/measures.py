"""Numbers that describe a clip's values, or the clip."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from embodied_ros.motion.kinematics import Array
from embodied_ros.pictures import Rgb, resized

_LEAST_MOTION = 2.0
"""Grey levels, as a root mean square over a small copy of the picture. Less is a sensor's noise."""


def ranks(values: Array) -> Array:
    """From 1, with ties averaged. Importing scipy.stats for this would take a second."""
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right") + 1) / 2


def rank_correlation(first: Array, second: Array) -> float:
    """Spearman's, with ties averaged; 0 if either is constant."""
    a, b = (ranks(each) - (len(each) + 1) / 2 for each in (first, second))
    return float(a @ b / np.sqrt((a @ a) * (b @ b))) if a.any() and b.any() else 0.0


def voc(values: Array) -> float:
    """Value-order correlation: that of the values with time."""
    return rank_correlation(values, np.arange(len(values), dtype=float))


@dataclass(frozen=True)
class Repetition:
    cycles: float
    coverage: float
    """The share of the clip that regular cycles fill. Wiping gives nearly 1; stalling, or one movement, little."""


def repetition(frames: Sequence[Rgb]) -> Repetition:
    """Follows the picture's main way of changing, and counts its swings from one extreme to the other."""
    small = np.stack([resized(frame, (48, 32)) for frame in frames]).reshape(len(frames), -1).astype(float)
    left, sizes, _ = np.linalg.svd(small - small.mean(axis=0), full_matrices=False)
    if sizes[0] / np.sqrt(small.size) < _LEAST_MOTION:
        return Repetition(0.0, 0.0)
    low, high = np.quantile(signal := left[:, 0], [0.05, 0.95])
    side = np.sign(signal - (low + high) / 2) * (np.abs(signal - (low + high) / 2) > (high - low) / 5)
    beyond = np.flatnonzero(side)
    turns = beyond[1:][np.diff(side[beyond]) != 0]
    if len(turns) < 4:
        return Repetition(len(turns) / 2, 0.0)
    swings = np.diff(turns)
    usual = float(np.median(turns[2:] - turns[:-2])) / 2
    return Repetition(len(turns) / 2, min(1.0, float(swings[swings < 2 * usual].sum() + 2 * usual) / len(frames)))
