"""How good a world model is, on clips that it has not seen."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from embodied_ros.motion.kinematics import Array
from embodied_ros.world_model.genie import Clips, Rollout, WorldModel

HORIZON = 4
_BATCH = 16
_ROUNDING = 1 / 12
"""The square error of storing a pixel as a byte. It keeps equal frames finite, at 59 dB."""


def psnr(first: NDArray[np.uint8], second: NDArray[np.uint8]) -> Array:
    """Of each image, in decibels."""
    errors = np.square(first.astype(np.float32) - second).mean((-3, -2, -1))
    return np.asarray(10 * np.log10(255**2 / np.maximum(errors, _ROUNDING)), float)


def purity(codes: NDArray[np.int64], labels: NDArray[np.int64]) -> float:
    """The share of steps whose label is the commonest of their code."""
    return float(sum(np.bincount(labels[codes == code]).max() for code in np.unique(codes)) / codes.size)


def usage(codes: NDArray[np.int64], count: int) -> list[float]:
    return [round(float(share), 3) for share in np.bincount(codes.ravel(), minlength=count) / codes.size]


def rollout_scores(model: WorldModel, clips: Clips, random: np.random.Generator) -> tuple[dict[str, Array], Any]:
    """PSNRs for each clip of HORIZON + 1 frames, of which a rollout is given the first; and the inferred actions."""
    parts, inferred = [], []
    for start in range(0, len(clips), _BATCH):
        inferred.append(codes := model.infer(batch := clips[start : start + _BATCH]))
        scores = {"tokenizer_psnr": psnr(model.reconstruct(batch), batch).mean(1)}
        scores["copy_last_psnr"] = psnr(batch[:, 0], batch[:, -1])
        for name, actions in (
            ("psnr", codes),
            ("random_psnr", random.integers(model.settings.codes, size=codes.shape)),
        ):
            rollout = Rollout(model, batch[:, :1])
            *_, last = (rollout.step(column) for column in actions.T)
            scores[name] = psnr(last, batch[:, -1])
        parts.append(scores | {"delta_psnr": scores["psnr"] - scores["random_psnr"]})
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}, np.concatenate(inferred)
